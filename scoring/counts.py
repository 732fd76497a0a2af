"""Additive per-item counts, and the metrics that are functions of their sums."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.items import Column, Indices, Mask
from scoring.ranking import defined
from scoring.scales import Scale

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Tally:
    """`width` numbers per item and key, such as (right, predicted, gold) per intent.

    Column `k * width + j` holds number `j` of key `k`. Keys are sorted, and differ from entry to entry: a key
    that is absent counts as zeros, and a key that is all zeros changes no metric.
    """

    keys: tuple[str, ...]
    width: int
    matrix: sparse.csr_array

    def total(self) -> Floats:
        """The sums over all items, shaped (keys, width)."""
        sums = np.bincount(self.matrix.indices, self.matrix.data, self.matrix.shape[1])
        return sums.astype(np.float64).reshape(len(self.keys), self.width)

    def only(self, where: Mask) -> "Tally":
        """The same rows, with zeros for the items that `where` leaves out."""
        lengths = np.diff(self.matrix.indptr)
        kept = np.repeat(where, lengths)
        ends = np.cumsum(np.r_[0, lengths * where], dtype=self.matrix.indptr.dtype)
        cells = (self.matrix.data[kept], self.matrix.indices[kept], ends)
        return Tally(self.keys, self.width, sparse.csr_array(cells, shape=self.matrix.shape))

    def take(self, rows: Indices) -> "Tally":
        """These rows alone, without the keys that only other rows use."""
        matrix = self.matrix[rows]
        used = np.unique(matrix.indices[matrix.data != 0] // self.width)
        columns = (used[:, None] * self.width + np.arange(self.width)).ravel()
        return Tally(tuple(self.keys[key] for key in used), self.width, matrix[:, columns])


@dataclass(frozen=True, eq=False)
class Counts:
    """All that metrics, breakdowns and statistics need to know about one entry."""

    tallies: Mapping[str, Tally]

    def take(self, rows: Indices) -> "Counts":
        return Counts({name: tally.take(rows) for name, tally in self.tallies.items()})


@dataclass(frozen=True)
class Metric:
    """A score. Unless it says otherwise, it lies in 0..1, higher is better, and 0 of 0 scores 0."""

    name: str
    title: str
    description: str
    tally: str
    formula: Callable[[Floats], Floats]
    """From sums shaped (..., keys, width) to values shaped (...); NaN for a ratio of 0 to 0."""
    per_key: bool = False
    """Whether the formula tells keys apart, as a macro average does. If not, keys may be pooled first."""
    _: KW_ONLY
    lower_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    decimals: int = 4
    undefined: str = ""
    """When there is no score, to follow "It is undefined when": "all predictions are equal"."""

    @property
    def scale(self) -> Scale:
        return Scale(self.lower_is_better, self.bounds, self.decimals)

    @property
    def can_be_undefined(self) -> bool:
        """0 stands in for NaN only where it is the worst score there is."""
        return bool(self.undefined) or self.lower_is_better or self.bounds[0] != 0

    def __call__(self, sums: Floats) -> Floats:
        """The scores, with NaN where they are undefined."""
        values = self.formula(sums)
        return np.where(np.isfinite(values), values, np.nan if self.can_be_undefined else 0.0)[()]

    def score(self, counts: Counts) -> float | None:
        return defined(float(self(counts.tallies[self.tally].total())))

    def scores_by_group(self, counts: Counts, groups: Column[str]) -> Floats:
        """A score for each of `groups.values`, with NaN where a group has none, even 0 of 0."""
        tally = counts.tallies[self.tally]
        members = sparse.csc_array(
            (np.ones(len(groups)), groups.codes, np.arange(len(groups) + 1)),
            shape=(len(groups.values), len(groups)),
        )
        return self.formula(
            (members @ tally.matrix).toarray().reshape(len(groups.values), len(tally.keys), tally.width)
        )
