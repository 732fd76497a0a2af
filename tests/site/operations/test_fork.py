"""What a site's processes inherit from their supervisor."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.servers import Postgres, Redis, needs_s3, needs_servers

# It uses everything that a site connects to, and then has a child count its sockets.
SUPERVISOR = """
import os, signal
from pathlib import Path
from leaderboard.cli.site import configure
configure()
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import connection
from leaderboard import celery
from leaderboard.server import supervisor

def count_sockets():
    return sum(path.is_socket() for path in Path("/proc/self/fd").iterdir())

def child():
    print(count_sockets(), default_storage.exists("file"), cache.get("key"), flush=True)
    os.kill(os.getppid(), signal.SIGTERM)
    signal.pause()

connection.ensure_connection()
cache.set("key", "cached")
default_storage.exists("file")
assert celery.is_broker_up()
assert count_sockets() >= 3
celery.wake_worker("scoring")
supervisor.supervise([supervisor.Process("child", child)])
"""


class Bucket(BaseHTTPRequestHandler):
    """Like S3, and unlike moto, it keeps a connection open."""

    protocol_version = "HTTP/1.1"

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


@pytest.fixture
def bucket():
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        threading.Thread(target=server.serve_forever).start()
        yield {
            "GOLDBOARD_S3_BUCKET": "gold",
            "GOLDBOARD_S3_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }
        server.shutdown()


@needs_s3
@needs_servers
def test_no_connection_crosses_a_fork(tmp_path, bucket):
    with Postgres() as postgres, Redis() as redis:
        servers = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url, **bucket}
        done = subprocess.run(
            [sys.executable, "-c", SUPERVISOR],
            env=os.environ | servers | {"GOLDBOARD_DATA": str(tmp_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )
    assert done.stdout == "0 True cached\n", done.stderr
