"""Tests of the site in this process, on the database that DATABASE_URL names or else on SQLite."""

import pytest
from django.core.cache import caches


@pytest.fixture(autouse=True)
def _database(db):
    for cache in caches.all():
        cache.clear()
