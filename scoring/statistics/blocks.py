"""One entry's counts summed by block, which is all that its tests and intervals need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Counts, Floats, Metric, Tally
from scoring.items import Column, Indices
from scoring.statistics.sparse_rows import row_marks, summed, tally_for

CELLS = 2**19
"""How many sums a metric is given at a time: enough to hide Python, few enough to stay in the cache."""


@dataclass(frozen=True, eq=False)
class BlockSums:
    """Blocks with equal sums share a row, so 100,000 single-item blocks take little room."""

    metric: Metric
    block: str
    """What a block is, such as "session"."""
    distinct: Tally
    codes: NDArray[np.int32]
    """Each block's row in `distinct`."""

    @property
    def blocks(self) -> int:
        return len(self.codes)

    @cached_property
    def total(self) -> Floats:
        matrix = self.distinct.matrix
        sums = np.bincount(self.codes, minlength=matrix.shape[0]) @ matrix
        return sums.reshape(len(self.distinct.keys), self.distinct.width)

    @cached_property
    def score(self) -> float:
        return float(self.metric(self.total))

    def marks(self) -> NDArray[np.uint64]:
        """Per block, a number that another entry has too if its sums there are the same."""
        return row_marks(self.distinct)[self.codes]

    def take(self, blocks: Indices) -> "BlockSums":
        return BlockSums(self.metric, self.block, self.distinct, self.codes[blocks])

    def scores_without_each_block(self) -> Floats:
        return self._scores_without_each_row[self.codes]

    @cached_property
    def _scores_without_each_row(self) -> Floats:
        matrix = self.distinct.matrix
        step = CELLS // max(1, matrix.shape[1]) + 1
        chunks = (matrix[start : start + step].toarray() for start in range(0, matrix.shape[0], step))
        return np.concatenate(
            [self.metric(self.total - c.reshape(len(c), *self.total.shape)) for c in chunks]
        )


def block_sums(counts: Counts, metric: Metric, blocks: Column[str], block: str) -> BlockSums:
    """Sum an entry's counts by `blocks`, which names each item's block; `block` says what those are."""
    tally = tally_for(metric, counts)
    matrix = summed(tally.matrix, blocks.codes, len(blocks.values))
    marks = row_marks(Tally(tally.keys, tally.width, matrix))
    _, first, codes = np.unique(marks, return_index=True, return_inverse=True)
    return BlockSums(metric, block, Tally(tally.keys, tally.width, matrix[first]), codes.astype(np.int32))
