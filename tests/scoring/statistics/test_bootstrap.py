import json
import math

import numpy as np
import pytest
from scipy import stats

import scoring
from scoring.statistics import block_sums, compare_pair, interval, p_values
from scoring.testset import Entry
from tests.support import value_tasks
from tests.support.library_metrics import LIBRARY
from tests.support.value_tasks import Numbers, array, gold_set, labels_of


def sums(test_set, labels, name):
    return block_sums(test_set.count(labels), test_set.task.metrics[name], test_set.blocks(), "session")


def simulated(simulate=value_tasks.numbers, slips=(0.3, 0.36), size=300):
    return simulate(np.random.default_rng(0), np.repeat(np.array(slips)[:, None], size, axis=1))


def test_the_interval_of_a_difference_is_near_scipys():
    test_set, entries = simulated()
    gold, a, b = map(array, (test_set.gold, *entries))
    wanted = stats.bootstrap(
        (gold, a, b),
        lambda g, a, b: LIBRARY["spearman"](g, a) - LIBRARY["spearman"](g, b),
        paired=True,
        n_resamples=400,
        method="basic",
        rng=0,
    )
    found = compare_pair(*(sums(test_set, labels, "spearman") for labels in entries), histogram=True)
    assert (found.test, found.exact, sum(found.null.counts)) == ("bootstrap", False, 10_000)
    assert (found.interval.low, found.interval.high) == pytest.approx(wanted.confidence_interval, abs=0.01)
    assert found.p_value == pytest.approx(
        2 * stats.norm.sf(abs(found.difference) / wanted.standard_error), abs=0.04
    )


def test_a_p_value_depends_on_its_pair_and_seed_alone():
    test_set, entries = simulated(slips=(0.3, 0.36, 0.9))

    def tested(pairs, seed=0):
        return p_values(
            {at: sums(test_set, e, "spearman") for at, e in enumerate(entries)}, pairs, shuffles=1, seed=seed
        )

    together = tested([(2, 0), (1, 0), (1, 1)])
    assert tested([(0, 1)])[0, 1] == together[1, 0] != tested([(0, 1)], seed=1)[0, 1]
    assert together[2, 0] < 0.001
    assert together[1, 1] == 1


@pytest.mark.parametrize("name", ["accuracy", "nmi", "ari"])
def test_renamed_clusters_do_not_differ(name):
    test_set, (labels, _) = simulated(value_tasks.clusters)
    pair = (sums(test_set, side, name) for side in (labels, labels.map(lambda cluster: 9 - cluster)))
    assert compare_pair(*pair, shuffles=1000).p_value == 1


def test_pearson_is_tested_alike_whatever_scale_an_entry_answers_on():
    test_set, (a, b) = simulated()
    found = [
        compare_pair(sums(test_set, a, "pearson"), sums(test_set, side, "pearson")).p_value
        for side in (b, b.map(lambda value: 100 * value + 7))
    ]
    assert found[0] == pytest.approx(found[1])


@pytest.mark.parametrize("unit", [1e-15, 1e15])
def test_an_error_is_tested_alike_in_any_unit(unit):
    test_set, entries = simulated(size=12)
    scaled = gold_set(Numbers, array(test_set.gold) * unit)
    plain = compare_pair(*(sums(test_set, labels, "rmse") for labels in entries))
    found = compare_pair(*(sums(scaled, labels_of(array(labels) * unit), "rmse") for labels in entries))
    assert found.p_value == plain.p_value < 1
    assert found.interval.high / unit == pytest.approx(plain.interval.high)


def compared(name, block_size=1):
    rng = np.random.default_rng(0)
    gold = rng.normal(0, 10, 60)
    given = {"flat": np.zeros(60), "far": gold + rng.normal(0, 5, 60), "near": gold + rng.normal(0, 2, 60)}
    entries = [Entry(entry, entry, labels_of(own)) for entry, own in given.items()]
    result = scoring.compare(gold_set(Numbers, gold, block_size), entries, name, shuffles=2000)
    return json.loads(json.dumps(result.to_json(), allow_nan=False))


def test_the_lowest_error_ranks_first_within_its_interval():
    entries = compared("rmse")["entries"]
    assert [(row["entry"], row["best_rank"], row["worst_rank"]) for row in entries] == [
        ("near", 1, 1),
        ("far", 2, 2),
        ("flat", 3, 3),
    ]
    assert all(1 < row["low"] < row["score"] < row["high"] for row in entries)


@pytest.mark.parametrize("name", ["pearson", "spearman"])
def test_an_undefined_score_comes_last_with_no_rank_or_difference(name):
    result = compared(name)
    assert [row["worst_rank"] for row in result["entries"]] == [1, 2, None]
    assert set(result["entries"][-1].values()) == {"flat", None}
    assert (result["pairs"][0]["difference"], result["pairs"][0]["p_value"]) == (None, None)


def test_one_block_leaves_an_error_without_an_upper_end():
    assert {(row["low"], row["high"]) for row in compared("rmse", 60)["entries"]} == {(0, None)}
    test_set = gold_set(Numbers, np.arange(20.0))
    assert interval(sums(test_set, test_set.gold, "mae")).high == math.inf
