"""A tracker for the Schema-Guided layout that needs no training: it matches words, and follows the system."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from scoring.dialogue.schema_guided import Service
from scoring.items import Column, Fact, Items, Labels
from scoring.tasks.dst_frames import DstFrames

AGREEMENT = {"yes", "yeah", "yep", "sure", "ok", "okay", "good", "great", "perfect", "right", "correct"}
SHORTEST_WORD = 4
"""Shorter words say too little about an intent."""


def track_frames(task: DstFrames, items: Items) -> Labels:
    labels = {
        (session, turn): label
        for session in items.attributes["session"].values
        for turn, label in _track_dialogue(items.context[session], task.schema)
    }
    return Column.of(
        labels[key] for key in zip(items.attributes["session"], items.attributes["turn"], strict=True)
    )


def _track_dialogue(
    turns: Mapping[str, Mapping[str, Any]], schema: Mapping[str, Service]
) -> Iterator[tuple[str, frozenset[Fact]]]:
    intents: dict[str, str] = {}
    values: dict[str, dict[str, str]] = {name: {} for name in schema}
    actions: dict[str, Any] = {}
    for number, turn in turns.items():
        if turn["speaker"] != "USER":
            actions = {frame["service"]: frame.get("actions", []) for frame in turn["frames"]}
            continue
        words = _words(turn["utterance"])
        facts: list[Fact] = []
        for name in (frame["service"] for frame in turn["frames"]):
            intents[name] = _choose_intent(schema[name], words, intents.get(name))
            values[name] |= _find_values(schema[name], words, actions.get(name, []))
            facts += [
                ("intent", name, intents[name]),
                *(("value", name, *each) for each in values[name].items()),
            ]
        yield number, frozenset(facts)


def _choose_intent(service: Service, words: set[str], current: str | None) -> str:
    """The one whose description shares most words with the utterance. A tie keeps the current one."""
    shared = {
        intent.name: sum(len(word) >= SHORTEST_WORD for word in words & _words(intent.description))
        for intent in service.intents
    }
    return max(shared, key=lambda name: (shared[name], name == current), default="NONE")


def _find_values(service: Service, words: set[str], actions: Any) -> dict[str, str]:
    """Listed values that the user says, and those that the system has just asked the user to confirm."""
    found = {
        slot.name: value
        for slot in service.slots
        for value in slot.possible_values
        if slot.is_categorical and not value.isdecimal() and set() < _words(value) <= words
    }
    for action in actions if words & AGREEMENT else ():
        match action:
            case {"act": "CONFIRM", "slot": slot, "values": [str(value), *_]}:
                found |= {known.name: value for known in service.slots if known.name == slot}
    return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
