"""Quota, deadlines and secrecy of live runs."""

import csv
import io
import zipfile
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from leaderboard.models import Challenge, Entry, Grant, Release, Run, Team
from leaderboard.services.bundles import export, load, source
from leaderboard.services.challenges import gold_upload
from leaderboard.services.operations import sweep
from leaderboard.services.results import publishing, rescoring
from tests.support import factories, live_runs, trackers

PAGE = "/challenges/c/main/runs/"


def close(challenge, run):
    """As if time had passed."""
    past = timezone.now() - timedelta(seconds=1)
    challenge.phases.update(closes=past)
    Run.objects.filter(pk=run.pk).update(closes=past)


@pytest.mark.parametrize("fate", ["failed", "invalid", "withdrawn", "unanswered"])
def test_a_run_that_has_seen_inputs_is_never_refunded(fate):
    team = factories.player(live_runs.challenge(scores="hidden"))
    run = live_runs.start(team)
    live_runs.play(team, run, 0 if fate == "unanswered" else 2)
    withdraw = f"/api/v1/entries/{run.entry.public_id}/withdraw"
    live_runs.post(team, withdraw, 409)
    assert live_runs.act(team, run, "end")["status"] == "finished"
    assert live_runs.outcome(team, run)["status"] == ("invalid" if fate == "unanswered" else "scored")
    if fate == "withdrawn":
        live_runs.post(team, withdraw)
    elif fate != "unanswered":
        Entry.objects.update(status=fate)
    live_runs.post(team, live_runs.RUNS, 429)
    assert "no quota" not in team.web.get(run.entry.get_absolute_url()).text


def test_cancelled_runs_and_tests_cost_no_quota_but_have_a_rate_limit(settings):
    settings.LIVE_TESTS_PER_HOUR = 2
    team = factories.player(live_runs.challenge())
    live_runs.act(team, live_runs.start(team), "end")
    live_runs.play(team, live_runs.start(team, test=True))
    assert (live_runs.left(team), Entry.objects.count()) == (1, 0)
    live_runs.post(team, live_runs.RUNS, 429, test=True)


def test_a_later_run_is_marked_everywhere_and_stays_so_through_an_export():
    challenge = live_runs.challenge(max_entries=2)
    team = factories.player(challenge)
    runs = []
    for _ in range(2):
        runs.append(live_runs.start(team))
        live_runs.play(team, runs[-1])
    assert [live_runs.outcome(team, run)["seen_inputs"] for run in runs] == [False, True]
    visitor = Client()
    assert ["seen the test inputs" in visitor.get(r.entry.get_absolute_url()).text for r in runs] == [
        False,
        True,
    ]
    assert visitor.get("/challenges/c/main/?entries=all").text.count("Had seen the inputs") == 1
    table = visitor.get("/challenges/c/main/board.csv?entries=all").text.splitlines()
    assert [row["seen_inputs"] for row in csv.DictReader(table)] == ["False", "True"]
    assert "entry2 (seen)" in visitor.get("/challenges/c/main/board.tex?entries=all").text

    archive = io.BytesIO()
    export.write(challenge, archive)
    Challenge.objects.update(slug="earlier")
    with zipfile.ZipFile(archive) as members:
        copy = load.load(source.in_memory({name: members.read(name) for name in members.namelist()}))
    factories.work()
    assert [row["seen_inputs"] for row in factories.rows(visitor, copy, entries="all")] == [False, True]


def test_at_the_deadline_the_answers_so_far_are_scored_and_no_more_are_taken():
    challenge = live_runs.challenge(closes=factories.FUTURE)
    team = factories.player(challenge)
    run = live_runs.start(team)
    live_runs.play(team, run, 3)
    close(challenge, run)
    assert "closed" in live_runs.act(team, run, "answers", 409, turn="1:3", answer={})["detail"]
    outcome = live_runs.outcome(team, run)
    assert outcome["status"] == "scored"
    assert "covers 3 of 12 items" in outcome["warnings"][0]


def test_an_extension_keeps_a_run_going():
    challenge = live_runs.challenge(closes=factories.FUTURE)
    extended, other = (factories.player(challenge, name) for name in ("Alpha", "Beta"))
    runs = [live_runs.start(team) for team in (extended, other)]
    for team, run in zip((extended, other), runs, strict=True):
        live_runs.play(team, run, 3)
        close(challenge, run)
    Grant.objects.create(team=extended.team, phase=challenge.phases.get(), closes=factories.FUTURE)
    sweep.sweep()
    assert [len(live_runs.play(team, run)) for team, run in zip((extended, other), runs, strict=True)] == [
        9,
        0,
    ]


