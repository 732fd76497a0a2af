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
from django.apps.registry import Apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import AutoField, Max, Model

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


def write(out: IO[bytes]) -> set[str]:
    """Returns the files that a row names, and that the storage has lost or damaged."""
    loader = MigrationExecutor(connection).loader
    with storage_lock.shared(), ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with _snapshot():
            for name, model in _tables(loader.project_state().apps).items():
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
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(loader.graph.leaf_nodes(), key)))
    return needed


def restore(archive: ZipFile) -> None:
    """Load the rows into the schema that they were written from, and then migrate that to today's."""
    if MANIFEST not in archive.namelist():
        raise UserError("This is no backup of a site. To load a challenge's bundle, use `goldboard import`.")
    manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
    with database.schema_locked(), storage_lock.shared():
        _refuse_if_in_use()
        executor = MigrationExecutor(connection)
        if any(name not in executor.loader.graph.nodes for name in manifest.migrations):
            raise UserError("This backup comes from a newer version of Goldboard. Upgrade first.")
        for name in archive.namelist():
            if name.startswith("files/"):
                with archive.open(name) as source:
                    default_storage.save(name.removeprefix("files/"), File(source))
        for migration in manifest.migrations:
            MigrationExecutor(connection).migrate([migration])
        _load(archive, _tables(executor.loader.project_state(manifest.migrations).apps))
        if manifest.secret_key and settings.SECRET_KEY_IN_FOLDER:
            data_dir.replace_secret_key(manifest.secret_key)
    database.migrate()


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
