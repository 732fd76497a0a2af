"""A challenge as a static site, made of the pages that the site itself shows to a visitor."""