def test_publishing_ends_paused_and_unstarted_runs():
    challenge = live_runs.challenge()
    begun, idle = (factories.player(challenge, name) for name in ("Alpha", "Beta"))
    paused, unstarted = live_runs.start(begun), live_runs.start(idle)
    live_runs.play(begun, paused, 3)
    Run.objects.filter(pk=paused.pk).update(status="paused")
    publishing.publish(challenge.phases.get(), None)
    sweep.sweep()
    assert (live_runs.work(paused).status, live_runs.work(unstarted).status) == ("finished", "cancelled")
    assert challenge.phases.get().published
    assert [row["team"] for row in factories.rows(Client(), challenge)] == ["Alpha"]


def test_disqualification_pauses_a_run_until_it_is_lifted():
    team = factories.player(live_runs.challenge())
    run = live_runs.start(team)
    live_runs.play(team, run, 3)
    Team.objects.update(status="disqualified")
    assert "disqualified" in live_runs.act(team, run, "answers", 409, turn="1:3", answer={})["detail"]
    assert live_runs.act(team, run, "turn")["request"] is None
    live_runs.act(team, run, "resume", 403)
    Team.objects.update(status="approved")
    live_runs.act(team, run, "resume")
    live_runs.play(team, run)
    assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)


def test_a_run_keeps_its_turns_through_a_correction_and_is_scored_against_the_new_gold():
    challenge = live_runs.challenge()
    begun, later = (factories.player(challenge, name) for name in ("Alpha", "Beta"))
    run, unstarted = live_runs.start(begun), live_runs.start(later)
    live_runs.play(begun, run, 3)
    board = factories.board(challenge)
    corrected = live_runs.gold(
        {1: live_runs.CORPUS[1][1:], 2: live_runs.CORPUS[2], 3: live_runs.CORPUS[2][:2]}
    )
    rescoring.switch(gold_upload.add(board.track, board.phase, corrected, None), None)
    assert (len(live_runs.play(begun, run)), len(live_runs.play(later, unstarted))) == (9, 13)
    assert any("covers 11 of 13 items" in warning for warning in live_runs.outcome(begun, run)["warnings"])


def test_a_run_and_its_answers_are_for_its_team_and_the_organizers():
    challenge = live_runs.challenge("slu")
    team, rival = (factories.player(challenge, name) for name in ("Alpha", "Beta"))
    run = live_runs.start(team)
    live_runs.play(team, run)
    live_runs.work(run)
    page, api, entry = run.get_absolute_url(), f"/api/v1/runs/{run.public_id}", run.entry.get_absolute_url()
    organizer, elsewhere = (
        factories.organizer(challenge),
        factories.organizer(factories.challenge(slug="d"), "o@example.org"),
    )
    for path in (page, f"{page}latency/"):
        people = (
            team.web,
            factories.logged_in(organizer),
            rival.web,
            factories.logged_in(elsewhere),
            Client(),
        )
        assert [person.get(path).status_code for person in people] == [200, 200, 404, 404, 404]
    assert [each.api.get(api).status_code for each in (team, rival)] == [200, 404]
    live_runs.act(rival, run, "turn", 404)
    assert [page in each.web.get(entry).text for each in (team, rival)] == [True, False]
    assert page not in rival.web.get(PAGE).text

    publishing.publish(challenge.phases.get(), None)
    for labels, status in ((Release.NOBODY, 404), (Release.TEAMS, 200)):
        publishing.release(run.board.test_set, None, labels=labels, entries=Release.PUBLIC)
        assert rival.web.get(f"{entry}file/").status_code == status


def test_the_upload_page_leads_to_runs_where_a_refused_address_is_explained(settings):
    settings.LIVE_NETWORKS = []
    team = factories.player(live_runs.challenge())
    assert team.web.get("/challenges/c/main/upload/").url == f"{PAGE}?phase=test"
    assert "Start a run" in team.web.get("/challenges/c/main/").text
    assert team.post().status_code == 403
    with trackers.http() as url:
        for button in ({"test": ""}, {}):
            assert "not a public address" in team.web.post(PAGE, {"url": url, **button}).text
    assert not Run.objects.exists()


def test_only_approved_teams_start_runs_and_only_on_live_tracks():
    live_runs.post(factories.player(live_runs.challenge(), status="pending"), live_runs.RUNS, 403, test=True)
    live_runs.post(factories.player(factories.challenge(slug="d")), live_runs.RUNS.replace("/c/", "/d/"), 403)
