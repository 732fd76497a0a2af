"""Runs in which the team calls the site."""

import json

import pytest

from tests.support import factories, live_runs, schema_guided, trackers

ANSWER = {"frame_label": {"INFO": ["Price", "Rooms"]}}


@pytest.fixture
def team():
    return factories.player(live_runs.challenge())


def test_a_request_has_one_turn_and_its_session_so_far(team):
    run = live_runs.start(team)
    requests = live_runs.play(team, run)
    turn = live_runs.CORPUS[2][1]
    assert requests[7] == {
        "run": run.public_id,
        "test": False,
        "task": "dst-segments",
        "role": None,
        "session": "2",
        "turn": "2:1",
        "scored": True,
        "inputs": {
            "utter_index": 1,
            "speaker": "Guide",
            "transcript": turn.transcript,
            "segment_info": {"topic": turn.topic, "target_bio": "I"},
        },
        "history": [{"turn": "2:0", "scored": True, "inputs": requests[6]["inputs"]}],
    }
    assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)


def test_the_next_turn_comes_only_with_an_answer_which_cannot_be_changed(team):
    run = live_runs.start(team)
    live_runs.act(team, run, "answers", 409, turn="1:0", answer=ANSWER)
    assert live_runs.act(team, run, "turn") == live_runs.act(team, run, "turn")
    live_runs.act(team, run, "answers", 409, turn="1:1", answer=ANSWER)
    assert (
        "frame_label"
        in live_runs.act(team, run, "answers", 400, turn="1:0", answer={"frame_label": 7})["detail"]
    )
    live_runs.act(team, run, "answers", 413, turn="1:0", answer={"note": " " * 70_000})

    step = live_runs.act(team, run, "answers", turn="1:0", answer=ANSWER)
    assert step["request"]["turn"] == "1:1"
    same = {"frame_label": {"INFO": ["Rooms", "Price"]}, "wall_time": 3}
    assert live_runs.act(team, run, "answers", turn="1:0", answer=same) == step
    live_runs.act(team, run, "answers", 409, turn="1:0", answer={"frame_label": {}})
    assert [json.loads(each.facts) for each in run.answers.all()] == [
        [["pair", "INFO", "Price"], ["pair", "INFO", "Rooms"]]
    ]


def test_the_last_answer_and_the_start_may_be_repeated(team):
    run = live_runs.start(team)
    assert live_runs.start(team) == run
    last = live_runs.play(team, run)[-1]
    step = live_runs.act(team, run, "answers", turn=last["turn"], answer=trackers.from_history(last))
    assert (step["status"], step["request"], team.team.entries.count()) == ("finished", None, 1)


def test_answers_are_not_held_to_the_limit_on_posts(team, settings):
    settings.POSTS_PER_MINUTE = 3
    assert len(live_runs.play(team, live_runs.start(team))) == live_runs.TURNS


def test_a_run_in_which_the_site_calls_hands_out_no_turns(team):
    with trackers.http() as url:
        run = live_runs.start(team, url=url)
    live_runs.act(team, run, "turn", 409)
    live_runs.post(team, live_runs.RUNS, 409)


def test_a_test_set_without_sessions_comes_in_its_secret_order_under_fresh_ids():
    rows = [f"{n},query {n},{'music.play' if n < 15 else 'OTHERS'},query {n}" for n in range(30)]
    gold = "\n".join(["id,text,intent,slots", *rows]).encode()
    team = factories.player(factories.challenge(files={"gold.txt": gold}, track={"live": True}))
    assert len(live_runs.play(team, live_runs.start(team, test=True))) == 4
    run = live_runs.start(team)
    requests = live_runs.play(team, run)
    assert [request["turn"] for request in requests] == [f"u{n}" for n in range(1, 31)]
    order = [int(request["inputs"].pop("text").split()[1]) for request in requests]
    assert order != sorted(order) == list(range(30))
    assert not any(request["inputs"] or request["history"] for request in requests)
    assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)


def test_a_run_over_frames_shows_no_state_and_scores_what_it_was_told():
    gold = [schema_guided.dialogue(*schema_guided.STATES)]
    files = {"gold.txt": json.dumps(gold).encode(), "schema.json": json.dumps(schema_guided.SCHEMA).encode()}
    track = {"slug": "main", "task": "dst-frames", "live": True, "ontology": "schema.json"}
    team = factories.player(factories.challenge(files=files, tracks=[track]))
    assert len(live_runs.play(team, live_runs.start(team, test=True))) == 4
    run = live_runs.start(team)
    assert "state" not in json.dumps(live_runs.play(team, run))
    metrics = live_runs.outcome(team, run)["metrics"]
    assert (metrics["joint_goal_accuracy"], metrics["active_intent_accuracy"]) == (1 / 4, 2 / 4)


def test_state_tracking_by_turn_shows_no_state():
    turns = [
        {
            "dialogue_id": f"d{n // 3}",
            "turn_id": n % 3,
            "text": f"said {n}",
            "state": {"hotel": {"stars": n % 3}},
        }
        for n in range(9)
    ]
    track = {"slug": "main", "title": "Main", "task": "dst-turns", "live": True}
    gold = "\n".join(map(json.dumps, turns)).encode()
    team = factories.player(factories.challenge(files={"gold.txt": gold}, tracks=[track]))
    assert len(live_runs.play(team, live_runs.start(team, test=True))) == 4
    run = live_runs.start(team)
    assert "hotel" not in json.dumps(live_runs.play(team, run))
    assert live_runs.outcome(team, run)["metrics"] == live_runs.expected(run)


@pytest.mark.parametrize(
    "answer",
    [
        "[]",
        "null",
        '{"frame_label": NaN}',
        '{"frame_label": {"A": "\\ud800"}}',
        '{"frame_label": {"A": "\\u0000"}}',
    ],
)
def test_an_answer_that_no_file_could_hold_is_refused(team, answer):
    run = live_runs.start(team)
    live_runs.act(team, run, "turn")
    body = f'{{"turn": "1:0", "answer": {answer}}}'
    response = team.api.post(f"/api/v1/runs/{run.public_id}/answers", body, content_type="application/json")
    assert (response.status_code, run.answers.count()) == (400, 0)


def test_a_run_reports_its_warnings_by_cause_and_its_latency(team):
    run = live_runs.start(team)
    live_runs.act(team, run, "turn")
    for turn in ("1:0", "1:1"):
        live_runs.act(team, run, "answers", turn=turn, answer={"frame_label": {"COLOUR": ["red"]}})
    report = team.api.get(f"/api/v1/runs/{run.public_id}").json()
    (warning,) = report["warnings"]
    assert warning.startswith("In 2 answers")
    assert "COLOUR" in warning
    lines = team.api.get(f"/api/v1/runs/{run.public_id}/latency").text.splitlines()
    assert report["latency"]["longest"] == max(json.loads(line)["seconds"] for line in lines) > 0
