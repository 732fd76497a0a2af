"""Stored gold: loading it, its private part, and what teams may download."""
