"""Runs in which the site calls the team."""

import json
import runpy
import socket
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote

import pytest
from django.utils import timezone

from leaderboard.models import Job, RunAnswer
from leaderboard.services.jobs import claims, worker
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.live import push
from scoring.tasks.base import Options
from scoring.tasks.ees import Ees
from tests.support import factories, live_runs, outputs, trackers

MODES = pytest.mark.parametrize("mode", trackers.SERVERS)
EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "team_server.py"


@MODES
@pytest.mark.parametrize("task", ["dst-segments", "slu", "sap", "slg", "ees"])
def test_a_test_uses_invented_turns_and_then_a_run_is_scored(mode, task):
    team, seen = factories.player(live_runs.challenge(task)), []
    with trackers.SERVERS[mode](seen.append) as url:
        test = live_runs.work(live_runs.start(team, url=url, test=True))
        assert (test.status, test.answered, live_runs.left(team)) == ("finished", 4, 1), live_runs.log(test)
        assert not any(turn.transcript in json.dumps(seen) for turn in live_runs.CORPUS[1])
        run = live_runs.start(team, url=url)
        assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)
    tried, asked = (
        (2, live_runs.TURNS // 2)
        if mode == "websocket" and task in trackers.OWN_TURNS_ONLY
        else (4, live_runs.TURNS)
    )
    assert (len(seen), run.answers.filter(seconds__gt=0).count()) == (tried + asked, live_runs.TURNS)
    assert [set(each.get("inputs", each)) for each in seen[:2]] == [
        set(e.get("inputs", e)) for e in seen[tried : tried + 2]
    ]


@pytest.mark.parametrize(
    ("task", "index", "shown"),
    [
        ("slu", 0, {"transcript"}),
        ("sap", 0, {"transcript", "speech_act", "current_semantic_tagged", "next_semantic_tagged"}),
        ("slg", 1, {"speech_act", "current_semantic_tagged"}),
        ("ees", 0, {"transcript"}),
    ],
)
def test_dstc4_requests_have_null_for_what_the_task_withholds(task, index, shown):
    seen = []
    with trackers.websocket(seen.append) as url:
        live_runs.work(live_runs.start(factories.player(live_runs.challenge(task)), url=url))
    first, tourist = seen[0], live_runs.CORPUS[1][0]
    assert first["transcript"] == (None if task == "slg" else tourist.transcript)
    fields = ["transcript", "speech_act", "current_semantic_tagged", "next_semantic_tagged"]
    assert {field for field in fields if first.pop(field) is not None} == shown
    assert first == {
        "dataset": "c_test",
        "session_id": 1,
        "utter_index": index,
        "task_type": task.upper(),
        "role_task": "TOURIST" if task in trackers.REPLIES else "GUIDE",
        "role_type": ["TOURIST", "GUIDE"][index],
    }
    assert len(seen) == (live_runs.TURNS if task == "slu" else live_runs.TURNS // 2)


def test_a_request_about_one_utterance_joins_those_that_it_answers():
    task = Ees(Options(role="guide"))

    def asked(*history):
        turns = [
            {"inputs": {"speaker": "Tourist" if text else "Guide", "transcript": text}} for text in history
        ]
        request = {"task": "ees", "role": "guide", "session": "1", "scored": True, "history": turns}
        request["inputs"] = {"utter_index": len(history), "speaker": "Guide"}
        return json.loads(unquote(task.websocket_message(request, "")))["transcript"]

    assert (
        asked("long ago", None, "well,", "how far?") == asked("well,", "how far?", None) == "well, how far?"
    )
    assert asked() == asked(None) == ""


@MODES
def test_each_kind_of_fault_is_retried_and_changes_no_score(mode):
    faults = {"1:1": trackers.Drop, "1:3": b"<html>", "1:5": b" " * 70_000, "2:2": b"[]"}
    faults |= {"2:3": b'{"frame_label": 7}', "2:4": b'{"turn": "2:3"}', "2:5": b"[" * 60_000}

    def hook(request):
        if (fault := faults.pop(request["turn"], None)) is trackers.Drop:
            raise trackers.Drop
        return fault

    team = factories.player(live_runs.challenge())
    with trackers.SERVERS[mode](hook) as url:
        run = live_runs.start(team, url=url)
        assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)
    assert live_runs.log(run).count("Trying again") == 7


def test_a_spare_message_on_a_websocket_shifts_no_answer():
    spare = {2}

    def hook(request):
        reply = json.dumps(
            {"utter_index": request["utter_index"], "transcript": f"turn {request['utter_index']}"}
        )
        copies = 2 if request["utter_index"] in spare else 1
        spare.discard(request["utter_index"])
        return [reply] * copies

    with trackers.websocket(hook) as url:
        run = live_runs.work(live_runs.start(factories.player(live_runs.challenge("ees")), url=url))
    stored = [
        json.loads(facts)[0][1]
        for facts in run.answers.order_by("position").values_list("facts", flat=True)
        if facts
    ]
    assert stored == ["turn 0", "turn 2", "turn 4"] * 2
    assert "Send one reply to each" in live_runs.log(run)


def test_a_run_pauses_when_its_job_has_failed_for_good():
    with trackers.http() as url:
        run = live_runs.start(factories.player(live_runs.challenge()), url=url)
    Job.objects.update(attempt=claims.MAX_ATTEMPTS - 1)
    claims.claim_next(Queue.LIVE).fail("Traceback with a secret")
    run.refresh_from_db()
    assert run.status == "paused"
    assert "secret" not in run.reason + live_runs.log(run)


def test_a_replay_keeps_the_stored_answers():
    times = []

    def hook(request):
        times.append(request["turn"])
        if times.count("1:2") == 1 and request["turn"] == "1:2":
            raise trackers.Drop
        return (
            b'{"frame_label": {"INFO": ["Changed"]}}'
            if times.count(request["turn"]) == 2 and len(times) < 6
            else None
        )

    team = factories.player(live_runs.challenge())
    with trackers.websocket(hook) as url:
        run = live_runs.start(team, url=url)
        assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)
    assert times[:7] == ["1:0", "1:1", "1:2", "1:0", "1:1", "1:2", "1:3"]


