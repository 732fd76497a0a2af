"""What one source says of one entry, by metric: a score as a whole, or a value and a weight per item."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from scoring.counts import Tally
from scoring.files import File
from scoring.findings import input_error, quote
from scoring.items import Indices
from scoring.outside.metrics import tally_name
from scoring.problems import EXAMPLES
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

    def locate(self, rows: Mapping[str, int]) -> Indices:
        """Where each item is in a test set, whose `rows` are given by id."""
        found = [rows.get(item.name, rows.get(item.id, -1)) for item in self.items]
        if unknown := [quote(item.name) for item, row in zip(self.items, found, strict=True) if row < 0]:
            cause = "The scores are for items that the gold does not have"
            raise input_error("", cause, "Use the gold's ids.", *unknown[:EXAMPLES])
        return np.array(found, np.intp)

    def tallies(self, ids: Sequence[str]) -> dict[str, Tally]:
        """With a row for each of these ids."""
        rows = self.locate({name: row for row, name in enumerate(ids)})
        tallies = {}
        for name, each in self.series.items():
            values, weights = (
                np.bincount(rows[each.places], n, len(ids)) for n in (each.values, each.weights)
            )
            tallies[tally_name(name)] = ratios(values, weights)
        return tallies
