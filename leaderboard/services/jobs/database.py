"""The database as a whole: its schema, and whether it is there."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import InterfaceError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from leaderboard.server import data_dir

SCHEMA_LOCK = int.from_bytes(b"goldbrd")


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


@contextmanager
def schema_locked() -> Iterator[None]:
    """Keep out other processes that would change the schema, on whichever machine they run."""
    if connection.vendor != "postgresql":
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
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