@MODES
def test_a_run_that_cannot_go_on_pauses_keeps_its_quota_and_resumes_elsewhere(mode):
    def hook(request):
        if request["turn"] == "2:2":
            raise trackers.Drop

    challenge = live_runs.challenge()
    team = factories.player(challenge)
    with trackers.SERVERS[mode](hook) as url:
        run = live_runs.start(team, url=url)
        factories.work()
        waiting = Job.objects.get(kind="live", state="waiting")
        assert waiting.due > waiting.created
        live_runs.work(run)
    assert (run.status, run.answered, live_runs.left(team)) == ("paused", 8, 0)
    assert run.reason == "Turn 9: The connection was lost before the reply was complete."
    assert live_runs.log(run).count("Trying again") == len(push.BACK_OFF_SECONDS)

    detail = run.events.exclude(detail="")[0].detail.partition("(")[0]
    assert detail in factories.logged_in(factories.organizer(challenge)).get(run.get_absolute_url()).text
    assert detail not in team.web.get(run.get_absolute_url()).text
    assert detail not in team.api.get(f"/api/v1/runs/{run.public_id}").text

    with trackers.SERVERS[mode]() as url:
        team.web.post(f"{run.get_absolute_url()}resume/", {"url": url})
        assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)


def test_a_run_whose_server_was_never_reached_is_given_back():
    team = factories.player(live_runs.challenge())
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        run = live_runs.work(live_runs.start(team, url=f"http://127.0.0.1:{not_listening.getsockname()[1]}/"))
    assert (run.status, live_runs.left(team)) == ("paused", 0)
    assert live_runs.act(team, run, "end")["status"] == "cancelled"
    assert live_runs.left(team) == 1


def test_a_test_fails_at_its_first_fault():
    with trackers.http(lambda request: b"{") as url:
        test = live_runs.work(live_runs.start(factories.player(live_runs.challenge()), url=url, test=True))
    assert (test.status, test.reason) == ("failed", "Turn 1: The reply is not valid JSON in UTF-8.")


