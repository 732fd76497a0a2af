"""Which files of an upload a task reads, and how groups are joined into one test set."""
