"""Sparse rows of counts: lining up their columns, and finding the equal ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.counts import Counts, Floats, Metric, Tally
from scoring.items import Indices

POOLED = ("",)


def tally_for(metric: Metric, counts: Counts) -> Tally:
    """What the metric reads, with the keys pooled into one unless it tells them apart."""
    tally = counts.tallies[metric.tally]
    if metric.per_key:
        return tally
    return _moved(tally, POOLED, np.zeros(len(tally.keys), np.intp))


def with_keys(tally: Tally, keys: Sequence[str]) -> Tally:
    """The same counts under a longer list of keys."""
    if tally.keys == tuple(keys):
        return tally
    place = {key: index for index, key in enumerate(keys)}
    return _moved(tally, tuple(keys), np.array([place[key] for key in tally.keys], np.intp))


def widened(sums: Floats, keys: Sequence[str], more: Sequence[str]) -> Floats:
    """Sums whose first axis is `keys`, under a longer list of keys."""
    place = {key: index for index, key in enumerate(more)}
    wider = np.zeros((len(more), *sums.shape[1:]))
    wider[[place[key] for key in keys]] = sums
    return wider


def _moved(tally: Tally, keys: tuple[str, ...], places: Indices) -> Tally:
    old, width = tally.matrix, tally.width
    columns = (places[:, None] * width + np.arange(width)).ravel()[old.indices]
    matrix = sparse.csr_array(
        (old.data.astype(np.float64), columns, old.indptr.copy()), shape=(old.shape[0], len(keys) * width)
    )
    matrix.sum_duplicates()
    return Tally(keys, width, matrix)


def summed(matrix: sparse.csr_array, groups: Indices, size: int) -> sparse.csr_array:
    """One row per group: the sum of the rows in it."""
    rows = len(groups)
    members = sparse.csc_array((np.ones(rows), groups, np.arange(rows + 1)), shape=(size, rows))
    return members.tocsr() @ matrix


def equal_rows(matrix: sparse.csr_array, *, up_to_sign: bool = False) -> tuple[Indices, Indices]:
    """The first row of each kind, and the kind of each row. Rows are told apart by a 64-bit hash."""
    matrix.eliminate_zeros()
    matrix.sort_indices()
    values = matrix.data.astype(np.float64)
    if up_to_sign:
        values *= np.sign(values[np.repeat(matrix.indptr[:-1], np.diff(matrix.indptr))])
    cells = scrambled(scrambled(values.view(np.uint64)) + matrix.indices.astype(np.uint64))
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells)])
    _, first, kinds = np.unique(np.diff(running[matrix.indptr]), return_index=True, return_inverse=True)
    return first, kinds


def scrambled(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's mixing step: a one-to-one map under which sums of different words do not coincide."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
