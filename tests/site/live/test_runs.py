"""Quota, deadlines and secrecy of live runs."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from leaderboard.models import Challenge, Entry, Grant, Release, Run, Team
from leaderboard.services import golds, publishing, upkeep, versions
from leaderboard.services.bundles import export, load, source
from tests import trackers, world
from tests.site.live import stage

PAGE = "/challenges/c/main/runs/"


def close(challenge, run):
    """As if time had passed."""
    past = timezone.now() - timedelta(seconds=1)
    challenge.phases.update(closes=past)
    Run.objects.filter(pk=run.pk).update(closes=past)


@pytest.mark.parametrize("fate", ["failed", "invalid", "withdrawn", "unanswered"])
def test_a_run_that_has_seen_inputs_is_never_refunded(fate):
    team = world.player(stage.challenge(scores="hidden"))
    run = stage.start(team)
    stage.play(team, run, 0 if fate == "unanswered" else 2)
    withdraw = f"/api/v1/entries/{run.entry.public_id}/withdraw"
    stage.post(team, withdraw, 409)
    assert stage.act(team, run, "end")["status"] == "finished"
    assert stage.outcome(team, run)["status"] == ("invalid" if fate == "unanswered" else "scored")
    if fate == "withdrawn":
        stage.post(team, withdraw)
    elif fate != "unanswered":
        Entry.objects.update(status=fate)
    stage.post(team, stage.RUNS, 429)
    assert "no quota" not in team.web.get(run.entry.get_absolute_url()).text


def test_cancelled_runs_and_tests_cost_no_quota_but_have_a_rate_limit(settings):
    settings.LIVE_TESTS_PER_HOUR = 2
    team = world.player(stage.challenge())
    stage.act(team, stage.start(team), "end")
    stage.play(team, stage.start(team, test=True))
    assert (stage.left(team), Entry.objects.count()) == (1, 0)
    stage.post(team, stage.RUNS, 429, test=True)


def test_a_later_run_is_marked_everywhere_and_stays_so_through_an_export():
    challenge = stage.challenge(max_entries=2)
    team = world.player(challenge)
    runs = []
    for _ in range(2):
        runs.append(stage.start(team))
        stage.play(team, runs[-1])
    assert [stage.outcome(team, run)["seen_inputs"] for run in runs] == [False, True]
    visitor = Client()
    assert ["seen the test inputs" in visitor.get(r.entry.get_absolute_url()).text for r in runs] == [
        False,
        True,
    ]
    assert visitor.get("/challenges/c/main/?entries=all").text.count("Had seen the inputs") == 1
    table = visitor.get("/challenges/c/main/board.csv?entries=all").text.splitlines()
    assert [line.rpartition(",")[2] for line in table] == ["seen_inputs", "False", "True"]
    assert "entry2 (seen)" in visitor.get("/challenges/c/main/board.tex?entries=all").text

    archive = io.BytesIO()
    export.write(challenge, archive)
    Challenge.objects.update(slug="earlier")
    with zipfile.ZipFile(archive) as members:
        copy = load.load(source.in_memory({name: members.read(name) for name in members.namelist()}))
    world.work()
    assert [row["seen_inputs"] for row in world.rows(visitor, copy, entries="all")] == [False, True]


def test_at_the_deadline_the_answers_so_far_are_scored_and_no_more_are_taken():
    challenge = stage.challenge(closes=world.FUTURE)
    team = world.player(challenge)
    run = stage.start(team)
    stage.play(team, run, 3)
    close(challenge, run)
    assert "closed" in stage.act(team, run, "answers", 409, turn="1:3", answer={})["detail"]
    outcome = stage.outcome(team, run)
    assert outcome["status"] == "scored"
    assert "covers 3 of 12 items" in outcome["warnings"][0]


def test_an_extension_keeps_a_run_going():
    challenge = stage.challenge(closes=world.FUTURE)
    extended, other = (world.player(challenge, name) for name in ("Alpha", "Beta"))
    runs = [stage.start(team) for team in (extended, other)]
    for team, run in zip((extended, other), runs, strict=True):
        stage.play(team, run, 3)
        close(challenge, run)
    Grant.objects.create(team=extended.team, phase=challenge.phases.get(), closes=world.FUTURE)
    upkeep.sweep()
    assert [len(stage.play(team, run)) for team, run in zip((extended, other), runs, strict=True)] == [9, 0]


def test_publishing_ends_paused_and_unstarted_runs():
    challenge = stage.challenge()
    begun, idle = (world.player(challenge, name) for name in ("Alpha", "Beta"))
    paused, unstarted = stage.start(begun), stage.start(idle)
    stage.play(begun, paused, 3)
    Run.objects.filter(pk=paused.pk).update(status="paused")
    publishing.publish(challenge.phases.get(), None)
    upkeep.sweep()
    assert (stage.work(paused).status, stage.work(unstarted).status) == ("finished", "cancelled")
    assert challenge.phases.get().published
    assert [row["team"] for row in world.rows(Client(), challenge)] == ["Alpha"]


def test_disqualification_pauses_a_run_until_it_is_lifted():
    team = world.player(stage.challenge())
    run = stage.start(team)
    stage.play(team, run, 3)
    Team.objects.update(status="disqualified")
    assert "disqualified" in stage.act(team, run, "answers", 409, turn="1:3", answer={})["detail"]
    assert stage.act(team, run, "turn")["request"] is None
    stage.act(team, run, "resume", 403)
    Team.objects.update(status="approved")
    stage.act(team, run, "resume")
    stage.play(team, run)
    assert stage.outcome(team, run)["metrics"] == stage.expected(run)


def test_a_run_keeps_its_turns_through_a_correction_and_is_scored_against_the_new_gold():
    challenge = stage.challenge()
    begun, later = (world.player(challenge, name) for name in ("Alpha", "Beta"))
    run, unstarted = stage.start(begun), stage.start(later)
    stage.play(begun, run, 3)
    board = world.board(challenge)
    corrected = stage.gold({1: stage.CORPUS[1][1:], 2: stage.CORPUS[2], 3: stage.CORPUS[2][:2]})
    versions.switch(golds.add(board.track, board.phase, corrected, None), None)
    assert (len(stage.play(begun, run)), len(stage.play(later, unstarted))) == (9, 13)
    assert any("covers 11 of 13 items" in warning for warning in stage.outcome(begun, run)["warnings"])


def test_a_run_and_its_answers_are_for_its_team_and_the_organizers():
    challenge = stage.challenge("slu")
    team, rival = (world.player(challenge, name) for name in ("Alpha", "Beta"))
    run = stage.start(team)
    stage.play(team, run)
    stage.work(run)
    page, api, entry = run.get_absolute_url(), f"/api/v1/runs/{run.public_id}", run.entry.get_absolute_url()
    organizer, elsewhere = (
        world.organizer(challenge),
        world.organizer(world.challenge(slug="d"), "o@example.org"),
    )
    for path in (page, f"{page}latency/"):
        people = (team.web, world.logged_in(organizer), rival.web, world.logged_in(elsewhere), Client())
        assert [person.get(path).status_code for person in people] == [200, 200, 404, 404, 404]
    assert [each.api.get(api).status_code for each in (team, rival)] == [200, 404]
    stage.act(rival, run, "turn", 404)
    assert [page in each.web.get(entry).text for each in (team, rival)] == [True, False]
    assert page not in rival.web.get(PAGE).text

    publishing.publish(challenge.phases.get(), None)
    for labels, status in ((Release.NOBODY, 404), (Release.TEAMS, 200)):
        publishing.release(run.board.test_set, None, labels=labels, entries=Release.PUBLIC)
        assert rival.web.get(f"{entry}file/").status_code == status


def test_the_upload_page_leads_to_runs_where_a_refused_address_is_explained(settings):
    settings.LIVE_NETWORKS = []
    team = world.player(stage.challenge())
    assert team.web.get("/challenges/c/main/upload/").url == f"{PAGE}?phase=test"
    assert "Start a run" in team.web.get("/challenges/c/main/").text
    assert team.post().status_code == 403
    with trackers.http() as url:
        for button in ({"test": ""}, {}):
            assert "not a public address" in team.web.post(PAGE, {"url": url, **button}).text
    assert not Run.objects.exists()


def test_only_approved_teams_start_runs_and_only_on_live_tracks():
    stage.post(world.player(stage.challenge(), status="pending"), stage.RUNS, 403, test=True)
    stage.post(world.player(world.challenge(slug="d")), stage.RUNS.replace("/c/", "/d/"), 403)
