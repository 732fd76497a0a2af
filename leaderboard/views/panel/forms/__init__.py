"""The forms that organizers fill in."""
