"""Additive per-item counts, and the metrics that are functions of their sums."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.items import Column, Indices, Mask
from scoring.ranking import defined
from scoring.scales import UNDEFINED, Scale

Floats = NDArray[np.float64]

LEFT_OUT = ":left-out"
"""The tally whose keys are the groups that an entry leaves out. Most entries have none."""


def membership(groups: NDArray[np.integer], size: int, where: Mask | None = None) -> sparse.csc_array:
    """Shaped (groups, rows). Multiplying by it sums the rows of each group, or those that `where` says."""
    ends = np.arange(len(groups) + 1) if where is None else np.r_[0, where.cumsum()]
    kept = groups if where is None else groups.compress(where)
    return sparse.csc_array((np.ones(len(kept), np.float32), kept, ends), shape=(size, len(groups)))


def rows_by_group(groups: Column[Any]) -> list[Indices]:
    ends = np.bincount(groups.codes, minlength=len(groups.values)).cumsum()
    return np.split(np.argsort(groups.codes, kind="stable"), ends)[:-1]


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
        return self._total.copy()

    @cached_property
    def _total(self) -> Floats:
        sums = np.ones(self.matrix.shape[0]) @ self.matrix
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
        if len(used) == len(self.keys):
            return Tally(self.keys, self.width, matrix)
        columns = (used[:, None] * self.width + np.arange(self.width)).ravel()
        return Tally(tuple(self.keys[key] for key in used), self.width, matrix[:, columns])

    def dense(self) -> Floats:
        """Shaped (rows, keys, width)."""
        return self.matrix.toarray().reshape(self.matrix.shape[0], len(self.keys), self.width)

    def summed(self, groups: Indices, size: int) -> "Tally":
        """One row per group: the sum of the rows in it."""
        members = membership(groups, size).tocsr().astype(np.float64)
        return Tally(self.keys, self.width, members @ self.matrix)

    def pooled(self) -> "Tally":
        """All keys as one."""
        return self._moved(("",), self.width, np.tile(np.arange(self.width), len(self.keys)))

    def with_keys(self, keys: Sequence[str], width: int | None = None, first: int = 0) -> "Tally":
        """The same counts under a longer list of keys, and perhaps as numbers `first`… of a greater width."""
        width = width or self.width
        if (self.keys, self.width) == (tuple(keys), width):
            return self
        place = {key: index for index, key in enumerate(keys)}
        starts = np.array([place[key] * width + first for key in self.keys], np.intp)
        return self._moved(tuple(keys), width, (starts[:, None] + np.arange(self.width)).ravel())

    def _moved(self, keys: tuple[str, ...], width: int, columns: Indices) -> "Tally":
        old = self.matrix
        cells = (
            old.data.astype(np.float64),
            columns.astype(old.indices.dtype).take(old.indices),
            old.indptr.copy(),
        )
        matrix = sparse.csr_array(cells, shape=(old.shape[0], len(keys) * width))
        matrix.sum_duplicates()
        return Tally(keys, width, matrix)


@dataclass(frozen=True, eq=False)
class Counts:
    """All that metrics, breakdowns and statistics need to know about one entry."""

    tallies: Mapping[str, Tally]

    @property
    def left_out(self) -> tuple[str, ...]:
        """The groups that the entry does not have. With any, it has no score on the whole."""
        return self.tallies[LEFT_OUT].keys if LEFT_OUT in self.tallies else ()

    def take(self, rows: Indices) -> "Counts":
        return Counts({name: tally.take(rows) for name, tally in self.tallies.items()})

    def joined(self, *names: str) -> Tally:
        """One tally, or several side by side: each key has the first's numbers, then the second's."""
        if len(names) == 1:
            return self.tallies[names[0]]
        tallies = [self.tallies[name] for name in names]
        keys = sorted({key for tally in tallies for key in tally.keys})
        *firsts, width = accumulate((tally.width for tally in tallies), initial=0)
        first, *others = (t.with_keys(keys, width, at).matrix for t, at in zip(tallies, firsts, strict=True))
        return Tally(tuple(keys), width, sum(others, first))


@dataclass(frozen=True)
class Metric:
    """A score. Unless it says otherwise, it lies in 0..1, higher is better, and 0 of 0 scores 0."""

    name: str
    title: str
    description: str
    tally: str
    formula: Callable[[Floats], Any]
    """From sums shaped (..., keys, width) to values shaped (...); NaN for a ratio of 0 to 0."""
    per_key: bool = False
    """Whether the formula tells keys apart, as a macro average does. If not, keys may be pooled first."""
    _: KW_ONLY
    extra_tallies: tuple[str, ...] = ()
    """More tallies to read. Each key's numbers from these follow its numbers from `tally`."""
    lower_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    decimals: int = 4
    undefined: str = ""
    """When there is no score, to follow "It is undefined when": "all predictions are equal"."""
    lacking: str = UNDEFINED
    """What is printed then."""

    @property
    def scale(self) -> Scale:
        return Scale(self.lower_is_better, self.bounds, self.decimals, self.lacking)

    @property
    def can_be_undefined(self) -> bool:
        """0 stands in for NaN only where it is the worst score there is."""
        return bool(self.undefined) or self.lower_is_better or self.bounds[0] != 0

    @property
    def test(self) -> str:
        """How two entries are compared: by "randomization" or by the "bootstrap"."""
        return "randomization"

    def __call__(self, sums: Floats) -> Floats:
        return self.settle(self.formula(sums))

    def settle(self, values: Floats) -> Floats:
        """A formula's values as scores, which are NaN where they are undefined."""
        return np.where(np.isfinite(values), values, np.nan if self.can_be_undefined else 0.0)[()]

    def tally_of(self, counts: Counts) -> Tally:
        """What it reads, with the keys pooled unless it tells them apart."""
        tally = counts.joined(self.tally, *self.extra_tallies)
        return tally if self.per_key else tally.pooled()

    def score(self, counts: Counts) -> float | None:
        return None if counts.left_out else defined(self.score_items(counts))

    def score_items(self, counts: Counts) -> float:
        """Over all rows, whether or not the entry has them. NaN if it is undefined."""
        return float(self(counts.joined(self.tally, *self.extra_tallies).total()))

    def scores_by_group(self, counts: Counts, groups: Column[str]) -> Floats:
        """A score for each of `groups.values`, with NaN where a group has none, even 0 of 0."""
        return self.formula(self.tally_of(counts).summed(groups.codes, len(groups.values)).dense())
