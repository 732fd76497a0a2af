"""Faults, injected into real processes.

Each runs on the set-up that it concerns most. With GOLDBOARD_SOAK=1, it runs on every one that it can.
"""

import gzip
import hashlib
import io
import itertools
import os
import shutil
import signal
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from leaderboard.services.jobs.claims import MAX_ATTEMPTS
from tests.support import factories
from tests.support.compose import ComposedSite
from tests.support.servers import needs_servers
from tests.support.sites import LEASE_SECONDS, SHORT_LEASE, Site, eventually

SCORERS = "--queues scoring"
SETUPS = {"one_machine": Site, "production": ComposedSite}
SETTINGS = {"GOLDBOARD_SCORING_PROCESSES": "2", "GOLDBOARD_JOB_MEMORY_MB": "1500", **SHORT_LEASE}
TEAMS = 20
numbers = itertools.count()


def on(*setups, only=False):
    if os.environ.get("GOLDBOARD_SOAK") and not only:
        setups = SETUPS
    marks = {name: [pytest.mark.xdist_group(f"faults-{name}")] for name in SETUPS}
    marks["production"].append(needs_servers)
    return pytest.mark.parametrize("setup", [pytest.param(name, marks=marks[name]) for name in setups])


@contextmanager
def started(setup, folder, **settings):
    with SETUPS[setup](folder / "data", **SETTINGS, **settings) as site:
        bundle = factories.bundle_folder(folder / "bundle", phase={"max_entries": 3})
        site.unused_tokens = site.load(bundle, teams=[("c", f"Team {n}") for n in range(TEAMS)])
        yield site.start()


@pytest.fixture(scope="module")
def one_machine(tmp_path_factory):
    with started("one_machine", tmp_path_factory.mktemp("faults")) as site:
        yield site


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    with started("production", tmp_path_factory.mktemp("faults")) as site:
        yield site


@pytest.fixture
def team(request, setup):
    return Team(request.getfixturevalue(setup))


def fresh_entry():
    return factories.prediction(seed=next(numbers))


class Team:
    def __init__(self, site):
        self.site = site
        self.token = site.unused_tokens.pop()

    def post(self, data=None):
        return self.site.upload("c", "main", self.token, data or fresh_entry())

    def upload(self, data=None):
        response = self.post(data)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def left(self):
        return self.site.get("challenges/c/tracks/main/quota", self.token)["total_left"]

    def look_up(self, entry, column):
        sql = f"""SELECT {column} FROM leaderboard_entry entry JOIN leaderboard_job job
            ON job.kind = 'score' AND job.key = CAST(entry.id AS TEXT) WHERE entry.public_id = '{entry}'"""
        return self.execute(sql)

    def execute(self, sql):
        with self.site.connect() as database:
            [(value,)] = database.execute(sql).fetchall()
            database.commit()
        return value

    def is_scored_once(self, entry):
        assert self.site.outcome(entry, self.token)["status"] == "scored"
        return self.look_up(entry, "(SELECT count(*) FROM leaderboard_result WHERE entry_id = entry.id)") == 1


class Held:
    """An entry whose stored file is a pipe, so that a worker hangs in the middle of its job."""

    def __init__(self, team):
        self.data = fresh_entry()
        self.path = stored_path(team.site, self.data)
        with team.site.paused(SCORERS):
            self.id = team.upload(self.data)
            self.path.unlink()
            os.mkfifo(self.path)
            # A team has one worker at a time, and its other entries must not wait for this one.
            job = team.look_up(self.id, "job.id")
            team.execute(f"UPDATE leaderboard_job SET team_id = NULL WHERE id = {job} RETURNING id")
        eventually(lambda: team.look_up(self.id, "entry.status") == "scoring")

    def repair(self):
        """For later attempts. The first still hangs."""
        self.pipe = self.path.rename(self.path.parents[2] / f"{self.id}.pipe")
        self.path.write_bytes(self.data)

    def let_go(self):
        with self.path.open("wb") as pipe:
            self.repair()
            pipe.write(self.data)


def stored_path(site, data):
    digest = hashlib.sha256(data).hexdigest()
    (site.data / "files" / digest[:2]).mkdir(exist_ok=True)
    return site.data / "files" / digest[:2] / digest


@on("production")
def test_the_job_of_a_killed_worker_runs_again(team):
    held = Held(team)
    held.repair()
    for pid in team.site.pids(SCORERS):
        os.kill(pid, signal.SIGKILL)
    assert team.is_scored_once(held.id)
    assert team.look_up(held.id, "job.attempt") == 2
    assert team.left() == 2


@on("one_machine")
def test_running_and_waiting_jobs_survive_a_power_cut(team):
    held = [Held(team), Held(team)]
    waiting = team.upload()
    assert team.look_up(waiting, "entry.status") == "queued"
    team.site.kill()
    for each in held:
        each.repair()
    team.site.start()
    assert all(team.is_scored_once(entry) for entry in [waiting, *(each.id for each in held)])


@on("one_machine", only=True)
def test_a_killed_process_leaves_no_orphan_with_the_port_or_a_queue(team):
    site = team.site
    before = set(site.pids("gunicorn"))
    os.kill(*site.pids("gunicorn: master"), signal.SIGKILL)
    eventually(lambda: not before & set(site.pids("gunicorn")) and site.healthy())
    assert team.is_scored_once(team.upload())

    site.process.kill()
    eventually(lambda: site.pids("") == site.pids("<defunct>"))
    socket.create_server(("127.0.0.1", site.port)).close()
    site.kill()
    site.start()
    assert team.is_scored_once(team.upload())


