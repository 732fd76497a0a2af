"""Freeing storage: old refused files, files that nothing uses any more, and what a killed process wrote."""

import logging
import re
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection, transaction
from django.db.models import ProtectedError, Q, QuerySet
from django.utils import timezone

from leaderboard.models import Entry, Job, StoredFile
from leaderboard.server import storage, storage_lock
from leaderboard.services.jobs.kinds import CheckFile

REFUSED_KEPT = timedelta(days=14)
# A file is written before its row. Work that may take longer between the two holds `storage_lock.shared`.
UNNAMED_KEPT = timedelta(minutes=15)
# Stored files, their drafts, and files that wait for a check. Anything else was put there by someone else.
OWN_NAMES = re.compile(r"[0-9a-f]{2}/([0-9a-f]{64}|tmp\w+[./]draft)|checks/([\w-]+|tmp\w+[./]draft)")

log = logging.getLogger(__name__)


def clean() -> None:
    drop_refused_files()
    # With the wrong database, every file would seem to be left over.
    if StoredFile.objects.exists() and _is_only_site():
        forget_unused_files()
        delete_unnamed_files()


def _refused() -> QuerySet[Entry]:
    """Teams' uploads that no gold has ever scored. One that a corrected gold refuses may count again."""
    found = Entry.objects.filter(status=Entry.Status.INVALID, live=False, number=None, file__isnull=False)
    uploaded = found.filter(Q(uses_quota=True) | Q(withdrawn__isnull=False))
    return uploaded.exclude(results__counts__isnull=False)


def drop_refused_files() -> None:
    """A team's latest stay for a while, up to the size of one entry, for organizers to look into."""
    oldest = timezone.now() - REFUSED_KEPT
    sizes: Counter[int] = Counter()
    rows = _refused().order_by("-received", "-pk").values_list("pk", "team", "received", "file__size")
    for pk, team, received, size in rows:
        sizes[team] += size
        if received < oldest or sizes[team] > settings.MAX_ENTRY_BYTES:
            _drop_file(pk)


@transaction.atomic
def _drop_file(entry_id: int) -> None:
    Entry.objects.get(pk=entry_id).board.challenge.lock()
    if (entry := _refused().filter(pk=entry_id).first()) and (file := entry.file):
        Entry.objects.filter(pk=entry_id).update(file=None, name=str(entry)[:80])
        with suppress(ProtectedError):
            file.delete()


def _is_only_site() -> bool:
    """Each database signs the storage with the time at which it was made."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT applied FROM django_migrations ORDER BY applied LIMIT 1")
        own = f"sites/{cursor.fetchone()[0]:%Y%m%d-%H%M%S-%f}"
    if not default_storage.exists(own):
        default_storage.save(own, ContentFile(b""))
    if others := set(storage.list_names("sites/")) - {own}:
        log.warning("No files are cleaned up, as another database has used this storage: %s", min(others))
    return not others


def _unused() -> QuerySet[StoredFile]:
    """Such as a replaced download, or the gold of a deleted board."""
    unused = StoredFile.objects.all()
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if field.related_model is StoredFile:
                users = model._base_manager.exclude(**{field.name: None})
                unused = unused.exclude(pk__in=users.values(field.name))
    return unused


def forget_unused_files() -> None:
    """A row may be saved before its owner, so that of a new file stays."""
    for stored in _unused():
        with suppress(BlockingIOError, FileNotFoundError, IntegrityError), storage_lock.exclusive():
            if _is_old(stored.key):
                stored.delete()


def _is_old(name: str) -> bool:
    return timezone.now() - default_storage.get_modified_time(name) > UNNAMED_KEPT


def _is_named(name: str) -> bool:
    if name.startswith("checks/"):
        return Job.objects.filter(kind=CheckFile.kind, finished=None, arguments__path=name).exists()
    return StoredFile.objects.filter(sha256=name.partition("/")[2]).exists()


def delete_unnamed_files() -> None:
    named = {stored.key for stored in StoredFile.objects.only("sha256").iterator()}
    for name in storage.list_names():
        if name in named or not OWN_NAMES.fullmatch(name):
            continue
        with suppress(BlockingIOError, FileNotFoundError), storage_lock.exclusive():
            if _is_old(name) and not _is_named(name):
                default_storage.delete(name)
