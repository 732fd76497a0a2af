"""The queue of work in the database, and the workers that run it."""
