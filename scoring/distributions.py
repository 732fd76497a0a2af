"""An item's probabilities as one fact: ("probabilities", the classes as JSON, their numbers as JSON)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from scoring.counts import Floats
from scoring.formats.json import to_json
from scoring.items import Column, Fact, Label, Labels, Mask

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


class _Labels(Sequence[Label]):
    """Each item's class and probabilities. Scoring reads the table, and never needs them written out."""

    def __init__(self, classes: Sequence[str], table: Floats) -> None:
        self.classes, self.table, self._names = list(classes), table, to_json(list(classes))
        self.answers = Column(table.argmax(axis=1), [frozenset([("class", name)]) for name in classes])

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, row: Any) -> Label:
        return self.answers[row] | {(KIND, self._names, to_json(self.table[row].tolist()))}


def to_labels(classes: Sequence[str], table: Floats) -> Labels:
    """From each item's probabilities. A tie goes to the class that comes first."""
    return Column(np.arange(len(table)), _Labels(classes, table))


def without_probabilities(labels: Labels) -> Labels:
    def answer(label: Label) -> Label:
        return frozenset([fact for fact in label if fact[0] != KIND]) if len(label) > 1 else label

    if isinstance(labels.values, _Labels):
        return Column(labels.values.answers.codes[labels.codes], labels.values.answers.values)
    return labels.map(answer)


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
    if isinstance(labels.values, _Labels):
        position = {name: at for at, name in enumerate(dict.fromkeys([*classes, *labels.values.classes]))}
        table = np.zeros((len(labels), len(position)))
        table[:, [position[name] for name in labels.values.classes]] = labels.values.table[labels.codes]
        return Distributions(list(position), np.ones(len(labels), bool), table)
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
