"""Finding out whether a metric's counts are linear in an item's facts, which allows the fast search.

They are if each right fact adds the same numbers, each wrong fact too, and so does a label that equals the
gold's, on the items that count at all. Pooled precision, recall and F1 are, and so is accuracy. A task does
not have to say so: the model is fitted to what `Task.count` returns, and used only if it gives the exact
counts of every item for every entry, for the gold, and for all facts at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Counts, Floats, Metric
from scoring.ensembles.pool import Pool
from scoring.ensembles.vote import is_constrained
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.items import Column
from scoring.progress import Progress

FITTED = 5
"""How many labellings the model is fitted to. It is checked on all."""


@dataclass(frozen=True, eq=False)
class Linear:
    """The sums are `base` + (right facts, wrong facts, right labels) @ `gains`, over the items that count."""

    base: Floats
    gains: Floats
    counted: NDArray[np.bool_]


def fit_linear(pool: Pool, matrix: VoteMatrix, metric: Metric, progress: Progress) -> Linear | None:
    if metric.per_key or is_constrained(pool.test_set.task):
        return None
    observed = _observations(pool, matrix, metric)
    empty_features, empty_counts = next(observed)
    changes = ((features - empty_features, counts - empty_counts) for features, counts in observed)
    first = list(islice(changes, FITTED))
    counted = np.any([counts.any(axis=1) for _, counts in first], axis=0)
    inputs, outputs = (
        np.concatenate([side[counted] for side in sides]) for sides in zip(*first, strict=True)
    )
    gains = np.linalg.lstsq(inputs.T @ inputs, inputs.T @ outputs)[0].round()
    for done, (features, counts) in enumerate(chain(first, changes)):
        if not np.array_equal((features * counted[:, None]) @ gains, counts):
            return None
        progress(done / (len(pool) + 2))
    return Linear(empty_counts.sum(axis=0) - empty_features[counted].sum(axis=0) @ gains, gains, counted)


def _observations(pool: Pool, matrix: VoteMatrix, metric: Metric) -> Iterator[tuple[Floats, Floats]]:
    """Each item's features and counts: for no facts, the gold's, all facts, and then each entry's."""
    test_set, items, size = pool.test_set, matrix.items, len(pool.test_set.items)
    in_gold = np.bincount(items[matrix.right], minlength=size)

    def observe(given: NDArray[np.bool_], counts: Counts) -> tuple[Floats, Floats]:
        right = np.bincount(items[given & matrix.right], minlength=size)
        wrong = np.bincount(items[given], minlength=size) - right
        features = np.stack([right, wrong, (right == in_gold) & (wrong == 0)], axis=1, dtype=np.float64)
        return features, metric.tally_of(counts).matrix.toarray()

    nothing = np.zeros(len(items), bool)
    yield observe(nothing, test_set.count(Column(np.zeros(size, np.intp), [frozenset()])))
    yield observe(matrix.right, test_set.count(test_set.gold))
    facts = [matrix.facts[number] for number in matrix.fact.tolist()]
    everything = Column.of(frozenset(facts[start:end]) for start, end in pairwise(matrix.starts.tolist()))
    yield observe(~nothing, test_set.count(everything))
    for rank in range(len(pool)):
        yield observe(matrix.given_by(rank), pool.counts(rank))
