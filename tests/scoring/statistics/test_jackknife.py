import numpy as np
import pytest
from scipy import stats

import scoring
from scoring.entries import read_entries
from scoring.statistics import Interval, block_sums, compare_pair, interval
from scoring.statistics.jackknife import difference_interval
from tests.scoring.statistics.simulated import (
    ACCURACY,
    MEAN_F1,
    correlated_turns,
    dense_counts,
    sums_of,
    two_entries,
)
from tests.support.reference import DATA, needs_reference_data


def test_for_a_mean_of_equal_blocks_it_is_the_t_interval():
    a, b = two_entries(0, 200)
    means_a, means_b = (dense[..., 0].sum(1).reshape(20, 10).mean(1) for dense in (a, b))
    alone, paired = (
        interval(sums_of(a, ACCURACY, 10)),
        compare_pair(*(sums_of(e, ACCURACY, 10) for e in (a, b))),
    )
    assert (alone.low, alone.high) == pytest.approx(stats.ttest_1samp(means_a, 0).confidence_interval())
    assert (paired.interval.low, paired.interval.high) == pytest.approx(
        stats.ttest_rel(means_a, means_b).confidence_interval()
    )


def test_a_macro_average_is_rescored_without_each_block():
    dense, _ = two_entries(1, 900, classes=150)
    deleted = np.array([MEAN_F1(dense.sum(0) - row) for row in dense])
    margin = stats.t.ppf(0.975, 899) * np.sqrt(899 / 900 * ((deleted - deleted.mean()) ** 2).sum())
    result, score = interval(sums_of(dense, MEAN_F1)), MEAN_F1(dense.sum(0))
    assert (result.low, result.high) == pytest.approx((score - margin, score + margin))


def test_intervals_stay_in_the_metrics_range():
    assert interval(sums_of(dense_counts([0, 0, 0], [0, 0, 1], 2))) == Interval(0, 1)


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
    assert 0.92 <= np.mean([i.low <= 0.6 <= i.high for i in scores]) <= 0.98
    assert 0.92 <= np.mean([i.low <= 0.1 <= i.high for i in differences]) <= 0.98


@needs_reference_data
def test_intervals_cover_nlpccs_macro_f1_despite_its_rare_intents():
    """The test set stands for the population, and samples of its sessions for other test sets."""
    folder = DATA / "nlpcc2018"
    test_set = scoring.load("intent", folder / "corpus.test.txt", ontology=folder / "ontology.json")
    rng, covered = np.random.default_rng(0), []
    for entry in read_entries(test_set, sorted(folder.glob("entries/intent-*"))):
        metric = test_set.task.metrics["f1_macro"]
        whole = block_sums(test_set.count(entry.labels), metric, test_set.blocks(), "session")
        samples = (interval(whole.take(rng.integers(whole.blocks, size=whole.blocks))) for _ in range(200))
        covered += [sample.low <= whole.score <= sample.high for sample in samples]
    assert 0.90 <= np.mean(covered) <= 0.97
