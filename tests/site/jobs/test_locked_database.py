"""A writer that finds SQLite locked."""

import sqlite3
import threading

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from leaderboard.server.sqlite3 import base


@pytest.fixture
def locked(tmp_path, django_db_blocker):
    """Our connection to a database, and another that is in the middle of a write."""
    path = tmp_path / "locked.sqlite3"
    ours = ConnectionHandler({"default": {"ENGINE": "leaderboard.server.sqlite3", "NAME": path}})["default"]
    with django_db_blocker.unblock(), ours.cursor() as cursor:
        cursor.execute("CREATE TABLE numbers (number)")
        other = sqlite3.connect(path, check_same_thread=False)
        other.execute("INSERT INTO numbers VALUES (1)")
        yield cursor, other
        other.close()
    ours.close()


def test_it_waits_for_the_other_and_writes_once(locked):
    cursor, other = locked
    threading.Timer(0.1, other.commit).start()
    cursor.execute("INSERT INTO numbers VALUES (2)")
    assert cursor.execute("SELECT number FROM numbers").fetchall() == [(1,), (2,)]


def test_it_gives_up_in_the_end(locked, monkeypatch):
    monkeypatch.setattr(base, "WAIT_SECONDS", 0.05)
    with pytest.raises(OperationalError, match="locked"):
        locked[0].execute("INSERT INTO numbers VALUES (2)")
