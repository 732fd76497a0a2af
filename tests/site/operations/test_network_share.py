"""SQLite is kept off network shares."""

from types import SimpleNamespace

import psutil
import pytest

from leaderboard.services.errors import UserError
from leaderboard.services.jobs import database

MOUNTS = {"/": "ext4", "/home": "nfs4", "/home/ann/local": "xfs", "/mnt/lab": "fuse.sshfs"}


def test_the_nearest_mount_decides_whether_a_folder_is_refused(monkeypatch):
    connection = SimpleNamespace(vendor="sqlite", settings_dict={})
    monkeypatch.setattr(database, "connection", connection)
    mounts = [SimpleNamespace(mountpoint=path, fstype=kind) for path, kind in MOUNTS.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    for folder in ("/srv/site", "/home/ann/local/site", "/homes/site"):
        connection.settings_dict["NAME"] = f"{folder}/goldboard.sqlite3"
        with database.schema_locked():
            pass
    for folder in ("/home/ann/site", "/mnt/lab"):
        connection.settings_dict["NAME"] = f"{folder}/goldboard.sqlite3"
        with pytest.raises(UserError, match=f"{folder} is on a network share"), database.schema_locked():
            pass
