import itertools
import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from scoring.problems import InputError
from scoring.statistics import compare_pair, compare_pairs, p_values
from scoring.statistics.swaps import random_swaps
from tests.scoring.statistics.simulated import (
    ACCURACY,
    MEAN_F1,
    correlated_turns,
    dense_counts,
    sums_of,
    two_entries,
)

metrics = st.sampled_from([ACCURACY, MEAN_F1])
quick = settings(max_examples=30, deadline=None, derandomize=True)


def by_block(dense, size):
    return dense.reshape(-1, size, *dense.shape[1:]).sum(1)


def enumerated_p(a, b, metric):
    swaps = np.array(list(itertools.product([0, 1], repeat=len(a))))
    moved = np.tensordot(swaps, a - b, 1)
    null = np.abs(metric(a.sum(0) - moved) - metric(b.sum(0) + moved))
    return np.mean(null >= null[0] - 1e-12)


@quick
@given(st.integers(0, 999), st.integers(1, 11), st.integers(1, 4), metrics)
def test_few_blocks_are_enumerated(seed, blocks, size, metric):
    a, b = two_entries(seed, blocks * size)
    result = compare_pair(sums_of(a, metric, size), sums_of(b, metric, size))
    assert result.exact
    assert result.p_value == pytest.approx(enumerated_p(by_block(a, size), by_block(b, size), metric))
    assert result.difference == pytest.approx(metric(a.sum(0)) - metric(b.sum(0)))


@pytest.mark.parametrize("metric", [ACCURACY, MEAN_F1])
def test_shuffles_approach_full_enumeration(metric):
    a, b = two_entries(1, 16 * 60)
    result = compare_pair(sums_of(a, metric, 60), sums_of(b, metric, 60), shuffles=100_000)
    assert (result.exact, result.shuffles) == (False, 100_000)
    assert result.p_value == pytest.approx(enumerated_p(by_block(a, 60), by_block(b, 60), metric), abs=0.004)


@pytest.mark.parametrize(("metric", "size", "scale"), [(ACCURACY, 1, 1), (MEAN_F1, 1, 1), (MEAN_F1, 5, 0.37)])
def test_agrees_with_scipy(metric, size, scale):
    a, b = (dense * scale for dense in two_entries(2, 200, skills=(0.7, 0.72)))
    both = np.concatenate([by_block(a, size), by_block(b, size)])
    reference = stats.permutation_test(
        np.arange(len(both)).reshape(2, -1),
        lambda x, y, axis: abs(metric(both[x].sum(-3)) - metric(both[y].sum(-3))),
        permutation_type="samples",
        alternative="greater",
        batch=1000,
        rng=0,
    )
    result = compare_pair(sums_of(a, metric, size), sums_of(b, metric, size))
    assert 0.02 < reference.pvalue < 0.98
    assert result.p_value == pytest.approx(reference.pvalue, abs=0.02)


@pytest.mark.parametrize(("wins", "losses"), [(12, 5), (40, 24), (80, 49), (20_150, 19_850)])
def test_single_item_accuracy_is_the_sign_test(wins, losses):
    wrong = np.repeat([0, 1], [wins, losses])
    a, b = (sums_of(dense_counts(0 * wrong, guess, 2)) for guess in (wrong, 1 - wrong))
    assert compare_pair(a, b).p_value == pytest.approx(stats.binomtest(wins, wins + losses).pvalue, abs=0.012)


def test_identical_entries_give_one():
    a, _ = two_entries(3, 500)
    result = compare_pair(sums_of(a, MEAN_F1), sums_of(a, MEAN_F1), histogram=True)
    assert (result.p_value, result.difference, result.exact, result.null.counts) == (1, 0, True, [1])


def test_a_sampled_p_value_is_never_zero():
    a, b = two_entries(4, 500, skills=(1, 0))
    assert compare_pair(sums_of(a), sums_of(b), shuffles=99).p_value == 1 / 100


@quick
@given(st.integers(0, 999), st.integers(1, 5), metrics)
def test_a_p_value_depends_on_its_pair_alone(seed, size, metric):
    dense = two_entries(seed, 300, skills=(0.7, 0.68, 0.6))
    entries = {name: sums_of(counts, metric, size) for name, counts in zip("abc", dense, strict=True)}
    table = p_values(entries, itertools.permutations("abc", 2), shuffles=500, seed=seed)
    alone = compare_pair(entries["b"], entries["a"], shuffles=500, seed=seed)
    assert table["a", "b"] == alone.p_value
    assert all(table[a, b] == table[b, a] for a, b in table)


def test_the_seed_chooses_the_shuffles():
    a, b = map(sums_of, two_entries(5, 300, skills=(0.7, 0.7)))
    assert len({compare_pair(a, b, seed=seed).p_value for seed in (0, 0, 1)}) == 2


def test_about_five_percent_reject_when_nothing_differs_and_turns_are_correlated():
    rng = np.random.default_rng(0)
    trials = [[correlated_turns(rng, 40, 8) for _ in "ab"] for _ in range(400)]

    def rejected(size, trials):
        tests = (compare_pair(*(sums_of(e, ACCURACY, size) for e in pair), shuffles=399) for pair in trials)
        return np.mean([test.p_value <= 0.05 for test in tests])

    assert 0.025 <= rejected(8, trials) <= 0.075
    assert rejected(1, trials[:100]) > 0.15


@quick
@given(st.integers(0, 999), st.integers(1, 400), metrics)
def test_the_histogram_holds_every_shuffle_and_the_result_is_json(seed, items, metric):
    a, b = (sums_of(dense, metric) for dense in two_entries(seed, items))
    result = json.loads(json.dumps(asdict(compare_pair(a, b, shuffles=500, histogram=True)), allow_nan=False))
    assert sum(result["null"]["counts"]) == result["shuffles"]
    assert len(result["null"]["edges"]) == len(result["null"]["counts"]) + 1 < 50


@pytest.mark.parametrize("options", [{"shuffles": 0}, {"shuffles": 10**9}, {"seed": -1}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError, match="Choose"):
        compare_pair(*map(sums_of, two_entries(0, 10)), **options)


def test_an_entry_with_keys_of_its_own_and_a_near_twin_change_no_other_pair():
    a, b = two_entries(6, 400, skills=(0.7, 0.69))
    twin = np.concatenate([b[:9], a[9:]])
    gold = a[..., 2].argmax(1)
    inventive = dense_counts(gold, np.where(np.arange(400) % 3, gold, 4 + np.arange(400) % 40), 44)
    entries = {at: sums_of(dense, MEAN_F1) for at, dense in enumerate([a, b, twin, inventive, a])}
    together = compare_pairs(entries, itertools.combinations(entries, 2), shuffles=700)
    assert together == {(x, y): compare_pair(entries[x], entries[y], shuffles=700) for x, y in together}
    assert [pair for pair, test in together.items() if test.exact] == [(0, 2), (0, 4), (2, 4)]


def test_swaps_are_fair_and_do_not_depend_on_how_they_are_asked_for():
    swaps = random_swaps(200, seed=0)
    whole = swaps(np.arange(200), range(5000))
    assert np.array_equal(swaps(np.array([7, 3]), range(128, 300)), whole[[7, 3], 128:300])
    assert np.abs(whole.mean(1) - 0.5).max() < 0.03
    assert np.abs(np.corrcoef(whole) - np.eye(200)).max() < 0.075
