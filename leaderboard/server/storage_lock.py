"""The lock between those who rely on files that no row names yet, and the clean-up that deletes such files.

It holds across machines, and ends with the process that has it.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection

from leaderboard.server import data_dir

ADVISORY_KEY = int.from_bytes(b"goldfil")


def _ask_postgres(function: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [ADVISORY_KEY])
        return cursor.fetchone()[0]


@contextmanager
def shared() -> Iterator[None]:
    """The clean-up deletes nothing meanwhile. Any number may hold this at once."""
    if connection.vendor != "postgresql":
        with data_dir.locked("files", fcntl.LOCK_SH):
            yield
        return
    _ask_postgres("pg_advisory_lock_shared")
    try:
        yield
    finally:
        with suppress(Error):  # This must not hide why the work failed.
            _ask_postgres("pg_advisory_unlock_shared")


@contextmanager
def exclusive() -> Iterator[None]:
    """Raises `BlockingIOError` rather than wait, since uploads would then queue behind it."""
    if connection.vendor != "postgresql":
        with data_dir.locked("files", fcntl.LOCK_EX | fcntl.LOCK_NB):
            yield
        return
    if not _ask_postgres("pg_try_advisory_lock"):
        raise BlockingIOError
    try:
        yield
    finally:
        _ask_postgres("pg_advisory_unlock")
