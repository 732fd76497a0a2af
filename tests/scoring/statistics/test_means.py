import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from scoring import values
from scoring.counts import Counts
from scoring.counts_io import dump_counts, load_counts
from scoring.group_means import GROUPS, group_mean, group_tally
from scoring.items import Column
from scoring.problems import InputError
from scoring.statistics import block_sums, compare_pair, interval, weighted_mean
from tests.support import value_tasks
from tests.support.calibration import calibrate
from tests.support.library_metrics import LIBRARY

MEAN = values.ratio_metric("mean", "Mean", bounds=(0, 1))


def grouped(counts, groups):
    return Counts({**counts.tallies, GROUPS: group_tally(Column.of(groups))})


def track(scores, prefix="", metric=MEAN):
    names = Column.of(f"{prefix}{row}" for row in range(len(scores)))
    return block_sums(Counts({"mean": values.means(scores)}), metric, names, "item")


@pytest.mark.parametrize("name", ["spearman", "rmse"])
def test_small_and_large_groups_count_the_same(name):
    test_set, (labels,) = value_tasks.numbers(np.random.default_rng(0), np.full((1, 100), 0.3))
    groups = np.array(["sv"] * 10 + ["da"] * 90)
    counts = load_counts(dump_counts(grouped(test_set.count(labels), groups.tolist())))
    gold, predicted = map(value_tasks.array, (test_set.gold, labels))
    each = [LIBRARY[name](gold[groups == group], predicted[groups == group]) for group in ("sv", "da")]
    metric = group_mean(test_set.task.metrics[name])
    sums = block_sums(counts, metric, test_set.blocks(), "item")
    assert (metric.name, metric.scale) == (f"{name}:mean", metric.of.scale)
    assert metric.score(counts) == pytest.approx(np.mean(each)) == sums.score
    assert metric.score(counts.take(np.arange(10))) == pytest.approx(each[0])
    assert metric.scores_by_group(counts, Column.of(groups.tolist())) == pytest.approx(each)


def test_a_mean_is_undefined_if_any_groups_score_is():
    counts = grouped(Counts({"mean": values.ratios([1, 0], [1, 0])}), "ab")
    assert (MEAN.score(counts), group_mean(MEAN).score(counts)) == (1, None)


def test_the_exact_test_of_a_mean_swaps_a_block_in_all_its_groups():
    a, b = np.random.default_rng(0).random((2, 14))
    blocks, metric = Column.of("0123456789" + "7654"), group_mean(MEAN)
    sums = [
        block_sums(grouped(Counts({"mean": values.means(side)}), "x" * 10 + "y" * 4), metric, blocks, "id")
        for side in (a, b)
    ]
    moved = np.array(list(itertools.product([1, -1], repeat=10)))[:, blocks.codes] * (a - b)
    differences = abs(moved[:, :10].mean(axis=1) + moved[:, 10:].mean(axis=1))
    found = compare_pair(*sums)
    assert (found.exact, found.p_value) == (True, np.mean(differences >= differences[0] - 1e-12))


def test_tracks_on_the_same_blocks_are_a_test_of_the_weighted_items():
    a, b = np.random.default_rng(0).random((2, 2, 50))
    found = compare_pair(*(weighted_mean(list(map(track, team)), [1, 3]) for team in (a, b)))
    merged = [np.average(team, axis=0, weights=[1, 3]) for team in (a, b)]
    assert found.p_value == compare_pair(*map(track, merged)).p_value
    assert (found.interval.low, found.interval.high) == pytest.approx(
        stats.ttest_rel(*merged).confidence_interval()
    )


def test_a_track_counted_twice_adds_evidence_only_if_its_blocks_are_others():
    scores = np.random.default_rng(0).random(200)
    once, shared, apart = (
        interval(weighted_mean([track(scores, prefix) for prefix in prefixes]))
        for prefixes in ("a", "aa", "ab")
    )
    assert (shared.low, shared.high) == pytest.approx((once.low, once.high))
    assert apart.high - apart.low == pytest.approx((once.high - once.low) / 2**0.5, rel=0.02)


def test_one_track_that_is_no_sum_makes_the_mean_a_bootstrap():
    rng = np.random.default_rng(0)
    test_set, entries = value_tasks.numbers(rng, np.array([[0.1], [0.9]]).repeat(80, axis=1))
    spearman, shares = test_set.task.metrics["spearman"], track(rng.random(30), "other")
    own = [block_sums(test_set.count(labels), spearman, test_set.blocks(), "item") for labels in entries]
    alone, found = compare_pair(*own), compare_pair(*(weighted_mean([side, shares]) for side in own))
    assert (found.test, found.blocks) == ("bootstrap", 110)
    assert (found.interval.low, found.interval.high) == pytest.approx(
        (alone.interval.low / 2, alone.interval.high / 2), abs=0.005
    )


def test_what_cannot_be_averaged_is_refused():
    error = values.ratio_metric("mean", "Error", lower_is_better=True)
    with pytest.raises(InputError, match="Combine the ranks"):
        weighted_mean([track([1]), track([1], metric=error)])
    with pytest.raises(InputError, match="above 0"):
        weighted_mean([track([1]), track([1])], [1, -1])


def test_intervals_and_tests_of_group_means_hold():
    def simulate(rng, slips):
        test_set, entries = value_tasks.numbers(rng, slips)
        means = {name: group_mean(test_set.task.metrics[name]) for name in ("spearman", "rmse")}

        def take(rows):
            groups = ["xxy"[row % 3] for row in rows]
            return SimpleNamespace(count=lambda labels: grouped(test_set.take(rows).count(labels), groups))

        return SimpleNamespace(task=SimpleNamespace(metrics=means), take=take), entries

    for row in calibrate(simulate, blocks=40, trials=100):
        assert row.coverage >= 0.92
        assert row.rejections <= 0.09
