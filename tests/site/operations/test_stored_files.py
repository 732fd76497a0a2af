"""A stored file is verified when it is read, and deleted only when nothing can need it."""

import io
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from leaderboard.cli import drafts
from leaderboard.models import Entry, Job, StoredFile
from leaderboard.server import storage, storage_lock
from leaderboard.services.bundles import export
from leaderboard.services.challenges import tracks
from leaderboard.services.jobs import claims, worker
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.operations import backups, cleanup
from scoring.files import File
from tests.support import factories


@pytest.fixture
def player(settings, tmp_path):
    own = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path}}
    settings.STORAGES = settings.STORAGES | {"default": own}
    return factories.player(factories.challenge())


def damage(stored):
    Path(default_storage.path(stored.key)).write_bytes(factories.prediction(seed=9))


def age_all():
    for name in storage.list_names():
        os.utime(default_storage.path(name), (0, 0))


def clean_later():
    age_all()
    cleanup.clean()


def test_other_bytes_are_never_scored_downloaded_or_exported(player):
    entry = Entry.objects.get(public_id=player.post().json()["id"])
    damage(entry.file)
    worker.run(claims.claim_next(Queue.SCORING))
    assert not entry.results.exists()
    assert "does not match its hash" in Job.objects.get(kind="score").error
    response = player.web.get(f"/entries/{entry.public_id}/file/")
    assert (response.status_code, factories.prediction(seed=9) in response.content) == (503, False)
    with pytest.raises(storage.DamagedFile):
        export.write(player.team.challenge, io.BytesIO())


def test_the_file_of_a_check_is_verified_too(player):
    player.post(path="checks")
    [name] = storage.list_names("checks/")
    Path(default_storage.path(name)).write_bytes(factories.GOLD)
    worker.run(claims.claim_next(Queue.SCORING))
    assert "does not match its hash" in Job.objects.get(kind="check").error


def test_a_large_file_is_verified_to_its_last_byte(player):
    data = bytes(2 * storage.IN_MEMORY_BYTES + 1)
    stored = StoredFile.write(File("a", data))
    assert stored.read().data == data
    Path(default_storage.path(stored.key)).write_bytes(data[:-1] + b"!")
    with pytest.raises(storage.DamagedFile):
        default_storage.open(stored.key)


def test_storing_a_file_again_repairs_it(player):
    stored = StoredFile.keep(File("a", b"right"))
    damage(stored)
    StoredFile.write(File("a", b"right"))
    assert stored.read().data == b"right"


@pytest.mark.django_db(transaction=True)
def test_a_backup_reports_a_damaged_file_and_holds_no_leftovers(player):
    damaged, left = StoredFile.keep(File("a", b"right")), StoredFile.write(File("b", b"left"))
    damage(damaged)
    player.post(path="checks")
    out = io.BytesIO()
    assert backups.write(out) == {damaged.key}
    held = {name.removeprefix("files/") for name in zipfile.ZipFile(out).namelist()}
    assert set(storage.list_names()) - held == {damaged.key, left.key}


def test_only_leftovers_are_deleted(player):
    player.submit()
    player.post(path="checks")
    default_storage.save("notes/readme.txt", ContentFile(b"The operator's own"))
    cleanup.clean()
    needed = set(storage.list_names())
    StoredFile.write(File("a", b"of a killed import"))
    for name in ("ab/tmpx1/draft", "ab/tmpx2.draft", "checks/killed"):
        default_storage.save(name, ContentFile(b"half"))
    cleanup.clean()
    assert len(set(storage.list_names()) - needed) == 4
    clean_later()
    assert set(storage.list_names()) == needed


def test_a_leftover_that_is_sent_again_waits_for_its_row(player):
    StoredFile.write(File("a", b"twice"))
    age_all()
    stored = StoredFile.write(File("a", b"twice"))
    cleanup.clean()
    assert stored.read().data == b"twice"


def test_a_row_that_is_committed_during_the_clean_up_keeps_its_file(player, monkeypatch):
    stored = StoredFile.write(File("a", b"slow"))
    age_all()
    monkeypatch.setattr(storage, "list_names", lambda: stored.save() or [stored.key])
    cleanup.delete_unnamed_files()
    assert stored.read().data == b"slow"


@pytest.mark.django_db(transaction=True)
def test_nothing_is_deleted_during_an_import(player):
    stored = StoredFile.write(File("a", b"slow"))
    with storage_lock.shared(), ThreadPoolExecutor() as beat:
        beat.submit(lambda: (clean_later(), connection.close())).result()
    assert stored.read().data == b"slow"


def test_nothing_is_deleted_from_storage_that_another_database_has_used(player):
    stored = StoredFile.write(File("a", b"theirs"))
    default_storage.save("sites/20200101-000000-000000", ContentFile(b""))
    clean_later()
    assert stored.read().data == b"theirs"


def test_a_team_keeps_only_its_latest_refused_files(player, settings):
    settings.MAX_ENTRY_BYTES = 250
    refused = [player.submit(b"%d" % number * 100) for number in range(4)]
    errors, keys = refused[0].result.errors, [entry.file.key for entry in refused]
    clean_later()
    assert list(map(default_storage.exists, keys)) == [False, False, True, True]
    assert player.api.get(f"/api/v1/entries/{refused[0].public_id}").json()["errors"] == errors
    assert "entry.txt" in player.web.get(refused[0].get_absolute_url()).text
    Entry.objects.update(received=factories.PAST)
    clean_later()
    assert not any(map(default_storage.exists, keys))


def test_an_entry_that_was_ever_scored_keeps_its_file(player):
    entry = player.submit()
    Entry.objects.update(status="invalid", number=None, received=factories.PAST)
    clean_later()
    assert Entry.objects.get(pk=entry.pk).file.read().data == factories.prediction()


def test_the_draft_of_a_killed_backup_goes_and_that_of_a_running_one_stays(tmp_path):
    (tmp_path / ".goldboard-killed.draft").write_bytes(b"half")
    with drafts.opened(tmp_path) as running:
        running.write(b"whole")
        running.flush()
        with drafts.opened(tmp_path) as abandoned:
            abandoned.write(b"half")
        drafts.keep(running, tmp_path / "site.zip")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"site.zip": b"whole"}


def test_a_replaced_file_goes_with_its_row_and_every_other_stays(player):
    player.submit()
    track = factories.board(player.team.challenge).track
    tracks.update(track, {}, tracks.Files(downloads=[File("old.txt", b"Read me")]), None)
    download = track.downloads.get()
    needed = set(storage.list_names()) - {download.file.key}
    download.delete()
    cleanup.clean()
    assert download.file.read().data == b"Read me"
    clean_later()
    assert {name for name in storage.list_names() if not name.startswith("sites/")} == needed
    assert not StoredFile.objects.filter(name="old.txt").exists()
    assert player.submit(factories.prediction(seed=3)).status == "scored"


def test_an_unused_row_leaves_the_bytes_that_another_row_needs(player):
    entry = player.submit()
    unused = StoredFile.keep(entry.file.read())
    clean_later()
    assert not StoredFile.objects.filter(pk=unused.pk).exists()
    assert entry.file.read().data == factories.prediction()
