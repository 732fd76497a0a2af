"""A server that speaks DSTC4's protocol, and answers from the gold as that challenge's example does."""

import json
import re
from itertools import groupby

import pytest

from leaderboard.services.errors import UserError
from tests.support import factories, live_runs, trackers
from tests.support.dialogues import act, gold_file, turn

WHERE, INFO, ACK = act("QST", "WHERE"), act("RES", "INFO"), act("FOL", "ACK")
SESSIONS = [
    [
        turn("hello there, how can I help", act("INI", "OPENING")),
        turn("Kite Hill, you said?", ACK, speaker="Tourist"),
        turn('how far is <LOC CAT="MAIN">Kite Hill</LOC>', WHERE, speaker="Tourist"),
        turn("let me see", ACK),
        turn('it is <DET CAT="TIME">one hour</DET> by tram', INFO),
        turn('from <LOC CAT="HOTEL">Moss Inn</LOC>', INFO),
        turn("%uh that is fine by me", ACK, speaker="Tourist"),
    ],
    [
        turn('we want to see <AREA CAT="MAIN">Amber Quay</AREA>', WHERE, speaker="Tourist"),
        turn("that is a good idea", ACK),
    ],
]


def merged(utterances):
    for speaker, group in groupby(utterances, lambda each: each["speaker"]):
        parts = list(group)
        tags = re.findall(r"(<\w.*?>)(.*?)(</\w+>)", " ".join(p["semantic_tagged"][0] for p in parts))
        yield {
            "speaker": speaker.upper(),
            "transcript": " ".join(part["transcript"] for part in parts),
            "speech_act": [each for part in parts for each in part["speech_act"]],
            "semantic_tagged": " ".join(map(" ".join, tags)),
        }


TURNS = {number: list(merged(utterances)) for number, utterances in enumerate(SESSIONS, 1)}


def answer_from_gold(request):
    turns, index = TURNS[request["session_id"]], request["utter_index"]
    assert turns[index]["speaker"] == request["role_type"]
    assert request["transcript"] in (None, turns[index]["transcript"])
    if request["role_task"] != request["role_type"]:
        answer = {"speech_act": [], "semantic_tagged": ""}
    else:
        answer = turns[index + (request["task_type"] in ("SAP", "EES"))]
    return json.dumps({"session_id": request["session_id"], "utter_index": index, **answer}).encode()


@pytest.mark.parametrize(
    ("task", "role", "asked"),
    [
        ("slu", "guide", ["1:0", "1:1", "1:2", "1:3", "2:0", "2:1"]),
        ("slu", "tourist", ["1:0", "1:1", "1:2", "1:3", "2:0", "2:1"]),
        ("sap", "guide", ["1:1", "2:0"]),
        ("sap", "tourist", ["1:0", "1:2"]),
        ("slg", "guide", ["1:0", "1:2", "2:1"]),
        ("ees", "guide", ["1:1", "2:0"]),
        ("ees", "tourist", ["1:0", "1:2"]),
    ],
)
def test_answers_from_the_gold_are_perfect(task, role, asked):
    challenge = factories.challenge(
        files={"gold.zip": gold_file(*SESSIONS).data},
        tracks=[{"slug": "main", "task": task, "live": True, "role": role}],
        phase={"gold": {"main": "gold.zip"}},
    )
    team, seen = factories.player(challenge), []
    with trackers.websocket(lambda request: seen.append(request) or answer_from_gold(request)) as url:
        run = live_runs.start(team, url=url)
        metrics = live_runs.outcome(team, run)["metrics"]
    assert [f"{each['session_id']}:{each['utter_index']}" for each in seen] == asked
    assert metrics == pytest.approx(dict.fromkeys(metrics, 1))
    assert (bool(metrics), run.warnings) == (True, {})


@pytest.mark.parametrize(
    ("task", "answer", "key"),
    [
        ("dst-segments", {"frame": {"INFO": ["Fee"]}}, "frame_label"),
        ("slu", {"acts": [ACK], "semantic_tagged": ""}, "speech_act"),
        ("slu", {"speech_act": [ACK], "tags": ""}, "semantic_tagged"),
        ("sap", {"acts": [ACK]}, "speech_act"),
        ("slg", {"text": "okay"}, "transcript"),
        ("ees", {}, "transcript"),
    ],
)
def test_an_answer_under_another_key_fails_the_test_run(task, answer, key):
    team = factories.player(live_runs.challenge(task))
    with trackers.http(lambda request: json.dumps(answer).encode()) as url:
        test = live_runs.work(live_runs.start(team, url=url, test=True))
    assert test.status == "failed"
    assert f'"{key}"' in test.reason


def test_merged_turns_are_known_to_be_the_items_of_a_download():
    speakers = ["Guide", "Guide", "Tourist", "Tourist"] * 3
    gold = gold_file([turn(f"utterance {n}", ACK, speaker=speaker) for n, speaker in enumerate(speakers)])
    tracks = [
        {"slug": "state", "task": "dst-segments"},
        {"slug": "main", "task": "ees", "role": "guide", "live": True},
    ]
    with pytest.raises(UserError, match="hands out the same items"):
        factories.challenge(
            files={"gold.zip": gold.data},
            tracks=tracks,
            phase={"gold": {"state": "gold.zip", "main": "gold.zip"}},
        )
