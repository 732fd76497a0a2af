"""Pages that compare, combine and analyse entries, and the report."""
