"""Tables of scores per key of a tally (intent, slot), per attribute of the items (topic), or per both."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring.counts import Counts, Floats, Tally
from scoring.items import Column, Items
from scoring.metrics import GOLD, Formula, f1, precision, recall

Row = dict[str, Any]


@dataclass(frozen=True)
class Breakdown:
    name: str
    title: str
    support: tuple[str, int]
    """The tally, and the number in it, that give a row's sample size."""
    columns: Mapping[str, tuple[str, Formula]]
    """The tally and formula of each column."""
    key: str | None = None
    """What the tallies' keys are called, if each gets a row. Otherwise they are pooled."""
    attribute: str | None = None
    """The attribute of the items, if each of its values gets a row."""
    note: str = ""
    """What a reader must know, such as which items it is limited to."""

    @classmethod
    def of_facts(cls, name: str, title: str, tally: str, note: str = "") -> "Breakdown":
        """Precision, recall and F1 per key of one tally."""
        columns = {"precision": (tally, precision), "recall": (tally, recall), "f1": (tally, f1)}
        return cls(name, title, (tally, GOLD), columns, key=name, note=note)

    def rows(self, items: Items, counts: Counts) -> list[Row]:
        """Sorted by name. A ratio of 0 to 0 is None."""
        if self.attribute and self.attribute not in items.attributes:
            return []
        groups = items.attributes[self.attribute] if self.attribute else None
        used = {self.support[0], *(tally for tally, _ in self.columns.values())}
        tallies = {name: counts.tallies[name] for name in used}
        keys = sorted({key for tally in tallies.values() for key in tally.keys}) if self.key else [""]
        sums = {name: self._sums(tally, groups, keys) for name, tally in tallies.items()}

        cells = np.nonzero(np.logical_or.reduce([table.any(axis=-1) for table in sums.values()]))
        sums = {name: table[cells][:, None, :] for name, table in sums.items()}
        values = {"support": sums[self.support[0]][:, 0, self.support[1]].astype(int).tolist()}
        for name, (tally, formula) in self.columns.items():
            values[name] = [None if math.isnan(value) else value for value in formula(sums[tally]).tolist()]
        rows = [
            self._names(groups.values[group] if groups else "", keys[key])
            | dict(zip(values, row, strict=True))
            for group, key, *row in zip(*cells, *values.values(), strict=True)
        ]
        return sorted(rows, key=lambda row: row[self.name])

    def _names(self, group: str, key: str) -> Row:
        if self.attribute and self.key:
            return {self.name: f"{group}/{key}", self.attribute: group, self.key: key}
        return {self.name: group or key}

    def _sums(self, tally: Tally, groups: Column[str] | None, keys: Sequence[str]) -> Floats:
        """Shaped (groups, keys, width)."""
        if groups is None:
            sums = tally.total()[None]
        else:
            matrix, size = tally.matrix, len(groups.values)
            cells = np.repeat(groups.codes * matrix.shape[1], np.diff(matrix.indptr)) + matrix.indices
            sums = np.bincount(cells, matrix.data, size * matrix.shape[1]).astype(np.float64)
            sums = sums.reshape(size, len(tally.keys), tally.width)
        if not self.key:
            return sums.sum(axis=1, keepdims=True)
        spread = np.zeros((len(sums), len(keys), tally.width))
        position = {key: index for index, key in enumerate(keys)}
        spread[:, [position[key] for key in tally.keys]] = sums
        return spread
