"""Claims, leases and attempts."""

import subprocess
import sys
import threading

import pytest
from django.db import connection
from django.db.backends.signals import connection_created
from django.utils import timezone

from leaderboard import celery
from leaderboard.models import Entry, Job, Result, StoredFile
from leaderboard.services.access import quotas
from leaderboard.services.jobs import claims, queue, resource_limits, worker
from leaderboard.services.jobs.kinds import Queue, ScoreEntry, SendMail
from leaderboard.services.operations import sweep
from tests.support import factories
from tests.support.sites import eventually


@pytest.fixture
def player():
    made = factories.player(factories.challenge(phase={"max_entries": 1}))
    factories.work()
    return made


@pytest.fixture
def entry(player):
    return Entry.objects.get(public_id=player.post().json()["id"])


@pytest.fixture
def woken(monkeypatch):
    sent = []
    monkeypatch.setattr(celery, "wake_worker", sent.append)
    return sent


def job_of(entry):
    return queue.latest(ScoreEntry, entry.pk)


def claim():
    Job.objects.update(due=factories.PAST)
    return claims.claim_next(Queue.SCORING)


def lapse():
    Job.objects.update(lease=factories.PAST)
    worker.recover()


def mail(text=""):
    return SendMail("a@example.org", "Subject", text)


def reading_does(monkeypatch, action):
    monkeypatch.setattr(StoredFile, "read", lambda stored: action())


def test_a_job_is_claimed_once_and_the_oldest_first(player, entry):
    later = factories.player(player.team.challenge, "Beta").post().json()["id"]
    assert claim().job == job_of(entry)
    assert claim().job == job_of(Entry.objects.get(public_id=later))
    assert claim() is None


def test_a_job_waits_until_it_is_due():
    queue.enqueue(mail(), "later", None, due=factories.FUTURE)
    assert claims.claim_next(Queue.MAIL) is None


def test_a_team_sees_its_place_in_the_queue(player, entry):
    other = factories.player(player.team.challenge, "Beta")
    path = f"/api/v1/entries/{other.post().json()['id']}"
    assert other.api.get(path).json()["place_in_queue"] == 2
    claim()
    assert other.api.get(path).json()["place_in_queue"] == 1


def test_a_lost_job_is_requeued_and_a_worker_is_woken(entry, woken):
    claim()
    sweep.sweep()
    assert job_of(entry).state == "running"
    assert "scoring" not in woken
    lapse()
    assert job_of(entry).state == "waiting"
    assert "scoring" in woken


def test_a_waiting_job_never_fails_by_age(entry):
    Job.objects.update(created=factories.PAST, due=factories.PAST, lease=factories.PAST)
    sweep.sweep()
    assert (job_of(entry).state, job_of(entry).attempt) == ("waiting", 0)


def test_a_stale_worker_writes_nothing(entry):
    stale = claim()
    lapse()
    current = claim()
    worker.run(stale)
    stale.fail("Too late", message="Too late")
    stale.release()
    assert not Result.objects.exists()
    assert (job_of(entry).state, job_of(entry).attempt) == ("running", 2)
    worker.run(current)
    assert entry.results.count() == 1


@pytest.mark.parametrize("attempt", [1, claims.MAX_ATTEMPTS])
def test_a_worker_that_renews_its_lease_during_the_sweep_keeps_its_job(entry, attempt):
    Job.objects.update(attempt=attempt - 1)
    held = claim()
    Job.objects.update(lease=factories.PAST)
    renewed = []

    def renew_before_the_first_write(execute, sql, *rest):
        if sql.startswith("UPDATE") and not renewed:
            renewed.append(True)
            held.row.update(lease=factories.FUTURE)
        return execute(sql, *rest)

    with connection.execute_wrapper(renew_before_the_first_write):
        worker.recover()
    assert renewed
    assert held.row.exists()


def test_a_run_that_always_crashes_uses_no_quota(player, entry):
    for _ in range(claims.MAX_ATTEMPTS):
        assert quotas.get_quota(player.team, entry.board).total_left == 0
        assert claim()
        lapse()
    entry.refresh_from_db()
    assert (claim(), entry.status, job_of(entry).state) == (None, "failed", "failed")
    assert player.submit().status == "scored"


