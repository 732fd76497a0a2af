"""What organizers do to a challenge. Each change is checked, and goes into the audit log."""
