"""Metrics that are not sums: functions of every item's values, under many weightings of the items at once.

An item with weight 2 counts as two equal items. Each formula does its sorting once, and returns a function
from weights shaped (items, weightings) to a score per weighting.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from scoring.counts import Counts, Floats, Metric, Tally, membership, rows_by_group
from scoring.items import Column, Indices, Mask
from scoring.metrics import ratio
from scoring.tallies import distinct
from scoring.values import columns

Weighted = Callable[[NDArray], Floats]
DENSE_CELLS = 2**18
"""A larger table of clusters is nearly empty, and is matched as a graph."""
RUN = 16
"""NumPy's running sums down a column are slow, so runs of this many rows are summed by a matrix product."""


@dataclass(frozen=True)
class ItemMetric(Metric):
    """Its formula takes values shaped (items, keys, width), and returns a `Weighted`.

    It never sees an item whose values are all 0.
    """

    @property
    def test(self) -> str:
        return "bootstrap"

    def tally_of(self, counts: Counts) -> Tally:
        return counts.joined(self.tally, *self.extra_tallies)

    def score_items(self, counts: Counts) -> float:
        return float(self.settle(self._score(self.tally_of(counts).dense())))

    def scores_by_group(self, counts: Counts, groups: Column[str]) -> Floats:
        values = self.tally_of(counts).dense()
        return np.array([self._score(values[rows]) for rows in rows_by_group(groups)])

    def _score(self, values: Floats) -> Floats:
        is_counted = np.einsum("ikw->i", values != 0)
        counted = values if is_counted.all() else values[is_counted]
        return self.formula(counted)(np.ones((len(counted), 1)))[0] if len(counted) else np.array(np.nan)


def pairs(gold: ArrayLike, predicted: ArrayLike, where: Mask | None = None) -> Tally:
    """For `spearman`, two numbers per item. For the clustering formulas, the numbers of its two clusters."""
    return columns(gold, predicted, 1, where=where)


def class_scores(
    is_gold: Mask, scores: ArrayLike, classes: Sequence[str] = ("all",), where: Mask | None = None
) -> Tally:
    """For `auc`. Both arrays are shaped (items, classes), or (items,) for one class against the rest."""
    return columns(is_gold, ~is_gold, scores, where=where, keys=classes)


