"""Django's SQLite backend, with writers that go on as soon as the database is free.

SQLite's own wait sleeps ever longer, up to a tenth of a second, and in a rush that left the workers idle.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

WAIT_SECONDS = 30
LOCKED = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)

# Of a process's threads, one at a time tries again. Together they would slow down the one that is writing.
_turn = threading.Lock()


def _retry_while_locked(execute: Callable[..., Any], *statement: Any) -> Any:
    end, has_turn = time.monotonic() + WAIT_SECONDS, False
    try:
        while True:
            try:
                return execute(*statement)
            except OperationalError as error:
                if getattr(error.__cause__, "sqlite_errorcode", None) not in LOCKED or time.monotonic() > end:
                    raise
            has_turn = has_turn or _turn.acquire(timeout=max(0, end - time.monotonic()))
    finally:
        if has_turn:
            _turn.release()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.settings_dict["OPTIONS"] |= {
            # Otherwise a transaction that reads and then writes fails at once when another has written.
            "transaction_mode": "IMMEDIATE",
            "timeout": WAIT_SECONDS,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA busy_timeout=3",
        }
        self._for_life = ExitStack()
        self._for_life.enter_context(self.execute_wrapper(_retry_while_locked))
