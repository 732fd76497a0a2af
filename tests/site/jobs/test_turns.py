"""Who goes next at the workers."""

import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leaderboard.models import Job
from leaderboard.services.gold import loading
from leaderboard.services.jobs import claims, queue, worker
from leaderboard.services.jobs.kinds import CheckFile, Queue, ScoreEntry
from leaderboard.services.teams import membership
from tests.support import factories


@pytest.fixture
def teams():
    challenge = factories.challenge()
    Job.objects.all().delete()
    return {name: membership.add(challenge, name) for name in "ABC"}


def send(teams, *keys):
    """The key "A1" is an entry of team A, and "a1" a check."""
    for key in keys:
        team = teams[key[0].upper()]
        spec = ScoreEntry(0) if key[0].isupper() else CheckFile(0, "checks/file", "file")
        queue.enqueue(spec, key, team.challenge, team_id=team.pk)


def run_all():
    keys = []
    while claim := claims.claim_next(Queue.SCORING):
        claim.finish()
        keys.append(claim.job.key)
    return keys


def test_teams_take_turns_and_entries_go_before_checks(teams):
    send(teams, "a1", "a2", "c1", "A1", "A2", "A3", "B1", "B2", "C1")
    assert run_all() == ["A1", "B1", "C1", "A2", "B2", "A3", "a1", "c1", "a2"]


def test_a_latecomer_joins_the_current_round(teams):
    send(teams, "A1", "A2", "A3", "A4")
    for _ in range(2):
        claims.claim_next(Queue.SCORING).finish()
    send(teams, "B1", "B2")
    assert run_all() == ["A3", "B1", "A4", "B2"]


def test_a_team_holds_one_worker_at_a_time(teams):
    send(teams, "A1", "A2", "a1")
    held = claims.claim_next(Queue.SCORING)
    assert claims.claim_next(Queue.SCORING) is None
    send(teams, "B1")
    assert run_all() == ["B1"]
    held.finish()
    assert run_all() == ["A2", "a1"]


def test_a_failed_attempt_goes_behind_the_others(teams):
    send(teams, "A1", "B1")
    claims.claim_next(Queue.SCORING).fail("It crashed")
    assert run_all() == ["B1", "A1"]


def test_an_import_of_many_entries_takes_one_turn_in_each_round(teams):
    queue.enqueue_all({f"import{n}": ScoreEntry(n) for n in range(5)}, teams["A"].challenge)
    send(teams, "B1")
    assert run_all()[:3] == ["import0", "B1", "import1"]


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.text("ABCabc", max_size=8))
def test_the_places_that_teams_see_are_the_order_in_which_jobs_run(teams, senders):
    send(teams, *(f"{name}{number}" for number, name in enumerate(senders)))
    places = {job.key: queue.place(job) for job in Job.objects.filter(state="waiting")}
    assert places == {key: place for place, key in enumerate(run_all(), 1)}


@pytest.mark.parametrize("killed", [False, True])
def test_a_check_that_runs_out_of_time_is_not_tried_again(killed, monkeypatch, settings):
    factories.player(factories.challenge()).post(path="checks")
    if killed:
        claims.claim_next(Queue.SCORING)
        Job.objects.update(lease=factories.PAST)
        worker.recover()
    else:
        settings.JOB_SECONDS = 0.05
        monkeypatch.setattr(loading, "open_gold", lambda gold: threading.Event().wait())
        worker.work(Queue.SCORING)
    assert Job.objects.values_list("state", "attempt").get(kind="check") == ("failed", 1)


def test_a_worker_with_nothing_to_do_only_reads(django_assert_num_queries):
    with django_assert_num_queries(1) as made:
        assert claims.claim_next(Queue.SCORING) is None
    assert made[0]["sql"].startswith("SELECT 1")
