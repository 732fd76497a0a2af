"""A challenge as a folder or zip with a challenge.toml."""
