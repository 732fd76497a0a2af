"""A simulated corpus in DSTC4's layout: tourists talking to guides, and systems of varying skill."""

import json
import random
import re
from dataclasses import dataclass
from typing import Any

Frame = dict[str, list[str]]

AREAS = ["Mill Quarter", "Dockside", "Orchard Hill"]
TAGSETS: dict[str, Frame] = {
    "ACCOMMODATION": {
        "PLACE": ["Kiln House", "Willow Inn", "Pier Hostel"],
        "AREA": AREAS,
        "INFO": ["Price", "Rooms"],
    },
    "ATTRACTION": {
        "PLACE": ["Clock Museum", "Sky Garden", "Salt Caves"],
        "AREA": AREAS,
        "INFO": ["Tickets", "Hours"],
    },
    "FOOD": {
        "DISH": ["Pepper crab", "Barley soup", "Fig tart"],
        "AREA": AREAS,
        "INFO": ["Price", "Spiciness"],
    },
    "SHOPPING": {"PLACE": ["Night Bazaar", "Linen Arcade"], "INFO": ["Discounts", "Hours"]},
    "TRANSPORTATION": {"TO": AREAS, "TYPE": ["Tram", "Water taxi", "Bicycle"], "INFO": ["Fare", "Duration"]},
}
TAGS = {"PLACE": "LOC", "AREA": "AREA", "TO": "AREA", "DISH": "FOOD", "TYPE": "TRSP", "INFO": "DET"}
VAGUE = ["the famous one", "the one nearby", "the other option"]
# By speaker: a phrasing, its act and its attribute. Those without a value only keep the talk going.
PHRASES = {
    "Tourist": [
        ("%uh what about {}?", "QST", "WHAT"),
        ("I am curious about {}.", "INI", "INFO"),
        ("and how do I find out about that one?", "QST", "HOW"),
        ("okay, I see.", "FOL", "ACK"),
    ],
    "Guide": [
        ("I would suggest {}.", "RES", "RECOMMEND"),
        ("%um then there is {}, of course.", "FOL", "INFO"),
        ("most visitors like it a lot.", "FOL", "POSITIVE"),
        ("yes, that is right.", "FOL", "ACK"),
    ],
}


@dataclass(frozen=True)
class Turn:
    index: int
    speaker: str
    tagged: str
    act: tuple[str, str]
    topic: str
    position: int
    frame: Frame

    @property
    def transcript(self) -> str:
        return re.sub(r"<[^>]+>", "", self.tagged)


Corpus = dict[int, list[Turn]]


def ontology() -> bytes:
    phrases = [phrase for spoken in PHRASES.values() for phrase in spoken]
    acts = {"category": sorted({p[1] for p in phrases}), "attribute": sorted({p[2] for p in phrases})}
    tags = {tag: {"CAT": ["MAIN"]} for tag in sorted(set(TAGS.values()))}
    return json.dumps(
        {"tagsets": TAGSETS, "pilot_tagsets": {"speech_act": acts, "semantic": tags}}, indent=1
    ).encode()


def corpus(chance: random.Random, sessions: range) -> Corpus:
    found: Corpus = {}
    for session in sessions:
        turns = found[session] = []
        for topic in chance.choices(list(TAGSETS), [3, 5, 3, 1, 3], k=18):
            slots = chance.sample(list(TAGSETS[topic]), chance.randint(1, 2))
            frame = {slot: [chance.choice(TAGSETS[topic][slot])] for slot in slots}
            for position in range(chance.randint(3, 7)):
                speaker = list(PHRASES)[len(turns) % 2]
                phrasing, act, attribute = chance.choice(PHRASES[speaker])
                slot = chance.choice(slots)
                words = frame[slot][0] if chance.random() < 0.4 else chance.choice(VAGUE)
                tagged = phrasing.format(f'<{TAGS[slot]} CAT="MAIN">{words}</{TAGS[slot]}>')
                turns.append(Turn(len(turns), speaker, tagged, (act, attribute), topic, position, frame))
    return found


def _acts(act: tuple[str, str]) -> list[dict[str, Any]]:
    return [{"act": act[0], "attributes": [act[1]]}]


def folder(name: str, sessions: Corpus) -> dict[str, bytes]:
    files = {}
    for session, turns in sessions.items():
        logs, labels = [], []
        for turn in turns:
            segment = {"topic": turn.topic, "target_bio": "I" if turn.position else "B"}
            index = {"utter_index": turn.index}
            logs.append(
                index | {"speaker": turn.speaker, "transcript": turn.transcript, "segment_info": segment}
            )
            labels.append(
                index
                | {"frame_label": turn.frame, "speech_act": _acts(turn.act), "semantic_tagged": [turn.tagged]}
            )
        for kind, utterances in (("log", logs), ("label", labels)):
            files[f"{name}/{session:03}/{kind}.json"] = json.dumps(
                {"session_id": session, "utterances": utterances}
            ).encode()
    return files


def entry(answers: dict[int, list[dict[str, Any]]]) -> bytes:
    return json.dumps(
        {"sessions": [{"session_id": s, "utterances": turns} for s, turns in answers.items()]}
    ).encode()


def tracker(chance: random.Random, gold: Corpus, errors: float) -> bytes:
    """It settles on a frame for each segment, and finds each of its slots after a few turns."""
    answers: dict[int, list[dict[str, Any]]] = {session: [] for session in gold}
    for session, turns in gold.items():
        for turn in turns:
            if turn.position == 0:
                tagset = TAGSETS[turn.topic]
                rate = 2 * errors * random.Random(f"{session}/{turn.index}").uniform(0.2, 1.8)
                belief = {slot: values for slot, values in turn.frame.items() if chance.random() > rate}
                if chance.random() < rate:
                    slot = chance.choice(list(tagset))
                    belief[slot] = [chance.choice(tagset[slot])]
                delay = {slot: int(chance.expovariate(1.2)) for slot in belief}
            frame = {slot: values for slot, values in belief.items() if delay[slot] <= turn.position}
            answers[session].append({"utter_index": turn.index, "frame_label": frame})
    return entry(answers)


def understander(chance: random.Random, gold: Corpus, errors: float) -> bytes:
    """Speech acts and semantic tags for the guide's turns."""

    def answer(turn: Turn) -> dict[str, Any]:
        act = chance.choice(PHRASES["Guide"])[1:] if chance.random() < 2 * errors else turn.act
        tagged = turn.transcript if chance.random() < errors else turn.tagged
        return {"utter_index": turn.index, "speech_act": _acts(act), "semantic_tagged": tagged}

    return entry(
        {s: [answer(turn) for turn in turns if turn.speaker == "Guide"] for s, turns in gold.items()}
    )
