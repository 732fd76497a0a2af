"""DSTC4's baseline: a value enters the frame once a turn of the segment so far nearly says it."""

from collections.abc import Mapping

import numpy as np
from rapidfuzz import fuzz, process

from scoring.findings import input_error
from scoring.items import EMPTY, Column, Fact, Items, Label, Labels
from scoring.tasks.dst_segments import DstSegments

THRESHOLD = 80
CELLS = 2**22
"""How many pairs of turn and value are compared at a time."""


def track(task: DstSegments, items: Items) -> Labels:
    if not task.tagsets:
        raise input_error("", "The baseline looks for the ontology's values", "Give the track an ontology.")
    turns = {
        (session, number): (turn["segment_info"], turn["transcript"])
        for session in items.attributes["session"].values
        for number, turn in items.context[session].items()
        if turn.get("segment_info", {}).get("target_bio", "O") != "O"
    }
    said: dict[str, set[str]] = {}
    for segment, text in turns.values():
        said.setdefault(segment["topic"], set()).add(text)
    mentions = {topic: _mentions(sorted(texts), task.tagsets.get(topic, {})) for topic, texts in said.items()}

    frames, frame = {}, EMPTY
    for key, (segment, text) in turns.items():
        frame = (EMPTY if segment["target_bio"] == "B" else frame) | mentions[segment["topic"]][text]
        frames[key] = frame
    return Column.of(
        map(frames.__getitem__, zip(items.attributes["session"], items.attributes["turn"], strict=True))
    )


def _mentions(texts: list[str], slots: Mapping[str, frozenset[str]]) -> dict[str, Label]:
    """The pairs that each text mentions. Many slots share their values, which are compared only once."""
    pairs: dict[str, list[Fact]] = {}
    for slot, known in slots.items():
        for value in filter(None, known):
            pairs.setdefault(value, []).append(("pair", slot, value))
    values = list(pairs)
    mentions = dict.fromkeys(texts, EMPTY)
    step = CELLS // (len(values) + 1) + 1
    for start in range(0, len(texts), step):
        some = texts[start : start + step]
        scores = process.cdist(values, some, scorer=fuzz.partial_ratio, score_cutoff=THRESHOLD, workers=-1)
        for row, column in np.argwhere(scores > THRESHOLD).tolist():
            mentions[some[column]] = mentions[some[column]].union(pairs[values[row]])
    return mentions
