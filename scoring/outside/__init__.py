"""Scores that come from outside: from an organizer's own program, or from human raters."""