def test_a_run_waits_for_the_time_that_its_team_picked():
    team = factories.player(live_runs.challenge(closes=timezone.now() + timedelta(days=2)))
    starts = timezone.now() + timedelta(days=1)
    with trackers.http() as url:
        late = live_runs.post(
            team, live_runs.RUNS, 403, url=url, starts=(starts + timedelta(days=2)).isoformat()
        )
        run = live_runs.start(team, url=url, starts=starts.isoformat())
        factories.work()
    assert "closed" in late["detail"]
    assert (Job.objects.get(kind="live").due, run.answers.count()) == (starts, 0)


def test_a_stale_worker_stores_nothing(monkeypatch):
    parse = push._parse

    def taken_over(reply, request):
        if request["turn"] == "1:2":
            Job.objects.filter(kind="live").update(attempt=2)
        return parse(reply, request)

    monkeypatch.setattr(push, "_parse", taken_over)
    seen = []
    with trackers.http(seen.append) as url:
        run = live_runs.start(factories.player(live_runs.challenge()), url=url)
        worker.run(claims.claim_next(Queue.LIVE))
    assert (len(seen), run.answers.count(), run.events.count()) == (3, 2, 2)


@MODES
def test_runs_take_turns_on_one_thread_and_replay_nothing(mode, monkeypatch):
    monkeypatch.setattr(push, "BATCH_SECONDS", 0)
    challenge, seen = live_runs.challenge(), []
    teams = [factories.player(challenge, name) for name in ("Alpha", "Beta")]
    with trackers.SERVERS[mode](seen.append) as url:
        runs = [live_runs.start(team, url=url) for team in teams]
        for team, run in zip(teams, runs, strict=True):
            assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)
    order = list(RunAnswer.objects.order_by("pk").values_list("run", flat=True))
    assert len(set(order[:6])) == 2
    assert len(seen) == 2 * live_runs.TURNS


def test_a_server_that_closes_after_each_reply_works():
    def respond(handler):
        handler.reply(
            json.dumps(trackers.from_history(json.loads(handler.body))).encode(), Connection="close"
        )

    with trackers.raw_http(respond) as port:
        run = live_runs.work(
            live_runs.start(factories.player(live_runs.challenge()), url=f"http://127.0.0.1:{port}/")
        )
    assert (run.status, run.events.count()) == ("finished", 3)


@pytest.mark.parametrize(("task", "options"), [("dst-segments", []), ("slu", ["--websocket"])])
def test_the_example_server_completes_a_run(task, options):
    team = factories.player(live_runs.challenge(task))
    with subprocess.Popen(
        [sys.executable, EXAMPLE, "--port", "0", *options], stdout=subprocess.PIPE
    ) as server:
        try:
            run = live_runs.start(team, url=server.stdout.readline().split()[-1].decode())
            assert live_runs.outcome(team, run)["status"] == "scored"
        finally:
            server.kill()
    assert run.answered == live_runs.TURNS


TABLES = {
    "classification": b"text,label\nred wine,a\nblue sky,b\n",
    "multilabel": b"text,label\nred wine,a|b\nblue sky,b\n",
    "tagging": b"text,tags\nred wine,B-colour O\nthe sky,O O\n",
}


@pytest.mark.parametrize("task", [*TABLES, *outputs.LABELS])
def test_the_examples_answers_suit_the_tasks_with_tables(task):
    gold, answer = TABLES.get(task) or outputs.small(task, size=4)[0].data, runpy.run_path(EXAMPLE)["answer"]
    track = {"slug": "main", "task": task, "live": True}
    team = factories.player(factories.challenge(files={"gold.txt": gold}, tracks=[track]))
    run = live_runs.start(team)
    step = live_runs.act(team, run, "turn")
    while request := step["request"]:
        step = live_runs.act(team, run, "answers", turn=request["turn"], answer=answer(request))
    assert (step["status"], step["answered"]) == ("finished", run.turns)