@on("production", only=True)
def test_uploads_and_logins_go_on_while_redis_is_down(team):
    site = team.site
    site.redis.stop()
    try:
        entry = team.upload()
        assert site.sign_up("someone@example.org").status_code == 302
        assert site.log_in("someone@example.org").status_code == 302
        assert site.http.get("/challenges/c/main/").status_code == 200
        eventually(lambda: site.http.get("/readyz").json()["broker"] is False)
    finally:
        site.redis.start()
    assert team.is_scored_once(entry)
    eventually(lambda: site.http.get("/readyz").is_success)


@on("production", only=True)
def test_uploads_go_on_while_redis_hangs(team):
    team.site.redis.process.send_signal(signal.SIGSTOP)
    try:
        entries = [team.upload() for _ in range(3)]
    finally:
        team.site.redis.process.send_signal(signal.SIGCONT)
    assert all(map(team.is_scored_once, entries))


@on("production")
def test_a_job_whose_message_was_lost_is_found(team):
    site, held = team.site, [Held(team), Held(team)]
    entry = team.upload()
    if isinstance(site, ComposedSite):
        eventually(lambda: site.redis.client.llen("scoring"))
        site.redis.client.flushall()
    else:
        for message in eventually(lambda: list(site.data.glob("broker/*.scoring.msg"))):
            message.unlink()
    for pid in site.pids(SCORERS):  # Or they would find it by themselves, after their own jobs.
        os.kill(pid, signal.SIGKILL)
    for each in held:
        each.repair()
    assert team.is_scored_once(entry)
    assert all(team.is_scored_once(each.id) for each in held)


@on("one_machine")
def test_a_message_that_is_delivered_twice_scores_once(team):
    site = team.site
    with site.paused(SCORERS):
        entry = team.upload()
        if isinstance(site, ComposedSite):
            site.redis.client.lpush(
                "scoring", *eventually(lambda: site.redis.client.lrange("scoring", 0, -1))
            )
        else:
            for message in eventually(lambda: list(site.data.glob("broker/*.scoring.msg"))):
                shutil.copy(message, message.with_name(f"again{message.name}"))
    assert team.is_scored_once(entry)
    assert team.look_up(entry, "job.attempt") == 1


@on("production", only=True)
def test_a_restart_of_the_database_costs_no_attempt(team):
    site, cut_off, slow = team.site, Held(team), Held(team)
    site.postgres.stop()
    try:
        cut_off.let_go()
        assert team.post().status_code == site.http.get("/challenges/c/main/").status_code == 503
        eventually(lambda: site.http.get("/readyz").json()["database"] is False)
        time.sleep(LEASE_SECONDS)
    finally:
        site.postgres.start()
    assert team.is_scored_once(cut_off.id)
    site.redis.client.flushall()  # Only signs of life from now on count.
    eventually(lambda: site.passes_health_check("beat"))
    slow.let_go()
    assert team.is_scored_once(slow.id)
    assert [team.look_up(each.id, "job.attempt") for each in (cut_off, slow)] == [1, 1]
    assert team.left() == 1


@on("one_machine")
def test_a_job_that_always_exhausts_its_time_or_memory_fails_and_is_refunded(setup, tmp_path):
    with started(setup, tmp_path, GOLDBOARD_JOB_SECONDS="2") as site:
        team = Team(site)
        with site.paused(SCORERS):
            huge = team.upload()
            # Under a name that is no hash, so that the file is read and not just found damaged.
            file = team.look_up(huge, "entry.file_id")
            team.execute(f"UPDATE leaderboard_storedfile SET sha256 = 'huge' WHERE id = {file} RETURNING id")
            (site.data / "files/hu").mkdir()
            with (site.data / "files/hu/huge").open("wb") as sparse:
                sparse.truncate(2**32)
            # Within the pause, since a worker that has failed starts again, and could then not be held.
            slow = Held(team).id
        for entry, cause in {huge: "MemoryError", slow: "more than 2 seconds"}.items():
            outcome = site.outcome(entry, team.token)
            assert outcome["status"] == "failed"
            assert "costs no quota" in outcome["errors"][0]
            assert team.look_up(entry, "job.attempt") == MAX_ATTEMPTS
            assert cause in team.look_up(entry, "job.error")
        assert team.left() == 3
        assert team.is_scored_once(team.upload())


@on("one_machine")
def test_storage_that_refuses_a_write_loses_nothing(team):
    files = team.site.data / "files"
    with team.site.paused(SCORERS):
        accepted = team.upload()
        away = files.rename(files.with_name("away"))
        files.touch()
    try:
        refused = team.post()
        eventually(lambda: team.look_up(accepted, "job.error"))
    finally:
        files.unlink()
        away.rename(files)
    assert refused.status_code == 503
    assert "No entry was made" in refused.json()["detail"]
    assert team.is_scored_once(accepted)
    assert team.left() == 2


@on("one_machine", "production")
def test_twenty_parallel_uploads_against_a_quota_of_three_leave_three(team):
    with ThreadPoolExecutor(20) as threads:
        responses = list(threads.map(team.post, [fresh_entry() for _ in range(20)]))
    assert sorted(response.status_code for response in responses) == [202] * 3 + [429] * 17
    entries = team.site.get("challenges/c/tracks/main/entries", team.token)["entries"]
    assert len(entries) == 3
    assert all(team.is_scored_once(entry["id"]) for entry in entries)


@on("one_machine")
def test_bombs_are_refused_within_the_memory_cap(team):
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("entry.txt", bytes(2**29))
    gzipped = gzip.compress(b"a" * 2**24) * 200
    for bomb in (zipped.getvalue(), gzipped, b"[" * 10**6, b'{"a":' * 10**6, b"a" * 50 * 2**20):
        entry = team.upload(bomb)
        assert team.site.outcome(entry, team.token)["status"] == "invalid"
        assert team.look_up(entry, "job.attempt") == 1
    assert team.left() == 3
