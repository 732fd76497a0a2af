"""One entry's ratings as outside values, and how far raters agree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import msgspec
import numpy as np

from scoring.findings import input_error, quote
from scoring.outside.rating_tables import Row
from scoring.outside.values import Item, Series, Values


class Rated(msgspec.Struct, array_like=True):
    """All the scores that one item, or a whole entry, got for one metric."""

    metric: str
    item: Item | None
    weight: float
    scores: list[tuple[str, float]]
    """Each with its rater, who may have no name."""

    @property
    def values(self) -> list[float]:
        return [value for _, value in self.scores]


def collect(rows: Iterable[Row]) -> Values:
    """An item's value is its raters' mean, so that an item with more raters counts no more."""
    units: dict[tuple[str, str], Rated] = {}
    is_whole: dict[str, bool] = {}
    seen: set[tuple[str, ...]] = set()
    for row in rows:
        key = row.metric, row.item.name if row.item else ""
        unit = units.setdefault(key, Rated(row.metric, row.item, row.weight, []))
        if is_whole.setdefault(row.metric, not row.item) == bool(row.item):
            cause = f"rates one entry for {quote(row.metric)} both as a whole and per item"
            raise input_error(row.file, cause, "Give every row an id, or none.", row.place)
        if row.rater and (*key, row.rater) in seen:
            cause = f"has a second rating by {quote(row.rater)} of the same entry and item"
            raise input_error(row.file, cause, "Keep one. The items belong in a column id.", row.place)
        if row.weight != unit.weight or (row.weight != 1 and not row.item):
            hint = "Give each item one weight. A whole entry has none."
            raise input_error(row.file, "has a weight that does not fit", hint, row.place)
        seen.add((*key, row.rater))
        unit.scores.append((row.rater, row.value))
    return _to_values(list(units.values()))


def _to_values(units: Sequence[Rated]) -> Values:
    values = Values(details={"ratings": msgspec.to_builtins(units)})
    places: dict[str, int] = {}
    for unit in units:
        if unit.item is None:
            values.totals[unit.metric] = fmean(unit.values)
            continue
        if places.setdefault(unit.item.name, len(places)) == len(values.items):
            values.items.append(unit.item)
        series = values.series.setdefault(unit.metric, Series())
        series.places.append(places[unit.item.name])
        series.values.append(fmean(unit.values))
        series.weights.append(unit.weight)
    return values


def list_rated(values: Values) -> list[Rated]:
    return msgspec.convert(values.details.get("ratings", []), list[Rated])


class Agreement(NamedTuple):
    ratings: int
    raters: int
    """Of those who are named."""
    shared: int
    """How many outputs have two ratings or more."""
    alpha: float | None


def measure_agreement(units: Iterable[Rated]) -> dict[str, Agreement]:
    """By metric, over the units of all entries."""
    by_metric = defaultdict(list)
    for unit in units:
        by_metric[unit.metric].append(unit)
    found = {}
    for metric, own in by_metric.items():
        raters = [rater for unit in own for rater, _ in unit.scores]
        shared = [unit.values for unit in own if len(unit.scores) > 1]
        found[metric] = Agreement(len(raters), len(set(raters) - {""}), len(shared), _compute_alpha(shared))
    return found


def _compute_alpha(units: Sequence[Sequence[float]]) -> float | None:
    """Krippendorff's alpha on an interval scale: 1 - (variance within units) / (variance of all ratings)."""
    scores = np.array([score for unit in units for score in unit])
    if len(units) < 2 or not np.ptp(scores):
        return None
    sizes = np.array(list(map(len, units)))
    owners = np.repeat(np.arange(len(units)), sizes)
    squares = np.bincount(owners, (scores - (np.bincount(owners, scores) / sizes)[owners]) ** 2)
    return float(1 - (squares * sizes / (sizes - 1)).sum() / len(scores) / scores.var(ddof=1))
