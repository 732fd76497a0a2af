"""A whole site in one zip: its tables as they were at one instant, and its files.

Tables are plain JSON lines, so a backup from SQLite and a folder restores to PostgreSQL and S3, and back.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.apps import apps as installed
from django.apps.registry import Apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.models import AutoField, Max, Model
from django.db.models.signals import post_migrate

from leaderboard.models import Challenge, Job, StoredFile, User
from leaderboard.server import data_dir, storage_lock
from leaderboard.server.storage import DamagedFile
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.jobs import database
from leaderboard.services.jobs.kinds import CheckFile

MANIFEST = "goldboard-backup.json"
BATCH = 500


class Manifest(msgspec.Struct):
    migrations: list[tuple[str, str]]
    # Only where the data folder keeps it. One that is given in the environment is its owner's to keep.
    secret_key: str | None


def _tables(apps: Apps) -> dict[str, type[Model]]:
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    return {f"tables/{model._meta.db_table}.jsonl": model for model in models}


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which on SQLite would keep every writer waiting."""
    how = "ISOLATION LEVEL REPEATABLE READ READ ONLY" if connection.vendor == "postgresql" else "DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {how}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _list_migrations() -> list[tuple[str, str]]:
    """The latest of each app. Their names start with their numbers."""
    labels = {config.label for config in installed.get_app_configs()}
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, MAX(name) FROM django_migrations GROUP BY app ORDER BY app")
        return [(app, name) for app, name in cursor.fetchall() if app in labels]


def write(out: IO[bytes]) -> set[str]:
    """Returns the files that a row names, and that the storage has lost or damaged."""
    with storage_lock.shared(), ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with _snapshot():
            for name, model in _tables(installed).items():
                with archive.open(name, "w", force_zip64=True) as lines:
                    for row in model._base_manager.values().iterator(BATCH):
                        lines.write(msgspec.json.encode(row) + b"\n")
            needed = {stored.key for stored in StoredFile.objects.only("sha256").iterator()}
            checks = Job.objects.filter(kind=CheckFile.kind, finished=None)
            names = needed | set(checks.values_list("arguments__path", flat=True))
        # A file is stored before its row and never changes, so all that the rows name is there by now.
        for name in sorted(names):
            with (
                suppress(FileNotFoundError, DamagedFile),
                default_storage.open(name) as source,
                archive.open(f"files/{name}", "w", force_zip64=True) as target,
            ):
                shutil.copyfileobj(source, target)
                needed.discard(name)
        key = settings.SECRET_KEY if settings.SECRET_KEY_IN_FOLDER else None
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(_list_migrations(), key)))
    return needed


def restore(archive: ZipFile) -> None:
    """Load the rows into the schema that they were written from, and then migrate that to today's."""
    if MANIFEST not in archive.namelist():
        raise UserError("This is no backup of a site. To load a challenge's bundle, use `goldboard import`.")
    manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    with database.schema_locked(), storage_lock.shared():
        _refuse_if_in_use()
        tables = _tables(_migrate_to(manifest.migrations))
        for name in archive.namelist():
            if name.startswith("files/"):
                with archive.open(name) as source:
                    default_storage.save(name.removeprefix("files/"), File(source))
        _load(archive, tables)
        if manifest.secret_key and settings.SECRET_KEY_IN_FOLDER:
            data_dir.replace_secret_key(manifest.secret_key)
    database.migrate()


def _migrate_to(migrations: list[tuple[str, str]]) -> Apps:
    """Returns the models as they were at those migrations."""
    states: list[Apps] = []

    def keep_state(apps: Apps, **_: Any) -> None:
        states.append(apps)

    post_migrate.connect(keep_state)
    try:
        # The site's own come last, since each call builds all the models that exist by then.
        for app, name in sorted(migrations, key=lambda migration: migration[0] == "leaderboard"):
            call_command("migrate", app, name, verbosity=0, interactive=False)
    except CommandError as error:
        raise UserError("This backup comes from a newer version of Goldboard. Upgrade first.") from error
    finally:
        post_migrate.disconnect(keep_state)
    return states[-1]


def _refuse_if_in_use() -> None:
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model.objects.exists() for model in (User, Challenge)):
        raise Conflict("There is a site here already. Restore into an empty data folder, or a new database.")


@transaction.atomic
def _load(archive: ZipFile, tables: dict[str, type[Model]]) -> None:
    """In any order, since foreign keys are checked at the commit."""
    _refuse_if_in_use()
    # Even a new site has rows, such as Django's content types.
    with connection.cursor() as cursor:
        for model in tables.values():
            cursor.execute(f'DELETE FROM "{model._meta.db_table}"')
    for name, model in tables.items():
        fields: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
        for field in fields.values():
            field.auto_now = field.auto_now_add = False  # These models are copies, made for this restore.
        with archive.open(name) as lines:
            while rows := [msgspec.json.decode(line) for line in islice(lines, BATCH)]:
                model._base_manager.bulk_create(
                    model(**{key: fields[key].to_python(value) for key, value in row.items()}) for row in rows
                )
        if connection.vendor == "postgresql" and isinstance(model._meta.pk, AutoField):
            _continue_ids(model)


def _continue_ids(model: type[Model]) -> None:
    """PostgreSQL would count from 1 again, whatever ids the table holds."""
    last = model._base_manager.aggregate(last=Max("pk", default=0))["last"]
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT setval(pg_get_serial_sequence(%s, %s), %s, false)",
            [model._meta.db_table, model._meta.pk.column, last + 1],
        )
