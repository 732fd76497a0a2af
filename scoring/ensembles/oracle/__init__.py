"""The search for the subset of entries whose ensemble scores best."""
