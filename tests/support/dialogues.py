"""Invented dialogues in DSTC4's layout, and entries for them."""

import json
import random
import re

from scoring.files import File
from scoring.tasks.base import Options
from scoring.testset import TestSet

PLACES = ["Moss Inn", "Kite Hill", "Amber Quay", "Dune Market", "Owl Tower", "Reed Park"]
OPENINGS = ["we could visit", "how far is", "%uh I liked", "please skip", "my sister adores", "book"]
ENDINGS = ["today.", "by tram?", "after lunch", "once more!", "with the kids.", "before it rains"]


def as_file(value, name="entry.json"):
    return File(name, json.dumps(value).encode())


def act(name, *attributes):
    return {"act": name, "attributes": list(attributes)}


def turn(tagged, *acts, speaker="Guide"):
    return {
        "speaker": speaker,
        "transcript": re.sub(r"</?[A-Z][^>]*>", "", tagged),
        "semantic_tagged": [tagged],
        "speech_act": list(acts),
        "frame_label": {},
    }


def gold_file(*sessions):
    """Sessions are numbered from 1, and a segment starts at every fourth turn."""
    members = {}
    for number, turns in enumerate(sessions, 1):
        log, labels = [], []
        for index, given in enumerate(turns):
            segment = {"topic": ["SIGHT", "FOOD"][index // 4 % 2], "target_bio": "I" if index % 4 else "B"}
            said = {key: given[key] for key in ("speaker", "transcript")}
            log.append({"utter_index": index, **said, "segment_info": segment})
            labels.append({"utter_index": index} | {key: given[key] for key in given.keys() - said.keys()})
        for name, utterances in (("log", log), ("label", labels)):
            members[f"{number}/{name}.json"] = as_file({"session_id": number, "utterances": utterances}).data
    return File.zipped("gold.zip", members)


def load(task, *sessions, role="guide", **options):
    return TestSet.load(task, gold_file(*sessions), Options(role=role, **options))


def entry_file(*sessions, name="entry.json"):
    """Each session is a list of answers, one for each of its turns."""
    listed = [
        {
            "session_id": number,
            "utterances": [{"utter_index": i, **answer} for i, answer in enumerate(answers)],
        }
        for number, answers in enumerate(sessions, 1)
    ]
    return as_file({"sessions": listed}, name)


def scores(test_set, file):
    return test_set.metrics(test_set.count(test_set.read(file).labels))


def simulated(seed=0, sessions=3, turns=12):
    draw = random.Random(seed).choice

    def one(speaker):
        tag = draw(["LOC", "AREA"])
        phrase = f'<{tag} CAT="{draw(["MAIN", "HOTEL"])}">{draw(PLACES)}</{tag}>'
        speech_act = act(draw(["QST", "RES", "INI"]), draw(["WHERE", "INFO"]))
        return turn(f"{draw(OPENINGS)} {phrase} {draw(ENDINGS)}", speech_act, speaker=speaker)

    return [[one(["Tourist", "Guide"][index % 2]) for index in range(turns)] for _ in range(sessions)]


def answers(sessions):
    """The right answer to every turn, in every pilot task."""
    return [[{**given, "generated": given["transcript"]} for given in turns] for turns in sessions]
