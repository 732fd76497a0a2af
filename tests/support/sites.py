"""A site as its users run it: `goldboard serve`, with real web and worker processes."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.support.ports import free_port

GOLDBOARD = str(Path(sys.executable).with_name("goldboard"))
SETTINGS = ("GOLDBOARD_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")
LEASE_SECONDS = 4
# For sites whose jobs are cut off, so that a test need not wait long until they run again.
SHORT_LEASE = {"GOLDBOARD_LEASE_SECONDS": str(LEASE_SECONDS)}

SEVERAL_COMMANDS = """
import json, sys
from leaderboard.cli import app

for words in json.loads(sys.argv[1]):
    assert not app(words, standalone_mode=False), words
    print(end="\\0")
"""


def eventually(find, seconds=90):
    """What `find` returns, once that is true. The limit only ends a test that would otherwise hang."""
    end = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.05)
    return found


class Site:
    def __init__(self, data, **settings):
        self.data = Path(data)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}
        self.env |= {"GOLDBOARD_DATA": str(data), **settings}
        self.log = self.data.with_suffix(".log")
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()
        if self.log.exists():
            print(self.log.read_text())

    def run(self, *words, status=0, **env):
        """Run a `goldboard` command, and return what it printed: its errors, if it is meant to fail."""
        done = subprocess.run(
            [GOLDBOARD, *map(str, words)], env=self.env | env, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    def run_all(self, *commands):
        """What each command printed. They share a process, since starting one is most of their cost."""
        script = [sys.executable, "-P", "-c", SEVERAL_COMMANDS, json.dumps(commands, default=str)]
        done = subprocess.run(script, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.split("\0")[:-1]

    def load(self, *bundles, teams=()):
        """Import bundles, add the teams, each a challenge and a name, and return their tokens."""
        imports = [("import", bundle) for bundle in bundles]
        printed = self.run_all(*imports, *(("team", *team) for team in teams))
        return [text.splitlines()[-1] for text in printed[len(bundles) :]]

    def spawn(self, command, **env):
        """In a process group of its own, and writing to the site's log."""
        with self.log.open("a") as log:
            return subprocess.Popen(
                command, env=self.env | env, stdout=log, stderr=log, start_new_session=True
            )

    def start(self, command="serve"):
        self.process = self.spawn([GOLDBOARD, command, "--port", str(self.port)])
        eventually(self.healthy)
        return self

    def healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self.http.get("/healthz").is_success

    def kill(self):
        """End every process of the site at once, as a power cut would."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def groups(self):
        return [self.process.pid]

    def pids(self, words):
        """The site's own processes whose command line has these words."""
        listed = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,pgid=,args="], capture_output=True, text=True)
        rows = [line.split(None, 2) for line in listed.stdout.splitlines()]
        return [int(pid) for pid, group, args in rows if int(group) in self.groups() and words in args]

    def connect(self):
        """To the site's database."""
        if url := self.env.get("DATABASE_URL"):
            import psycopg

            return closing(psycopg.connect(url))
        return closing(sqlite3.connect(self.data / "goldboard.sqlite3", timeout=5))

    def has_open_transaction(self):
        with self.connect() as database:
            if not isinstance(database, sqlite3.Connection):
                others = "backend_type = 'client backend' AND pid != pg_backend_pid()"
                sql = f"SELECT 1 FROM pg_stat_activity WHERE xact_start IS NOT NULL AND {others}"
                return bool(database.execute(sql).fetchall())
            with suppress(sqlite3.OperationalError):
                database.execute("BEGIN IMMEDIATE")
            return not database.in_transaction

    @contextmanager
    def paused(self, words, which=slice(None)):
        """Hold some of the site's processes still, at a moment when they have no lock in the database."""
        processes = list(map(psutil.Process, eventually(lambda: self.pids(words))[which]))

        def resume():
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

        def pause():
            for process in processes:
                process.suspend()
            eventually(lambda: all(process.status() == psutil.STATUS_STOPPED for process in processes))
            if is_locked := self.has_open_transaction():
                resume()
            return not is_locked

        try:
            eventually(pause)
            yield
        finally:
            resume()

    def team(self, challenge, name):
        return self.run("team", challenge, name).splitlines()[-1]

    def get(self, path, token=None):
        response = self.http.get(
            f"/api/v1/{path}", headers={"Authorization": f"Bearer {token}"} if token else {}
        )
        return response.raise_for_status().json()

    def upload(self, challenge, track, token, data, name="entry.txt"):
        path = f"/api/v1/challenges/{challenge}/tracks/{track}/entries"
        return self.http.post(
            path, files={"file": (name, data)}, headers={"Authorization": f"Bearer {token}"}
        )

    def outcome(self, entry_id, token):
        def finished():
            entry = self.get(f"entries/{entry_id}", token)
            return entry["status"] not in ("running", "queued", "scoring") and entry

        return eventually(finished)

    def sign_up(self, email, password="correct horse battery"):
        return self._send_form("/accounts/signup/", {"email": email, "password1": password})

    def log_in(self, email, password="correct horse battery"):
        return self._send_form("/accounts/login/", {"login": email, "password": password})

    def _send_form(self, path, fields):
        """As a new visitor, with a CSRF secret of their own."""
        secret = "a" * 32
        origin = self.env.get("GOLDBOARD_PUBLIC_URL", self.url).rstrip("/")
        headers = {"Cookie": f"csrftoken={secret}", "X-CSRFToken": secret, "Origin": origin}
        response = self.http.post(path, data=fields, headers=headers)
        self.http.cookies.clear()
        return response
