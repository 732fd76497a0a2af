"""Backup, restore and upgrade."""

import json
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import factories
from tests.support.compose import ComposedSite
from tests.support.servers import S3, needs_s3, needs_servers
from tests.support.sites import SHORT_LEASE, Site

ENTRIES = "challenges/c/tracks/main/entries?limit=1000"

FIRST_SCHEMA = """
import django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

executor, first = MigrationExecutor(connection), ("leaderboard", "0001_initial")
executor.migrate([first])
apps = executor.loader.project_state(first).apps
challenge = apps.get_model("leaderboard", "Challenge").objects.create(slug="old", title="Old", draft=False)
user = apps.get_model("leaderboard", "User").objects.create(email="early@example.org")
team = apps.get_model("leaderboard", "Team").objects.create(challenge=challenge, name="Early", number=1)
apps.get_model("leaderboard", "Member").objects.create(challenge=challenge, team=team, user=user)
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A site that was backed up while entries came in and were scored."""
    folder = tmp_path_factory.mktemp("backup")
    with Site(folder / "data") as site:
        [site.token] = site.load(factories.bundle_folder(folder / "bundle"), teams=[("c", "Älpha 队")])
        site.backup = folder / "backup.zip"
        site.start()
        assert site.sign_up("member@example.org").status_code == 302
        site.first = site.outcome(upload(site, site.token, 0), site.token)
        back_up_under_load(site, site.token, site.backup)
        site.kill()
        yield site


@pytest.fixture
def site(site):
    """A backup may hold a job that was running."""
    site.env |= SHORT_LEASE
    return site


def upload(site, token, seed):
    return site.upload("c", "main", token, factories.prediction(seed=seed)).raise_for_status().json()["id"]


def back_up_under_load(site, token, out):
    done = threading.Event()

    def keep_uploading():
        for seed in range(1, 100):
            upload(site, token, seed)
            if done.wait(0.1):
                break

    with ThreadPoolExecutor() as threads:
        uploads = threads.submit(keep_uploading)
        try:
            site.run("backup", out)
        finally:
            done.set()
        uploads.result()


def assert_whole(site, source):
    entries = site.get(ENTRIES, source.token)["entries"]
    assert len(entries) > 1
    for entry in entries:
        assert site.outcome(entry["id"], source.token)["status"] == "scored"
        headers = {"Authorization": f"Bearer {source.token}"}
        assert site.http.get(f"/api/v1/entries/{entry['id']}/file", headers=headers).status_code == 200
    first = site.get(f"entries/{source.first['id']}", source.token)
    assert all(first[key] == source.first[key] for key in ("metrics", "team", "received"))
    assert site.log_in("member@example.org").status_code == 302
    assert site.outcome(upload(site, source.token, 1000), source.token)["status"] == "scored"


def test_a_backup_of_a_busy_site_restores_whole(source, site):
    site.run("restore", source.backup)
    assert_whole(site.start(), source)
    assert (site.data / "secret-key").read_text() == (source.data / "secret-key").read_text()
    assert source.backup.stat().st_mode & 0o077 == 0


@needs_servers
@needs_s3
def test_a_site_moves_to_production_and_back(source, site, tmp_path):
    with (
        S3() as bucket,
        ComposedSite(tmp_path / "production", **bucket.settings, **SHORT_LEASE) as production,
    ):
        production.run("ready", "database", status=1)
        production.run("restore", source.backup)
        assert_whole(production.start(), source)
        back_up_under_load(production, source.token, tmp_path / "again.zip")
        assert "There is a site here already" in production.run("restore", source.backup, status=1)
    site.run("restore", tmp_path / "again.zip")
    assert_whole(site.start(), source)


def test_restore_does_not_overwrite_a_site(source, site):
    site.run("admin", "chair@example.org")
    key = (site.data / "secret-key").read_text()
    assert "There is a site here already" in site.run("restore", source.backup, status=1)
    assert (site.data / "secret-key").read_text() == key
    assert not (site.data / "files").exists()


def test_a_damaged_backup_is_refused_and_a_good_one_can_follow(source, site, tmp_path):
    data = bytearray(source.backup.read_bytes())
    data[data.index(b"tables/leaderboard_result.jsonl") + 100] ^= 0xFF
    (tmp_path / "damaged.zip").write_bytes(data)
    assert "is damaged" in site.run("restore", tmp_path / "damaged.zip", status=1)
    assert "Restored" in site.run("restore", source.backup)


def test_a_backup_of_a_newer_version_is_refused_before_any_file_is_stored(site, tmp_path):
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as archive:
        manifest = {"migrations": [["leaderboard", "9999_later"]], "secret_key": None}
        archive.writestr("goldboard-backup.json", json.dumps(manifest))
        archive.writestr("files/checks/a", "text")
    assert "newer version" in site.run("restore", tmp_path / "newer.zip", status=1)
    assert not (site.data / "files").exists()


def test_a_good_backup_is_not_replaced_by_an_empty_or_incomplete_one(site, tmp_path):
    out = tmp_path / "backup.zip"
    out.write_text("good")
    assert "is empty" in site.run("backup", out, status=1)
    site.run("import", factories.bundle_folder(tmp_path / "bundle"))
    next(site.data.glob("files/*/*")).unlink()
    assert "lacks 1 of the site's files" in site.run("backup", out, status=1)
    assert out.read_text() == "good"
    assert (tmp_path / "backup-incomplete.zip").exists()


def test_a_data_folder_with_the_first_schema_is_migrated(site, tmp_path):
    env = site.env | {"DJANGO_SETTINGS_MODULE": "leaderboard.settings"}
    subprocess.run([sys.executable, "-c", FIRST_SCHEMA], env=env, check=True)
    site.start()
    assert site.get("challenges/old")["title"] == "Old"
    assert "Early" in site.run("team", "old", "Early", status=1)
    [token] = site.load(factories.bundle_folder(tmp_path / "bundle"), teams=[("c", "New")])
    assert site.outcome(upload(site, token, 0), token)["status"] == "scored"
