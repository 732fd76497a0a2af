"""What surrounds the scoring: questions, dates, reminders and system papers."""
