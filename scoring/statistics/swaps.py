"""Which blocks each shuffle swaps, and what that takes from an entry's sums."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.counts import Tally
from scoring.items import Indices
from scoring.statistics.parts import SummedPart
from scoring.statistics.sparse_rows import GOLDEN, row_marks, scrambled, widened

WORD = 64
SLAB = 255
"""How many blocks' swaps are held at a time, unless there are many more columns. Their number fits a byte."""

Swaps = Callable[[Indices, range], NDArray[np.uint8]]
"""For some blocks and a run of shuffles that starts at a multiple of WORD: 1 where the block is swapped."""


def random_swaps(blocks: int, seed: int) -> Swaps:
    """Each block has a SplitMix64 stream of its own, so its swaps are the same in every pair."""
    streams = np.random.SFC64(seed).random_raw(blocks)

    def swaps(chosen: Indices, run: range) -> NDArray[np.uint8]:
        steps = np.arange(run.start // WORD, -(-run.stop // WORD), dtype=np.uint64) * GOLDEN
        words = scrambled(streams[chosen, None] + steps).astype("<u8", copy=False)
        return np.unpackbits(words.view(np.uint8), axis=1, count=len(run))

    return swaps


def every_swap(blocks: Indices) -> Swaps:
    """Shuffle s swaps those of `blocks` whose bits are set in s."""
    return lambda chosen, run: (
        np.arange(run.start, run.stop) >> blocks.searchsorted(chosen)[:, None] & 1
    ).astype(np.uint8)


class BlockDeltas:
    """What each block of an entry counts beyond that of a base entry. Most blocks count the same."""

    def __init__(self, entry: SummedPart, base: SummedPart) -> None:
        self.keys: Sequence[str] = sorted({*entry.distinct.keys, *base.distinct.keys})
        self.width = entry.distinct.width
        self._slabs: list[tuple[Indices, bool, sparse.csc_array]] = []
        own, other = (side.distinct.with_keys(self.keys).matrix for side in (entry, base))
        pairs, pair_of = np.unique(
            entry.codes.astype(np.int64) * other.shape[0] + base.codes, return_inverse=True
        )
        rows = own[pairs // other.shape[0]] - other[pairs % other.shape[0]]
        reach = np.bincount(pair_of) @ abs(rows)
        self._type = _choose_type(rows.data, reach)
        total = widened(entry.total, entry.distinct.keys, self.keys)[..., None]
        self.total: NDArray = total.astype(_choose_type(total, reach + abs(total).ravel()))
        """The entry's own sums, shaped (keys, width, 1)."""
        marks = row_marks(Tally(tuple(self.keys), self.width, rows))[pair_of]
        differing = np.flatnonzero(np.diff(rows.indptr)[pair_of])
        differing = differing[np.argsort(marks[differing], kind="stable")]
        rows = rows.astype(self._type)
        # Each slab adds to every column, which must not be most of its work.
        size = max(SLAB, rows.shape[1] // 2)
        for start in range(0, len(differing), size):
            blocks = differing[start : start + size]
            # Where all blocks have the same excess, as under accuracy, only the number of swaps matters.
            alike = size == SLAB and marks[blocks[0]] == marks[blocks[-1]]
            self._slabs.append((blocks, alike, rows[pair_of[blocks[:1] if alike else blocks]].T))

    def swapped(self, swaps: Swaps, run: range) -> NDArray:
        """The sum over the blocks that each shuffle swaps, shaped (keys, width, shuffles)."""
        sums: NDArray = np.zeros((len(self.keys) * self.width, len(run)), self._type)
        for blocks, alike, columns in self._slabs:
            times = swaps(blocks, run)
            if alike:
                times = times.sum(axis=0, dtype=np.uint8, keepdims=True)
            sums += columns @ times.astype(self._type)
        return sums.reshape(len(self.keys), self.width, len(run))


def _choose_type(values: NDArray, reach: NDArray) -> type:
    """Small whole numbers are quickest. Two entries' sums are added, so each may use half of the range."""
    return np.int16 if not np.any(values % 1) and reach.max(initial=0) < 2**14 else np.float64
