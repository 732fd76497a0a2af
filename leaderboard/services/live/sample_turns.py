"""Invented turns for testing a system. They have the fields of the real ones, and none of their values."""

from collections.abc import Mapping
from typing import Any

from scoring.items import EMPTY, Column, Items
from scoring.testset import TestSet

SESSION = "0"
TOPIC = "ATTRACTION"
SENTENCES = (
    "Is there a tram to the old lighthouse?",
    "Yes, it leaves from the harbour every hour.",
    "And how much is a ticket?",
    "About two coins, and children ride for free.",
)
_ACTS = {"speech_act": [{"act": "RES", "attributes": ["INFO"]}]}
# The form of an answer to the second sentence, by task.
ANSWERS: Mapping[str, Mapping[str, Any]] = {
    "intent": {"intent": "travel.inform"},
    "intent-slots": {"intent": "travel.inform", "slots": "Yes, it leaves from <place>the harbour</place>"},
    "dst-segments": {"frame_label": {"PLACE": ["Old lighthouse"]}},
    "dst-turns": {"state": {"tram": {"destination": ["old lighthouse"]}}},
    "slu": {**_ACTS, "semantic_tagged": 'Yes, it leaves from <LOC CAT="MAIN">the harbour</LOC> every hour.'},
    "sap": _ACTS,
    "slg": {"transcript": SENTENCES[1]},
    "ees": {"transcript": SENTENCES[1]},
}


def like(real: TestSet) -> TestSet:
    """One short session. Where only one speaker's turns are scored, so it is here."""
    role = (real.task.options.role or "").title() if real.task.needs_role else ""
    speakers = ["Guide" if role == "Tourist" else "Tourist", role or "Guide"] * 2
    other = next((turn.inputs for turn in real.turns() if turn.row is None), None) if role else None
    own = real.items.inputs[0]
    scored = [index for index, speaker in enumerate(speakers) if other is None or speaker == role]
    context = {
        str(index): _inputs(own if index in scored else other or {}, index, speaker)
        for index, speaker in enumerate(speakers)
    }
    attributes = {
        "session": Column.of(SESSION for _ in scored),
        "turn": Column.of(map(str, scored)),
        "topic": Column.of(TOPIC for _ in scored),
    }
    ids, texts = [f"{SESSION}:{index}" for index in scored], [SENTENCES[index] for index in scored]
    if "session" in real.items.attributes:
        items = Items(ids, [context[str(index)] for index in scored], attributes, texts, {SESSION: context})
    else:
        items = Items(ids, list(context.values()), {}, texts)
    return TestSet(real.task, items, Column.of(EMPTY for _ in scored))


def _inputs(model: Mapping[str, Any], index: int, speaker: str) -> dict[str, Any]:
    tagged = '<LOC CAT="MAIN">the harbour</LOC>'
    known = {
        "utter_index": index,
        "speaker": speaker,
        "segment_info": {"topic": TOPIC, "target_bio": "I" if index else "B"},
        "speech_act": [{"act": "RES" if index % 2 else "QST", "attributes": ["INFO"]}],
        "current_semantic_tagged": tagged,
        "next_semantic_tagged": tagged,
    }
    blanks = {str: SENTENCES[index], int: 0, float: 0.0, bool: False, list: [], dict: {}}
    return {name: known.get(name, blanks.get(type(value))) for name, value in model.items()}
