"""With hundreds of classes, shuffles and the jackknife take other steps than with few."""

import numpy as np
import pytest
from scipy import sparse

from scoring.counts import Counts, Metric, Tally
from scoring.items import Column
from scoring.metrics import GOLD, PREDICTED, RIGHT, mean_f1
from scoring.statistics import block_sums
from scoring.statistics.randomization import null_distributions
from scoring.statistics.swaps import random_swaps

CLASSES, ITEMS, SHUFFLES = 400, 1200, 70
METRIC = Metric("f1", "F1", "", "classes", mean_f1, per_key=True)


def simulate(seed):
    """Each item's counts, and the entry's sums."""
    random, items = np.random.default_rng(seed), np.arange(ITEMS)
    gold = items % CLASSES
    given = np.where(random.random(ITEMS) < 0.5, random.integers(CLASSES, size=ITEMS), gold)
    cells = np.zeros((ITEMS, CLASSES, 3))
    cells[items, gold, GOLD] = cells[items, given, PREDICTED] = 1
    cells[items, gold, RIGHT] = gold == given
    tally = Tally(tuple(f"{n:03}" for n in range(CLASSES)), 3, sparse.csr_array(cells.reshape(ITEMS, -1)))
    return cells, block_sums(Counts({"classes": tally}), METRIC, Column.of(map(str, items)), "item")


def test_each_shuffle_equals_a_count_of_the_swapped_items():
    (a, sums_a), (b, sums_b) = simulate(1), simulate(2)
    null = null_distributions({0: sums_a, 1: sums_b}, [(0, 1)], SHUFFLES, 0, keep=True)[0, 1]
    swapped = random_swaps(ITEMS, 0)(np.arange(ITEMS), range(SHUFFLES))
    moved = np.tensordot(swapped.T, a - b, 1)
    expected = mean_f1(a.sum(axis=0) - moved) - mean_f1(b.sum(axis=0) + moved)
    assert np.concatenate(null.runs) == pytest.approx(expected)


def test_the_jackknife_equals_a_count_without_each_item():
    cells, sums = simulate(1)
    expected = mean_f1(cells.sum(axis=0) - cells)
    assert sums.terms[0].part.scores_without_each_block() == pytest.approx(expected, rel=1e-12)
