"""What one metric needs of one entry, block by block: sums, or the items' own values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.counts import Floats, Metric, Tally, membership
from scoring.item_metrics import Weighted
from scoring.items import Indices
from scoring.metrics import GOLD, PREDICTED, RIGHT
from scoring.statistics.sparse_rows import row_marks

CELLS = 2**19
"""How many numbers a metric is given at a time: enough to hide Python, few enough to stay in the cache."""


@dataclass(frozen=True, eq=False)
class SummedPart:
    """Blocks with equal sums share a row, so 100,000 single-item blocks take little room."""

    metric: Metric
    distinct: Tally
    codes: NDArray[np.int32]
    """Each block's row in `distinct`."""

    @classmethod
    def of(cls, metric: Metric, tally: Tally, blocks: Indices, size: int) -> "SummedPart":
        sums = tally.summed(blocks, size)
        _, first, codes = np.unique(row_marks(sums), return_index=True, return_inverse=True)
        return cls(metric, Tally(tally.keys, tally.width, sums.matrix[first]), codes.astype(np.int32))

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

    def weighted_scores(self, weights: NDArray) -> Floats:
        """From the blocks' weights, shaped (blocks, weightings)."""
        sums = self.distinct.matrix.T @ (self._members @ weights)
        return self.metric(sums.T.reshape(weights.shape[1], *self.total.shape))

    def scores_without_each_block(self) -> Floats:
        return self._scores_without_each_row[self.codes]

    def scores_with_one_more_error(self) -> Floats:
        """With one more miss, or one more false alarm, in each class of the gold. Only facts have them."""
        total = self.total
        if total.shape[1] != 3 or np.any(total % 1) or np.any(total[:, [RIGHT]] > total):
            return np.empty(0)
        cells = np.add.outer(3 * np.flatnonzero(total[:, GOLD]), [GOLD, PREDICTED]).ravel()
        return self._scores_with(membership(cells, total.size).T.tocsr())

    @cached_property
    def _members(self) -> sparse.csc_array:
        return membership(self.codes, self.distinct.matrix.shape[0])

    @cached_property
    def _scores_without_each_row(self) -> Floats:
        return self._scores_with(-self.distinct.matrix)

    def _scores_with(self, changes: sparse.csr_array) -> Floats:
        """Each row changes few sums, so copies of the total are changed in place and put right again."""
        size, step = changes.shape[0], CELLS // max(1, changes.shape[1]) + 1
        sums = np.repeat(self.total.T[:, None], min(size, step), axis=1).astype(np.float64, copy=False)
        rows = np.repeat(np.arange(size) % step, np.diff(changes.indptr))
        keys, numbers = np.divmod(changes.indices, self.distinct.width)
        scores = np.empty(size)
        for start in range(0, size, step):
            stop = min(size, start + step)
            own = slice(changes.indptr[start], changes.indptr[stop])
            cells = numbers[own], rows[own], keys[own]
            before = sums[cells]
            np.add.at(sums, cells, changes.data[own])
            scores[start:stop] = self.metric(sums[:, : stop - start].transpose(1, 2, 0))
            sums[cells] = before
        return scores


@dataclass(frozen=True, eq=False)
class ItemPart:
    """Items with equal values share a row, so a clustering has only as many as it has pairs of clusters."""

    metric: Metric
    distinct: Tally
    members: sparse.csc_array
    """How many items each row of `distinct` has in each block."""

    @classmethod
    def of(cls, metric: Metric, tally: Tally, blocks: Indices, size: int) -> "ItemPart":
        marks = row_marks(tally)
        rows = np.flatnonzero(marks)
        _, first, codes = np.unique(marks[rows], return_index=True, return_inverse=True)
        # The order of the items keeps memory access in order, where each is a row and a block of its own.
        order = np.argsort(first)
        cells = (np.ones(len(rows), np.float32), (np.argsort(order)[codes], blocks[rows]))
        distinct = Tally(tally.keys, tally.width, tally.matrix[rows[first[order]]])
        return cls(metric, distinct, sparse.csc_array(cells, shape=(len(first), size)))

    @cached_property
    def score(self) -> float:
        return float(self.weighted_scores(np.ones((self.members.shape[1], 1)))[0])

    def marks(self) -> NDArray[np.uint64]:
        """Per block, a number that another entry has too if its values there are the same."""
        return self.members.astype(np.uint64).T @ row_marks(self.distinct)

    def weighted_scores(self, weights: NDArray) -> Floats:
        """From the blocks' weights, shaped (blocks, weightings)."""
        if not self.members.shape[0]:
            return self.metric.settle(np.full(weights.shape[1], np.nan))
        step = max(8, CELLS // self.members.shape[0])
        runs = (weights[:, start : start + step] for start in range(0, weights.shape[1], step))
        return self.metric.settle(np.concatenate([self._formula(self.members @ run) for run in runs]))

    @cached_property
    def _formula(self) -> Weighted:
        return self.metric.formula(self.distinct.dense())