def test_a_running_job_has_a_time_out(entry, monkeypatch, settings):
    settings.JOB_SECONDS = 0.2
    reading_does(monkeypatch, threading.Event().wait)
    assert worker.work(Queue.SCORING) is False
    assert job_of(entry).state == "waiting"
    assert "more than 0.2 seconds" in job_of(entry).error


def test_the_time_limit_ends_native_code_too():
    code = """
import itertools
from leaderboard.services.jobs import resource_limits
resource_limits.GRACE_SECONDS = 0.1
with resource_limits.time_limit(0.1):
    sum(itertools.repeat(0))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_job_in_a_thread_loses_its_claim_at_the_time_limit(entry, monkeypatch, settings):
    settings.JOB_SECONDS = 0
    monkeypatch.setattr(resource_limits, "GRACE_SECONDS", 0)
    monkeypatch.setattr(claims, "RENEW_SECONDS", 0.01)
    held = claim()
    with held.renewed(), pytest.raises(claims.Stale):
        eventually(lambda: held.progress(0.5))


def renew_once(held, monkeypatch):
    """The renewing thread is over when this returns, as an in-memory database has no room for two at once."""
    monkeypatch.setattr(claims, "RENEW_SECONDS", 0.01)
    before, connected = set(threading.enumerate()), threading.Event()

    def notice(**_):
        connected.set()

    connection_created.connect(notice)
    with held.renewed():
        [thread] = set(threading.enumerate()) - before
        assert connected.wait(60)
    thread.join()


@pytest.mark.django_db(transaction=True)
def test_a_running_job_renews_its_lease_and_notices_when_it_is_cancelled(monkeypatch):
    job = queue.enqueue(mail(), "slow", None)
    held = claims.claim_next(Queue.MAIL)
    Job.objects.update(lease=factories.PAST)
    held.progress(0.5)
    renew_once(held, monkeypatch)
    assert Job.objects.filter(lease__gt=timezone.now(), progress=0.5).exists()
    queue.cancel(job)
    renew_once(held, monkeypatch)
    with pytest.raises(claims.Stale):
        held.progress(0.6)


def test_a_process_that_ran_out_of_memory_takes_no_other_job(entry, monkeypatch):
    reading_does(monkeypatch, lambda: bytes(2**60))
    assert worker.work(Queue.SCORING) is False
    assert job_of(entry).attempt == 1


def test_any_error_text_is_kept_for_organizers(entry, monkeypatch):
    def crash():
        raise ValueError("null \0 and half a pair \ud800")

    monkeypatch.setattr(worker.log, "disabled", True)  # xdist cannot pass on a log with that text.
    reading_does(monkeypatch, crash)
    assert worker.run(claim()) is True
    assert "ValueError: null  and half a pair ?" in job_of(entry).error


def test_a_released_job_gets_its_attempt_back(entry):
    claim().release()
    assert (job_of(entry).state, job_of(entry).attempt) == ("waiting", 0)


def test_one_job_waits_per_key_with_the_latest_arguments():
    first = queue.enqueue(mail("old"), "key", None)
    assert queue.enqueue(mail("new"), "key", None) == first
    held = claims.claim_next(Queue.MAIL)
    assert held.job.arguments == mail("new").arguments
    second = queue.enqueue(mail("newer"), "key", None)
    held.fail("It crashed")
    assert list(Job.objects.filter(state="waiting")) == [second]


def test_a_job_that_cannot_be_given_up_does_not_stop_the_sweep(entry, woken):
    Job.objects.create(
        kind="score", key="x", queue="scoring", state="running", attempt=9, lease=factories.PAST
    )
    worker.recover()
    assert "scoring" in woken


def test_many_jobs_are_queued_at_once_and_none_twice(django_assert_max_num_queries):
    challenge = factories.challenge()
    queue.enqueue(mail("old"), "7", challenge)
    with django_assert_max_num_queries(20):
        queue.enqueue_all({str(key): mail("new") for key in range(200)}, challenge)
    assert [job.arguments for job in challenge.jobs.filter(kind="mail")] == [mail("new").arguments] * 200
