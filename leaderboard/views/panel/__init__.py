"""The organizer panel. To anyone but the organizers of its challenge, it does not exist."""
