"""The database as a whole: its schema, and whether it is there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from django.core.management import call_command
from django.db import InterfaceError, OperationalError, connection

from leaderboard.server import data_dir
from leaderboard.services.errors import UserError

SCHEMA_LOCK = int.from_bytes(b"goldbrd")
NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "afpfs", "sshfs"),
    *("lustre", "gpfs", "beegfs", "ceph", "glusterfs"),
}


def is_unreachable(error: BaseException) -> bool:
    """Whether a database server stopped or cannot be reached, which is no fault of the query."""
    if connection.vendor != "postgresql" or not isinstance(error, OperationalError | InterfaceError):
        return False
    # No code means no answer. Class 08 is a broken connection, and 57P a server that is stopping or starting.
    code = getattr(error.__cause__, "sqlstate", None)
    return code is None or code.startswith(("08", "57P"))


def reconnect() -> None:
    """Have this thread's next query open a new connection."""
    if not connection.in_atomic_block:
        connection.close()


def _check_local_disk() -> None:
    """On a network share, SQLite's locks and shared memory do not hold, and the database may be damaged."""
    path = Path(connection.settings_dict["NAME"]).resolve()
    mounts = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((mounts[folder] for folder in path.parents if folder in mounts), "")
    if kind.removeprefix("fuse.") in NETWORK_FILE_SYSTEMS:
        raise UserError(
            f"{path.parent} is on a network share ({kind}), where the database could be damaged. Set "
            "GOLDBOARD_DATA to a folder on a local disk. If you have a site already, move its files there."
        )


@contextmanager
def schema_locked() -> Iterator[None]:
    """Keep out other processes that would change the schema, on whichever machine they run."""
    if connection.vendor != "postgresql":
        _check_local_disk()
        with data_dir.locked("migrate"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [SCHEMA_LOCK])
    try:
        yield
    finally:
        connection.close()  # The lock ends with the session.


def migrate() -> None:
    with schema_locked():
        # Even with nothing to apply, a plain `migrate` would build every model and write to the database.
        try:
            call_command("migrate", "--check", verbosity=0)
        except SystemExit:
            call_command("migrate", verbosity=0, interactive=False)
