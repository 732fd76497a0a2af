"""An item's probabilities as one fact: ("probabilities", the classes as JSON, their numbers as JSON)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from scoring.counts import Floats
from scoring.formats.json import to_json
from scoring.items import Fact, Labels, Mask

KIND = "probabilities"
ROUNDING = 0.02
"""How far from 1 an item's probabilities may sum."""


class Distributions(NamedTuple):
    classes: list[str]
    given: Mask
    """Which items have probabilities."""
    table: Floats
    """A row per item, and a column per class."""


def are_probabilities(table: Floats) -> Mask:
    return (table >= 0).all(axis=1) & (np.abs(table.sum(axis=1) - 1) <= ROUNDING + 1e-9)


def to_facts(classes: Sequence[str], table: Floats) -> Iterator[Fact]:
    names = to_json(list(classes))
    rows = msgspec.json.Encoder().encode_lines(table.tolist()).decode().split()
    return ((KIND, names, row) for row in rows)


def is_valid(fact: Fact, answer: str) -> bool:
    """Whether it holds probabilities, of which the answer's is the highest."""
    try:
        names, numbers = (
            msgspec.json.decode(fact[1], type=list[str]),
            msgspec.json.decode(fact[2], type=list[float]),
        )
    except msgspec.DecodeError:
        return False
    if len(set(names)) != len(names) or len(names) != len(numbers) or answer not in names:
        return False
    return bool(are_probabilities(np.array([numbers]))[0]) and numbers[names.index(answer)] == max(numbers)


def from_labels(labels: Labels, classes: Sequence[str] = ()) -> Distributions:
    """With a column for each of `classes`, and then for the labels' others. Without any facts, no columns."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for code, label in enumerate(labels.values):
        for fact in label:
            if fact[0] == KIND:
                found[fact[1]][code] = fact[2]
    named = {names: msgspec.json.decode(names) for names in found}
    every = [*classes, *(name for names in named.values() for name in names)] if found else []
    position = {name: at for at, name in enumerate(dict.fromkeys(every))}
    given, table = np.zeros(len(labels.values), bool), np.zeros((len(labels.values), len(position)))
    for names, rows in found.items():
        given[list(rows)] = True
        cells = np.ix_(list(rows), [position[name] for name in named[names]])
        table[cells] = msgspec.json.decode(f"[{','.join(rows.values())}]")
    return Distributions(list(position), given[labels.codes], table[labels.codes])
