"""Sparse rows of counts: lining up their columns, and finding the equal ones."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Tally

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""The step between the words of a SplitMix64 stream."""


def widened(sums: NDArray, keys: Sequence[str], more: Sequence[str]) -> NDArray:
    """Sums whose first axis is `keys`, under a longer list of keys. Both lists are sorted."""
    if len(keys) == len(more):
        return sums
    place = {key: index for index, key in enumerate(more)}
    wider = np.zeros((len(more), *sums.shape[1:]), sums.dtype)
    wider[[place[key] for key in keys]] = sums
    return wider


def row_marks(tally: Tally) -> NDArray[np.uint64]:
    """A 64-bit hash of each row. Equal rows get the same one whatever other keys their tallies have."""
    matrix, salts = tally.matrix, _salts(tuple(tally.keys), tally.width)
    cells = scrambled(scrambled(matrix.data.astype(np.float64).view(np.uint64)) + salts[matrix.indices])
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells * (matrix.data != 0))])
    return np.diff(running[matrix.indptr])


@lru_cache(maxsize=4)
def _salts(keys: tuple[str, ...], width: int) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(shake_128(key.encode()).digest(8 * width) for key in keys), "<u8")


def scrambled(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's mixing step: a one-to-one map under which sums of different words do not coincide."""
    words = words + GOLDEN
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words ^ (words >> np.uint64(31))
