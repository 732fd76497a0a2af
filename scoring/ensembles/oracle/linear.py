"""The fast scorer: where counts are linear, they are weighted sums of conditions on vote masks.

A fact is counted if its mask passes the vote. A label is right if the masks of the gold's facts all pass and
no other does. Equal conditions are merged, so the work depends on the distinct masks and not on the items.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats, Metric
from scoring.ensembles.oracle import linear_kernels
from scoring.ensembles.oracle.linear_fit import Linear
from scoring.ensembles.oracle.subsets import (
    Scored,
    Words,
    as_integers,
    as_words,
    best_in_run,
    best_of,
    merits,
)
from scoring.ensembles.rules import FactRule
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.items import Indices
from scoring.progress import Progress, in_threads

RUN = 16 * linear_kernels.SUBSETS
LISTED = 64
"""How many subsets a thread scores at a time: of all subsets in order, and of a list."""


@dataclass(frozen=True, eq=False)
class Terms:
    """Term t adds its weight if each mask from `starts[t]` up to `starts[t + 1]` fares as `passes` says."""

    weights: NDArray[np.int64]
    starts: Indices
    masks: Words
    passes: NDArray[np.bool_]


class LinearScorer:
    exact_up_to = 26
    beam = 32

    def __init__(self, entries: int, matrix: VoteMatrix, linear: Linear, metric: Metric) -> None:
        self.entries, self.words = entries, matrix.masks.shape[1]
        self.base, self.metric = linear.base, metric
        counted = linear.counted[matrix.items]
        features = (
            lambda: _fact_terms(matrix.masks[counted & matrix.right]),
            lambda: _fact_terms(matrix.masks[counted & ~matrix.right]),
            lambda: _label_terms(matrix, linear.counted),
        )
        self.features = [
            (gain, make()) for gain, make in zip(linear.gains, features, strict=True) if gain.any()
        ]

    def scores(self, rule: FactRule, subsets: Sequence[int], progress: Progress) -> Floats:
        def score(start: int) -> Floats:
            words = as_words(subsets[start : start + LISTED], self.words).T.copy()
            totals = [
                linear_kernels.totals_of_list(t.weights, t.starts, t.masks, t.passes, *rule, words)
                for _, t in self.features
            ]
            return self._values(totals, words.shape[1])

        return np.concatenate(in_threads(score, range(0, len(subsets), LISTED), progress))

    def best_of_all(self, rule: FactRule, progress: Progress) -> Scored:
        masks = np.concatenate([np.zeros((0, 1), np.uint64), *(terms.masks for _, terms in self.features)])
        table = linear_kernels.passing_sets(
            np.unique(masks % np.uint64(linear_kernels.SUBSETS)), rule.yes, rule.no
        )
        end = 2**self.entries

        def search(first: int) -> Scored:
            size = min(RUN, end - first)
            totals = [
                linear_kernels.totals_of_run(
                    t.weights, t.starts, t.masks[:, 0], t.passes, *rule, table, first, size
                )
                for _, t in self.features
            ]
            start = max(first, 1)  # The empty subset is no ensemble.
            return best_in_run(start, self._values(totals, size)[start - first :])

        return best_of(in_threads(search, range(0, end, RUN), progress))

    def sampled(self) -> "LinearScorer":
        return self

    def _values(self, totals: list[NDArray[np.int32]], size: int) -> Floats:
        sums = np.repeat(self.base[:, None], size, axis=1)
        for (gains, _), total in zip(self.features, totals, strict=True):
            for column in np.flatnonzero(gains):
                sums[column] += gains[column] * total
        return merits(self.metric, self.metric(sums.T[:, None, :]))


def _fact_terms(masks: Words) -> Terms:
    merged = Counter(as_integers(masks))
    return _terms({((mask,), ()): weight for mask, weight in merged.items() if mask}, masks.shape[1])


def _label_terms(matrix: VoteMatrix, counted: NDArray[np.bool_]) -> Terms:
    masks, right = as_integers(matrix.masks), matrix.right.tolist()
    merged: Counter[tuple[tuple[int, ...], tuple[int, ...]]] = Counter()
    for item, (start, end) in enumerate(pairwise(matrix.starts.tolist())):
        if not counted[item]:
            continue
        needed = {masks[b] for b in range(start, end) if right[b]}
        barred = {masks[b] for b in range(start, end) if not right[b]}
        # Under every rule, if a mask passes then so does one that contains it.
        if 0 in needed or any(mask & other == mask for mask in needed for other in barred):
            continue
        least = [m for m in needed if not any(other != m and other & m == other for other in needed)]
        most = [m for m in barred if not any(other != m and other & m == m for other in barred)]
        merged[tuple(sorted(least)), tuple(sorted(most, reverse=True))] += 1
    return _terms(merged, matrix.masks.shape[1])


def _terms(merged: dict[tuple[tuple[int, ...], tuple[int, ...]], int], words: int) -> Terms:
    """From the weight of each (masks that must pass, masks that must fail)."""
    # Neighbours then read the same rows of the table of passing sets.
    order = sorted(merged, key=lambda term: [mask % linear_kernels.SUBSETS for mask in term[0]])
    return Terms(
        np.array([merged[term] for term in order], np.int64),
        np.cumsum([0, *(len(needed) + len(barred) for needed, barred in order)]),
        as_words([mask for needed, barred in order for mask in needed + barred], words),
        np.array([b < len(needed) for needed, barred in order for b in range(len(needed + barred))], bool),
    )
