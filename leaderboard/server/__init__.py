"""The processes of a site, and what they connect to: storage, cache, broker and logs."""
