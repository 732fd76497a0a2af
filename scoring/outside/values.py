"""What one source says of one entry, by metric: a score as a whole, or a value and a weight per item."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from scipy import sparse

from scoring.counts import Counts, Tally
from scoring.files import File
from scoring.findings import input_error, quote
from scoring.items import Indices
from scoring.outside.metrics import tally_name
from scoring.problems import EXAMPLES
from scoring.testset import TestSet
from scoring.values import ratios


class Item(msgspec.Struct, frozen=True, array_like=True):
    id: str
    group: str = ""
    block: str = ""

    @property
    def name(self) -> str:
        """Ids need only be unique within a group."""
        return f"{self.group}/{self.id}" if self.group else self.id


class Series(msgspec.Struct):
    """One metric's rows. An item that has several gets their sums, and one that has none does not count."""

    places: list[int] = []
    """In `Values.items`."""
    values: list[float] = []
    weights: list[float] = []


class Values(msgspec.Struct, omit_defaults=True):
    totals: dict[str, float] = {}
    """The metrics that have no `series`."""
    items: list[Item] = []
    series: dict[str, Series] = {}
    refusal: str = ""
    """Why the entry is refused, for its team."""
    details: dict[str, Any] = {}
    """Whatever else its source keeps, such as each rater's own scores."""

    @classmethod
    def parse(cls, file: File) -> "Values":
        try:
            values = msgspec.json.decode(file.data, type=cls)
        except msgspec.DecodeError as error:
            raise input_error(file.name, "holds no scores from an export", "Export again.") from error
        for each in values.series.values():
            is_even = len(each.places) == len(each.values) == len(each.weights)
            if not is_even or not all(0 <= place < len(values.items) for place in each.places):
                raise input_error(file.name, "holds damaged scores", "Export again.")
        return values

    def file(self) -> File:
        return File("values.json", msgspec.json.encode(self))

    @property
    def scores(self) -> dict[str, float]:
        """Over all items."""
        series = {name: each for name, each in self.series.items() if any(each.weights)}
        return self.totals | {name: sum(each.values) / sum(each.weights) for name, each in series.items()}

    def _find(self, ids: Sequence[str]) -> list[int]:
        rows = {name: row for row, name in enumerate(ids)}
        return [rows.get(item.name, rows.get(item.id, -1)) for item in self.items]

    def locate(self, ids: Sequence[str]) -> Indices:
        """Where each item is among these ids, which must have them all."""
        found = self._find(ids)
        if unknown := [quote(item.name) for item, row in zip(self.items, found, strict=True) if row < 0]:
            cause = "The scores are for items that the gold does not have"
            raise input_error("", cause, "Use the gold's ids.", *unknown[:EXAMPLES])
        return np.array(found, np.intp)

    def tallies(self, ids: Sequence[str]) -> dict[str, Tally]:
        """A row for each of these ids. Other items, which corrected gold has dropped, are left out."""
        rows = np.array(self._find(ids), np.intp) + 1
        tallies = {}
        for name, each in self.series.items():
            values, weights = (
                np.bincount(rows[each.places], n, len(ids) + 1)[1:] for n in (each.values, each.weights)
            )
            tallies[tally_name(name)] = ratios(values, weights)
        return tallies


def pad_counts(counts: Counts, test_set: TestSet) -> Counts:
    """A custom track's stored counts, with zeros for the items that have become known since."""
    padded, size = dict(test_set.count(test_set.gold).tallies), len(test_set.items)
    for name, tally in counts.tallies.items():
        if name not in padded:
            matrix = sparse.csr_array(tally.matrix, copy=True)
            matrix.resize(size, matrix.shape[1])
            padded[name] = Tally(tally.keys, tally.width, matrix)
    return Counts(padded)
