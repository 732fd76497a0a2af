"""Scores that come from outside: from an organizer's own program, or from human raters."""

CUSTOM = "custom"
"""The task of a track that the organizer's own program scores. The library cannot score it."""
