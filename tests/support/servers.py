"""PostgreSQL, Redis and an S3 server of a test's own, on free loopback ports.

`python -m tests.support.servers COMMAND...` runs a command with DATABASE_URL and REDIS_URL set to them.
"""

import importlib.util
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import redis

from tests.support.ports import free_port
from tests.support.sites import eventually

# Debian keeps PostgreSQL's server programs off the path.
PATH = os.pathsep.join([os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))])


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name, path=PATH)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


needs_servers = pytest.mark.skipif(
    not (
        shutil.which("initdb", path=PATH)
        and shutil.which("redis-server")
        and importlib.util.find_spec("psycopg")
    ),
    reason="PostgreSQL, Redis or the production extra is not installed",
)
needs_s3 = pytest.mark.skipif(
    not importlib.util.find_spec("storages"), reason="the production extra is not installed"
)


class Server:
    user = None
    stop_signal = signal.SIGKILL

    def __init__(self, command):
        self.command = list(command)
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="goldboard-server-"))
        self.env = {**os.environ, "PATH": PATH}
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.env, user=self.user, stdout=log, stderr=log
            )
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, self.log
        return self

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process = None


class Postgres(Server):
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    stop_signal = signal.SIGQUIT  # As in a crash: it drops its connections, and recovers at the next start.

    def __init__(self, command=("postgres", "-c", "fsync=off"), password=None):
        super().__init__(command)
        password = password or secrets.token_hex(16)
        self.url = f"postgres://goldboard:{password}@127.0.0.1:{self.port}/goldboard"
        self.command += ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        (self.folder / "password").write_text(password)
        if self.user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        self._run(
            "initdb -D data -U goldboard -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        )
        self._run("postgres --single -F -D data postgres", "CREATE DATABASE goldboard")

    def _run(self, command, text=None):
        options = {
            "cwd": self.folder,
            "env": self.env,
            "user": self.user,
            "capture_output": True,
            "text": True,
        }
        done = subprocess.run(command.split(), input=text, **options)
        assert done.returncode == 0, done.stderr

    def answers(self):
        return subprocess.run(["pg_isready", "--quiet", "--dbname", self.url], env=self.env).returncode == 0


class Redis(Server):
    def __init__(self, command=("redis-server", "--save", ""), password=""):
        super().__init__(command)
        self.command += ["--bind", "127.0.0.1", "--port", str(self.port)]
        self.url = f"redis://:{password}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class S3(Server):
    """moto's server, with one empty bucket."""

    def __init__(self):
        super().__init__([sys.executable, "-m", "moto.server", "--host", "127.0.0.1"])
        self.command += ["--port", str(self.port)]
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {
            "GOLDBOARD_S3_BUCKET": "gold",
            "GOLDBOARD_S3_ENDPOINT": self.url,
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }

    def answers(self):
        with suppress(httpx.TransportError):
            return httpx.put(f"{self.url}/gold", trust_env=False, timeout=60).is_success


def main(command):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with Postgres() as database, Redis() as broker:
        return subprocess.call(
            command, env=os.environ | {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
