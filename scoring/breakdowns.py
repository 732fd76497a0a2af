"""Tables of scores per key of a tally (intent, slot), per attribute of the items (topic), or per both."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from scoring.counts import Counts, Floats, Tally
from scoring.items import Column, Items
from scoring.metrics import GOLD, Formula, f1, precision, recall

Row = dict[str, Any]

OTHER = "(other)"
"""The row for all keys that only an entry has. Rows of their own could each name a single item."""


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

    def rows(self, items: Items, counts: Counts, known: Container[str] = ()) -> list[Row]:
        """Sorted by name. A ratio of 0 to 0 is None. `known` are the keys that the ontology lists."""
        if self.attribute and self.attribute not in items.attributes:
            return []
        groups = items.attributes[self.attribute] if self.attribute else None
        used = {self.support[0], *(tally for tally, _ in self.columns.values())}
        tallies = {name: counts.tallies[name] for name in used}
        keys = self._keys(tallies, known) if self.key else [""]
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
        return sorted(rows, key=lambda row: (row.get(self.key or "") == OTHER, row[self.name]))

    def _keys(self, tallies: Mapping[str, Tally], known: Container[str]) -> list[str]:
        """Those that get a row, with `OTHER` last."""
        tally = tallies[self.support[0]]
        keys = set(compress(tally.keys, tally.total()[:, self.support[1]]))
        keys.update(key for tally in tallies.values() for key in tally.keys if key in known)
        return [*sorted(keys - {OTHER}), OTHER]

    def _names(self, group: str, key: str) -> Row:
        if self.attribute and self.key:
            return {self.name: f"{group}/{key}", self.attribute: group, self.key: key}
        return {self.name: group or key}

    def _sums(self, tally: Tally, groups: Column[str] | None, keys: Sequence[str]) -> Floats:
        """Shaped (groups, keys, width)."""
        position = {key: index for index, key in enumerate(keys)}
        places = np.array(
            [position.get(key, len(keys) - 1) if self.key else 0 for key in tally.keys], dtype=np.intp
        )
        shape = (len(groups.values) if groups else 1, len(keys), tally.width)
        cell_of_column = (places[:, None] * tally.width + np.arange(tally.width)).ravel()
        cells, counts = cell_of_column, tally.total().ravel()
        if groups:
            firsts = np.repeat(groups.codes * (shape[1] * shape[2]), np.diff(tally.matrix.indptr))
            cells, counts = cell_of_column[tally.matrix.indices] + firsts, tally.matrix.data
        return np.bincount(cells, counts, math.prod(shape)).astype(np.float64).reshape(shape)
