"""Small invented test sets, and short ways to score text against them."""

import json

import pytest
from hypothesis import HealthCheck, settings

import scoring
from scoring.files import File
from scoring.problems import InputError

quick = settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

INTENTS = {"play": ["song", "singer"], "go": ["place"], "stop": [], "NONE": []}
ONTOLOGY = File("ontology.json", json.dumps({"intents": INTENTS, "outside": "NONE"}).encode())
SESSIONS = """\
1\tplay blue moon\tplay\tplay <song>blue moon</song>
1\tstop\tstop\tstop
1\tgo to the peer\tgo\tgo to the <place>peer||pier</place>
1\tstop\tNONE\tstop

2\thello\tNONE\thello
2\tsome Ada please\tplay\tsome <singer>Ada</singer> please
"""
FLAT = "id,text,intent\na,red apple,fruit\nb,green pear,fruit\nc,grey wolf,animal\nd,old oak,tree\n"

TAGSETS = {
    "tagsets": {
        "FOOD": {"DISH": ["Soup", "Stew"], "INFO": ["Price"]},
        "HOTEL": {"PLACE": [{"type": "knowledge", "source": "HOTEL", "slot": "NAME"}], "INFO": ["Price"]},
    },
    "knowledge": {"HOTEL": [{"NAME": "Elm Inn"}, {"NAME": ["Bay Lodge", "The Bay"]}]},
}
TURNS = {
    1: [("O", "FOOD"), ("B", "FOOD"), ("I", "FOOD"), ("B", "HOTEL")],
    2: [("B", "HOTEL"), ("I", "HOTEL"), ("O", "HOTEL")],
}
SCORED = [
    (session, at) for session, turns in TURNS.items() for at, (bio, _) in enumerate(turns) if bio != "O"
]
FRAMES = [
    {"DISH": ["Soup", "Stew"]},
    {"DISH": ["Soup", "Stew"]},
    {"PLACE": ["Elm Inn"], "INFO": ["Price"]},
    {},
    {"PLACE": ["The Bay"]},
]


def file(content, name="entry.txt"):
    if isinstance(content, File):
        return content
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    return File(name, content.encode() if isinstance(content, str) else content)


def load(task, gold, **options):
    return scoring.load(task, file(gold, "gold.txt"), **options)


def scored(test_set, entry):
    return scoring.score(test_set, file(entry))[0]


def refused(read, *arguments, **options):
    """The message with which a call refuses its input."""
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return str(caught.value)


def session_files(frames=FRAMES, turns=TURNS):
    labels, members = dict(zip(SCORED, frames, strict=True)), {}
    for session, marks in turns.items():
        log = [
            {
                "utter_index": at,
                "speaker": ("Guide", "Tourist")[at % 2],
                "transcript": f"turn {at}",
                "segment_info": {"topic": topic, "target_bio": bio, "annotator": "private"},
            }
            for at, (bio, topic) in enumerate(marks)
        ]
        label = [{"utter_index": at, "frame_label": labels.get((session, at))} for at in range(len(marks))]
        for name, utterances in (("log", log), ("label", label)):
            members[f"gold/{session:03}/{name}.json"] = json.dumps(
                {"session_id": session, "utterances": utterances}
            ).encode()
    return members


def tracking(frames=FRAMES, **options):
    gold = File.zipped("gold.zip", session_files(frames))
    return load("dst-segments", gold, ontology=file(TAGSETS), **options)


def tracker(frames, turns=SCORED):
    sessions = {}
    for (session, at), frame in zip(turns, frames, strict=True):
        sessions.setdefault(session, []).append({"utter_index": at, "frame_label": frame})
    return {"sessions": [{"session_id": name, "utterances": turns} for name, turns in sessions.items()]}
