"""Scoring entries, ranking them, and publishing the official result."""