def _find_ties(values: Floats) -> tuple[Indices, int]:
    """The place of each value among the distinct ones, and room for those in whole runs."""
    levels, codes = np.unique(values, return_inverse=True)
    return codes, -(-len(levels) // RUN) * RUN


def _centred_ranks(totals: NDArray) -> NDArray:
    """From the weight of each distinct value: the weight below it, and half its own, less half of all."""
    runs = totals.reshape(-1, RUN, totals.shape[1])
    ranks = (np.tri(RUN) - np.eye(RUN) / 2).astype(totals.dtype) @ runs
    own = ranks[:, -1] + runs[:, -1] / 2
    ends = own.cumsum(axis=0)
    ranks += (ends - own - ends[-1] / 2)[:, None]
    return ranks.reshape(totals.shape)


def spearman(values: Floats) -> Weighted:
    """Pearson's correlation of the ranks, where ties share their mean rank. NaN if a side is constant."""
    ties = (_find_ties(values[:, 0, side]) for side in (0, 1))
    sides = [(codes, membership(codes, size)) for codes, size in ties]

    def weighted(weights: NDArray) -> Floats:
        spread, ranks = np.ones(weights.shape[1]), []
        for codes, members in sides:
            totals = members @ weights
            centred = _centred_ranks(totals)
            spread *= np.einsum("ir,ir,ir->r", totals, centred, centred)
            ranks.append(centred.take(codes, axis=0))
        return np.clip(ratio(np.einsum("ir,ir,ir->r", weights, *ranks), np.sqrt(spread)), -1, 1)

    return weighted


def auc(values: Floats) -> Weighted:
    """The mean area under the ROC curve of each class against the rest, over those that have both sides."""
    classes = []
    for is_gold, is_other, scores in values.transpose(1, 2, 0):
        if is_gold.any():
            codes, size = _find_ties(scores)
            classes.append([membership(codes, size, side > 0) for side in (is_gold, is_other)])

    def weighted(weights: NDArray) -> Floats:
        areas = np.empty((len(classes), weights.shape[1]))
        for area, sides in zip(areas, classes, strict=True):
            gold, other = (side @ weights for side in sides)
            couples = np.einsum("ir->r", gold) * np.einsum("ir->r", other)
            area[:] = 0.5 + ratio(np.einsum("ir,ir->r", gold, _centred_ranks(other)), couples)
        return ratio(np.nansum(areas, axis=0), np.isfinite(areas).sum(axis=0))

    return weighted


class _Contingency:
    """The filled cells of the table of gold clusters against predicted ones."""

    def __init__(self, values: Floats) -> None:
        numbers = (values[:, 0, side].astype(np.intp) for side in (0, 1))
        gold, predicted = (distinct(own - own.min(), int(np.ptp(own)) + 1)[1] for own in numbers)
        self.shape = (int(gold.max()) + 1, int(predicted.max()) + 1)
        filled, cells = distinct(gold * self.shape[1] + predicted, self.shape[0] * self.shape[1])
        self.places = np.divmod(filled, self.shape[1])
        self._cells = membership(cells, len(filled))
        self._margins = list(map(membership, self.places, self.shape))

    def sizes(self, weights: NDArray) -> list[Floats]:
        """Of the cells, of the gold's clusters, of the entry's, and of the whole."""
        cells = (self._cells @ weights).astype(np.float64)
        return [cells, *(margin @ cells for margin in self._margins), cells.sum(axis=0, keepdims=True)]


def matched_accuracy(values: Floats) -> Weighted:
    """The share of items that are right under the best one-to-one matching of clusters."""
    table = _Contingency(values)
    match = _match_dense if table.shape[0] * table.shape[1] <= DENSE_CELLS else _match_sparse

    def weighted(weights: NDArray) -> Floats:
        cells, *_, whole = table.sizes(weights)
        return ratio(np.fromiter(match(table, cells.T), np.float64), whole[0])

    return weighted


def _match_dense(table: _Contingency, weightings: Floats) -> Iterator[float]:
    from scipy.optimize import linear_sum_assignment  # It is slow to import, and few tasks need it.

    step = DENSE_CELLS // (table.shape[0] * table.shape[1])
    for start in range(0, len(weightings), step):
        run = weightings[start : start + step]
        costs = np.zeros((len(run), *table.shape))
        costs[:, *table.places] = -run
        rows, columns = np.array(list(map(linear_sum_assignment, costs))).transpose(1, 0, 2)
        yield from -costs[np.arange(len(run))[:, None], rows, columns].sum(axis=1)


def _match_sparse(table: _Contingency, weightings: Floats) -> Iterator[float]:
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # Each gold cluster gets a spare partner, so that all can be matched. An edge of 0 would be no edge.
    spare = np.arange(table.shape[0])
    edges = np.r_[table.places[0], spare], np.r_[table.places[1], table.shape[1] + spare]
    for cells in weightings:
        graph = sparse.csr_array((np.r_[cells, 0 * spare] + 1, edges))
        yield graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum() - len(spare)


def nmi(values: Floats) -> Weighted:
    """Mutual information over the mean of the two entropies. It is 1 if both sides are one cluster."""
    from scipy.special import xlogy  # It takes much memory, and few tasks need it.

    table = _Contingency(values)

    def weighted(weights: NDArray) -> Floats:
        *parts, whole = table.sizes(weights)
        joint, gold, predicted = (-xlogy(p := ratio(part, whole), p).sum(axis=0) for part in parts)
        return np.where(joint == 0, 1, np.clip(2 - ratio(2 * joint, gold + predicted), 0, 1))

    return weighted


def ari(values: Floats) -> Weighted:
    """The share of pairs of items on which both sides agree, adjusted for chance. It is in −0.5..1."""
    table = _Contingency(values)

    def weighted(weights: NDArray) -> Floats:
        both, gold, predicted, every = ((size * (size - 1)).sum(axis=0) for size in table.sizes(weights))
        chance = ratio(gold * predicted, every)
        is_equal = (both == gold) & (both == predicted)
        return np.where(is_equal, 1, ratio(both - chance, (gold + predicted) / 2 - chance))

    return weighted
