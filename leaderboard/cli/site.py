"""What commands on the server share: Django, set up over a migrated database."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from leaderboard.services.errors import UserError


def configure() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.umask(0o077)  # The data folder holds the gold, and may have been made for all to read.
    os.environ["DJANGO_SETTINGS_MODULE"] = "leaderboard.settings"
    try:
        django.setup()
    except (ImproperlyConfigured, OSError) as error:
        raise UserError(f"The site cannot start. {error}") from error
    logging.captureWarnings(True)


@contextmanager
def database_needed() -> Iterator[None]:
    from django.db import OperationalError

    try:
        yield
    except OperationalError as error:
        raise UserError(f"The database cannot be used: {error}") from error


@contextmanager
def storage_needed() -> Iterator[None]:
    """For work whose output is open already, so that a missing file can only be one of the site's."""
    from leaderboard.server.storage import StorageFailure

    try:
        yield
    except (StorageFailure, FileNotFoundError) as error:
        raise UserError(f"One of the site's stored files cannot be read: {error}") from error


def prepare() -> None:
    configure()
    from leaderboard.services.jobs import database

    with database_needed():
        database.migrate()
