"""Simulated counts, and metrics over them, that depend on no task."""

import numpy as np
from scipy import sparse

from scoring.counts import Counts, Metric, Tally
from scoring.items import Column
from scoring.statistics import block_sums


def _ratio(top, bottom):
    with np.errstate(invalid="ignore"):
        return top / bottom


def _mean_f1(sums):
    f1 = np.nan_to_num(_ratio(2 * sums[..., 0], sums[..., 1] + sums[..., 2]))
    present = sums[..., 2] > 0
    return _ratio((f1 * present).sum(-1), present.sum(-1))


ACCURACY = Metric("accuracy", "", "", "classes", lambda s: _ratio(s[..., 0].sum(-1), s[..., 2].sum(-1)))
MEAN_F1 = Metric("f1_mean", "", "", "classes", _mean_f1, per_key=True)


def dense_counts(gold, predicted, classes):
    """(right, predicted, gold) per item and class."""
    gold, predicted = np.eye(classes)[gold], np.eye(classes)[predicted]
    return np.stack([gold * predicted, predicted, gold], axis=-1)


def sums_of(dense, metric=ACCURACY, block_size=1):
    """As a real tally does, this one leaves out the classes that it never meets."""
    items, classes, width = dense.shape
    tally = Tally(
        tuple(f"c{k:03}" for k in range(classes)), width, sparse.csr_array(dense.reshape(items, -1))
    )
    blocks = Column.of(str(row // block_size) for row in range(items))
    return block_sums(Counts({"classes": tally.take(np.arange(items))}), metric, blocks, "session")


def two_entries(seed, items, classes=4, skills=(0.7, 0.6)):
    rng = np.random.default_rng(seed)
    gold = rng.integers(classes - 1, size=items)
    guesses = (np.where(rng.random(items) < s, gold, rng.integers(classes, size=items)) for s in skills)
    return [dense_counts(gold, guess, classes) for guess in guesses]


def correlated_turns(rng, blocks, turns, accuracy=0.7):
    """An entry whose turns rise and fall together: each block draws its own accuracy around the true one."""
    chance = np.repeat(rng.beta(2 * accuracy, 2 * (1 - accuracy), blocks), turns)
    return dense_counts(np.zeros(len(chance), int), (rng.random(len(chance)) > chance).astype(int), 2)
