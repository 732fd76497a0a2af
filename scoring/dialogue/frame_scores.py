"""The scores of each Schema-Guided frame, as DSTC8's script computes them."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz
from scipy import sparse

from scoring.counts import Counts, Tally
from scoring.items import MISSING, Column, Facts, Indices, Labels, per_items

_LATIN_1 = re.compile("[\x80-\xff]")
_WORD = re.compile(r"\w+")

Cell = tuple[int, str, float]
"""A row, a key and a score."""


@dataclass
class _Frame:
    intent: str | None = None
    requests: set[str] = field(default_factory=set)
    values: dict[str, str] = field(default_factory=dict)
    spellings: list[tuple[str, str]] = field(default_factory=list)


def count_frames(gold: Labels, predicted: Labels, categorical: Collection[tuple[str, str]]) -> Counts:
    """(sum of scores, number of frames) by service, and the like by slot where either side fills it."""
    pairs = Column.of(zip(gold.codes.tolist(), predicted.codes.tolist(), strict=True))
    meant, said = _gold_frames(gold), list(map(_split_frames, predicted.values))
    cells: dict[str, list[Cell]] = {name: [] for name in ("joint", "average", "intents", "requests", "slots")}
    for row, (gold_code, code) in enumerate(pairs.values):
        is_answered = predicted.values[code] is not MISSING
        for service, wanted in meant[gold_code].items():
            given = said[code].get(service) or _Frame()
            scores = {
                slot: _score_slot(slot, wanted, given, (service, slot) in categorical)
                for slot in sorted(wanted.values.keys() | given.values.keys())
            }
            sizes = len(wanted.requests) + len(given.requests)
            requests = 2 * len(wanted.requests & given.requests) / sizes if sizes else 1
            cells["joint"].append((row, service, is_answered * math.prod(scores.values())))
            cells["intents"].append((row, service, wanted.intent == given.intent))
            cells["requests"].append((row, service, is_answered * requests))
            cells["slots"] += [(row, f"{service}/{slot}", score) for slot, score in scores.items()]
            if wanted.values:
                cells["average"].append((row, service, sum(scores.values()) / len(wanted.values)))
    return Counts({name: _tally(found, len(pairs.values), pairs.codes) for name, found in cells.items()})


def similarity(a: str, b: str) -> float:
    """The token-sort ratio, in whole percent."""
    return 1 if a == b else round(fuzz.ratio(_sort_words(a), _sort_words(b))) / 100


@lru_cache(maxsize=2**14)
def _sort_words(text: str) -> str:
    # The script's library drops accented letters, and published scores depend on it.
    return " ".join(sorted(_WORD.findall(_LATIN_1.sub("", text).lower())))


def _score_slot(slot: str, wanted: _Frame, given: _Frame, is_categorical: bool) -> float:
    meant, said = wanted.values.get(slot), given.values.get(slot)
    if meant == said or meant is None or said is None or is_categorical:
        return meant == said
    spellings = [meant, *(value for other, value in wanted.spellings if other == slot)]
    return max(similarity(spelling, said) for spelling in spellings)


def _split_frames(label: Facts) -> Mapping[str, _Frame]:
    frames: dict[str, _Frame] = defaultdict(_Frame)
    for fact in label:
        kind, frame = fact[0], frames[fact[1]]
        if kind == "value":
            frame.values[fact[2]] = fact[3]
        elif kind == "intent":
            frame.intent = fact[2]
        elif kind == "request":
            frame.requests.add(fact[2])
        else:
            frame.spellings.append((fact[2], fact[3]))
    return frames


@per_items
def _gold_frames(gold: Labels) -> list[Mapping[str, _Frame]]:
    return list(map(_split_frames, gold.values))


def _tally(cells: list[Cell], size: int, row_of_item: Indices) -> Tally:
    rows, names, scores = zip(*cells, strict=True) if cells else ((), (), ())
    keys = {name: code for code, name in enumerate(sorted(set(names)))}
    columns = 2 * np.fromiter(map(keys.__getitem__, names), np.intp)
    places = np.tile(np.array(rows, np.intp), 2), np.r_[columns, columns + 1]
    numbers = np.r_[np.array(scores, np.float64), np.ones(len(scores))]
    return Tally(tuple(keys), 2, sparse.csr_array((numbers, places), (size, 2 * len(keys)))[row_of_item])
