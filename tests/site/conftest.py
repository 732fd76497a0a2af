"""Tests of the site in this process, on the database that DATABASE_URL names or else on SQLite."""

import pytest
from django.core.cache import caches

from leaderboard.services.jobs import claims


@pytest.fixture(autouse=True)
def _database(db):
    for cache in caches.all():
        cache.clear()


@pytest.fixture(autouse=True)
def _no_renewals(monkeypatch):
    """A lease is renewed on another connection, to which a test's uncommitted job would seem lost."""
    monkeypatch.setattr(claims, "RENEW_SECONDS", 3600)
