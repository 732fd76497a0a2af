import numpy as np
import pytest
from scipy import stats

import scoring
from scoring import values
from scoring.counts import Counts, Metric, rows_by_group
from scoring.entries import read_entries
from scoring.items import Column
from scoring.metrics import share
from scoring.statistics import Interval, block_sums, compare_pair, interval
from scoring.statistics.intervals import difference_interval
from tests.scoring.statistics.simulated import (
    ACCURACY,
    MEAN_F1,
    correlated_turns,
    sums_of,
    two_entries,
)
from tests.support.reference import DATA, needs_reference_data

SHARE = Metric("mean", "", "", "mean", share)


def ends(scores, metric=SHARE):
    items = Column.of(map(str, range(len(scores))))
    found = interval(block_sums(Counts({"mean": values.means(scores)}), metric, items, "item"))
    return found.low, found.high


def test_for_a_difference_of_means_of_equal_blocks_it_is_the_t_interval():
    a, b = two_entries(0, 200)
    means_a, means_b = (dense[..., 0].sum(1).reshape(20, 10).mean(1) for dense in (a, b))
    paired = compare_pair(*(sums_of(e, ACCURACY, 10) for e in (a, b)))
    assert (paired.interval.low, paired.interval.high) == pytest.approx(
        stats.ttest_rel(means_a, means_b).confidence_interval()
    )


@pytest.mark.parametrize(("right", "items"), [(20, 20), (0, 20), (1, 1000), (700, 1000)])
def test_a_share_of_independent_items_gets_the_exact_binomial_interval(right, items):
    wanted = stats.binomtest(right, items).proportion_ci()
    assert ends(np.arange(items) < right) == pytest.approx(wanted, rel=0.02)


def test_a_macro_average_is_rescored_without_each_block_and_with_one_more_error_in_each_class():
    dense, _ = two_entries(1, 900, classes=150)
    total, score = dense.sum(0), MEAN_F1(dense.sum(0))
    variance = 899 * np.var([MEAN_F1(total - row) for row in dense])
    for known in np.flatnonzero(total[:, 2]):
        for error in ([0, 0, 1], [0, 1, 0]):
            variance += (MEAN_F1(total + np.outer(np.eye(150)[known], error)) - score) ** 2
    size = score * (1 - score) / variance * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 899)) ** 2
    right, wrong = score * size, (1 - score) * size
    result = interval(sums_of(dense, MEAN_F1))
    assert (result.low, result.high) == pytest.approx(
        (stats.beta.ppf(0.025, right, wrong + 1), stats.beta.ppf(0.975, right + 1, wrong))
    )


def test_an_unbounded_mean_gets_about_the_t_interval_even_if_its_bounds_were_not_declared():
    scores = np.random.default_rng(0).normal(3, 1, 2000)
    wanted = stats.ttest_1samp(scores, 0).confidence_interval()
    assert ends(scores) == ends(scores, values.ratio_metric("mean", "")) == pytest.approx(wanted, abs=0.001)


def test_one_block_gives_the_whole_range():
    a, b = (sums_of(dense, ACCURACY, 10) for dense in two_entries(0, 10))
    assert (interval(a), difference_interval(a, b)) == (Interval(0, 1), Interval(-1, 1))


@pytest.mark.parametrize("blocks", [6, 40])
def test_intervals_cover_the_truth_with_correlated_turns(blocks):
    rng = np.random.default_rng(blocks)
    scores, differences = [], []
    for _ in range(400):
        a, b = (sums_of(correlated_turns(rng, blocks, 10, truth), ACCURACY, 10) for truth in (0.6, 0.5))
        scores.append(interval(a))
        differences.append(difference_interval(a, b))
    assert 0.92 <= np.mean([i.low <= 0.6 <= i.high for i in scores]) <= 0.995
    assert 0.92 <= np.mean([i.low <= 0.1 <= i.high for i in differences]) <= 0.98


@needs_reference_data
@pytest.mark.parametrize("size", [40, 200, 1177])
def test_intervals_cover_nlpccs_macro_f1_despite_its_rare_intents(size):
    """The test set stands for the population, and samples of its sessions for other test sets."""
    folder = DATA / "nlpcc2018"
    test_set = scoring.load("intent", folder / "corpus.test.txt", ontology=folder / "ontology.json")
    rng, covered = np.random.default_rng(0), []
    metric, sessions = next(iter(test_set.task.metrics.values())), test_set.blocks()
    rows = rows_by_group(sessions)
    for entry in read_entries(test_set, sorted(folder.glob("entries/intent-*"))):
        counts = Counts({metric.tally: test_set.count(entry.labels).tallies[metric.tally]})
        for _ in range(50):
            drawn = [rows[session] for session in rng.integers(len(rows), size=size)]
            blocks = Column(np.repeat(range(size), list(map(len, drawn))), range(size))
            found = interval(block_sums(counts.take(np.concatenate(drawn)), metric, blocks, "session"))
            covered.append(found.low <= metric.score(counts) <= found.high)
    assert np.mean(covered) >= 0.92
