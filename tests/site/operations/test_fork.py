"""What a site's processes inherit from their supervisor."""

import os
import subprocess
import sys

from tests.support.servers import S3, Postgres, Redis, needs_s3, needs_servers

# It uses everything that a site connects to, and then has a child count its sockets.
SUPERVISOR = """
import os, signal
from pathlib import Path
from leaderboard.cli.site import configure
configure()
from django.core.cache import cache
from django.db import connection
from leaderboard import celery
from leaderboard.models import StoredFile
from leaderboard.server import supervisor
from scoring.files import File

def count_sockets():
    return sum(path.is_socket() for path in Path("/proc/self/fd").iterdir())

def child():
    print(count_sockets(), StoredFile.write(File("b", b"child")).read().data, cache.get("key"), flush=True)
    os.kill(os.getppid(), signal.SIGTERM)
    signal.pause()

connection.ensure_connection()
cache.set("key", "cached")
StoredFile.write(File("a", b"parent")).read()
assert celery.broker_answers()
celery.wake_worker("scoring")
assert count_sockets() >= 3
supervisor.supervise([supervisor.Process("child", child)])
"""


@needs_s3
@needs_servers
def test_no_connection_crosses_a_fork(tmp_path):
    with Postgres() as postgres, Redis() as redis, S3() as s3:
        servers = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, **s3.settings}
        done = subprocess.run(
            [sys.executable, "-c", SUPERVISOR],
            env=os.environ | servers | {"GOLDBOARD_DATA": str(tmp_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )
    assert done.stdout == "0 b'child' cached\n", done.stderr
