import json
import random
import threading
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.ensembles import RULES, Pool, find_oracles
from scoring.ensembles.oracle.general import GeneralScorer
from scoring.ensembles.oracle.held_out import halves
from scoring.ensembles.oracle.linear import LinearScorer
from scoring.ensembles.oracle.search import beam_search, scorer_for
from scoring.ensembles.oracle.subsets import best_in_run, ranks_in
from scoring.items import Column
from scoring.problems import InputError
from tests.scoring.ensembles.plug_ins import (
    Spans,
    Tags,
    assert_equals_brute_force,
    brute_force,
    entry_of,
    gold_of,
    score,
    simulate,
)


def quiet(_):
    pass


def scorer(pool, metric):
    return scorer_for(pool, pool.test_set.task.metrics[metric], quiet)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.sampled_from([Tags, Spans]), st.integers(0, 999), st.integers(1, 12), st.integers(1, 5))
def test_equals_brute_force_on_small_cases_full_of_ties(task, seed, items, entries):
    assert_equals_brute_force(Pool(*simulate(task, seed, items, entries)))


@pytest.mark.parametrize(("seed", "noise"), [(0, 0.25), (1, 0.02), (2, 0)])
def test_the_fast_search_equals_brute_force(seed, noise):
    pool = Pool(*simulate(Tags, seed, 70, 5, noise))
    assert isinstance(scorer(pool, "f1"), LinearScorer)
    assert_equals_brute_force(pool)


def test_the_fast_search_is_only_for_counts_that_are_linear_in_free_facts():
    tags, spans = (Pool(*simulate(task, 0, 80, 4)) for task in (Tags, Spans))
    fast = [metric for metric in Tags.metrics if isinstance(scorer(tags, metric), LinearScorer)]
    assert fast == ["f1", "precision", "recall", "accuracy"]
    assert isinstance(scorer(spans, "f1"), GeneralScorer)


@pytest.mark.parametrize("metric", ["f1", "accuracy"])
@pytest.mark.parametrize("rule", RULES)
def test_bit_sets_agree_with_plain_sums_past_their_low_bits(metric, rule):
    fast = scorer(Pool(*simulate(Tags, 3, 60, 17, noise=0.1)), metric)
    values = fast.scores(RULES[rule], range(1, 2**17), quiet)
    assert fast.best_of_all(RULES[rule], quiet) == best_in_run(1, values)


@pytest.mark.parametrize(("task", "metric"), [(Tags, "f1"), (Tags, "accuracy"), (Spans, "worst_recall")])
@pytest.mark.parametrize("rule", RULES)
def test_subsets_of_more_than_64_entries_score_as_their_ensembles_do(task, metric, rule):
    pool, rng = Pool(*simulate(task, 4, 40, 70)), random.Random(0)
    subsets = [sum(1 << r for r in rng.sample(range(58 * (k < 9), 70), k)) for k in (1, 2, 4, 6, 8, 30, 70)]
    expected = [score(pool, rule, ranks_in(subset))[metric] for subset in subsets]
    assert scorer(pool, metric).scores(RULES[rule], subsets, quiet) == pytest.approx(expected)


@pytest.mark.parametrize(("task", "limit"), [(Spans, 16), (Tags, 26)])
def test_past_the_limit_a_beam_search_says_that_it_is_not_exact(task, limit):
    test_set, entries = simulate(task, 5, 10, limit + 1)
    within, past = Pool(test_set, entries[:limit]), Pool(test_set, entries)
    assert find_oracles(within, "f1", ["majority"], held_out=False)[0].exact
    (oracle,) = find_oracles(past, "f1", ["majority"], held_out=False)
    assert not oracle.exact
    assert oracle.value >= max(score(past, "majority", range(k))["f1"] for k in range(1, limit + 2))


def test_the_beam_search_comes_close_to_the_exact_one():
    fast = scorer(Pool(*simulate(Tags, 6, 200, 14, noise=0.35)), "f1")
    for rule in RULES.values():
        assert beam_search(fast, rule, quiet).value == pytest.approx(
            fast.best_of_all(rule, quiet).value, abs=0.01
        )


def test_a_beam_search_that_a_sample_guides_is_judged_on_all_items(monkeypatch):
    pool = Pool(*simulate(Spans, 9, 300, 8, noise=0.35))
    whole = scorer(pool, "f1")
    monkeypatch.setattr("scoring.ensembles.oracle.general.SAMPLE", 60)
    assert 30 < len(whole.sampled().patterns) < 100
    found = beam_search(whole, RULES["majority"], quiet)
    assert found.value == pytest.approx(score(pool, "majority", ranks_in(found.subset))["f1"])
    assert found.value >= max(score(pool, "majority", range(k))["f1"] for k in range(1, 9))
    assert found.value == pytest.approx(whole.best_of_all(RULES["majority"], quiet).value, abs=0.01)


def test_order_and_repeated_names_or_bytes_change_nothing():
    test_set, entries = simulate(Spans, 7, 30, 4)
    entries = [replace(entry, name="same") for entry in [*entries, entries[0]]]

    def found(entries):
        oracles = find_oracles(Pool(test_set, entries), shuffles=200)
        return [
            ([entries[m.position].sha256 for m in o.members], o.metrics, o.held_out.comparison)
            for o in oracles
        ]

    assert found(entries) == found(entries[::-1])


def test_the_held_out_estimate_scores_each_halfs_choice_on_the_other():
    test_set, entries = simulate(Tags, 8, 60, 5)
    (oracle,) = find_oracles(Pool(test_set, entries), "accuracy", ["majority"], seed=3)
    parts = halves(test_set, 3)
    sessions = [set(test_set.items.attributes["session"].take(rows)) for rows in parts]
    assert [len(sessions[0]), len(sessions[1]), len(sessions[0] & sessions[1])] == [10, 10, 0]
    voted, single = {}, {}
    for choice, own, other in zip(oracle.held_out.choices, parts, parts[::-1], strict=True):
        half = Pool(test_set.take(own), [entry.take(own) for entry in entries])
        assert choice.members == brute_force(half, "majority")["accuracy"][1]
        labels = Pool(test_set, [entries[m.position] for m in choice.members]).vote("majority")
        voted |= {row: labels[row] for row in other}
        single |= {row: entries[half.members[half.best("accuracy")].position].labels[row] for row in other}
    pooled = [test_set.count(Column.of(labels[row] for row in range(60))) for labels in (voted, single)]
    expected = [test_set.metrics(counts)["accuracy"] for counts in pooled]
    assert [oracle.held_out.value, oracle.held_out.best_single] == pytest.approx(expected)
    assert json.loads(json.dumps(asdict(oracle), allow_nan=False))["held_out"]["comparison"]["blocks"] == 20


def test_a_real_gain_gets_its_mark_and_a_lucky_one_does_not():
    (real,) = find_oracles(Pool(*simulate(Tags, 9, 300, 7)), "f1", ["majority"])
    assert real.held_out.mark == "+"
    pool = Pool(*simulate(Tags, 9, 100, 14, noise=0.5))
    (lucky,) = find_oracles(pool, "accuracy", ["majority"])
    assert lucky.value > max(scores["accuracy"] for scores in pool.scores)
    assert lucky.held_out.mark == ""


def test_one_block_has_no_held_out_estimate():
    test_set, entries = simulate(Tags, 0, 3, 2)
    assert [oracle.held_out for oracle in find_oracles(Pool(test_set, entries))] == [None] * 3


def test_entries_without_any_fact():
    task = simulate(Spans, 0, 1, 1)[0].task
    pool = Pool(gold_of(task, [[]] * 6), [entry_of(name, [[]] * 6) for name in "ab"])
    assert_equals_brute_force(pool)


def test_progress_rises_to_one_in_the_callers_thread():
    calls = []
    find_oracles(
        Pool(*simulate(Tags, 0, 60, 20)), progress=lambda f: calls.append((f, threading.get_ident()))
    )
    fractions, threads = zip(*calls, strict=True)
    assert (fractions[0], fractions[-1], set(threads)) == (0, 1, {threading.get_ident()})
    assert np.all(np.diff(fractions) >= 0)


def test_raising_in_progress_cancels_and_leaves_no_thread():
    class Cancelled(Exception):
        pass

    def cancel(fraction):
        if fraction > 0:
            raise Cancelled(fraction)

    before = threading.active_count()
    with pytest.raises(Cancelled) as raised:
        find_oracles(Pool(*simulate(Tags, 0, 2000, 26)), progress=cancel)
    assert raised.value.args[0] < 1
    assert threading.active_count() == before


@pytest.mark.parametrize(
    "options", [{"metric": "f2"}, {"rules": ["most"]}, {"shuffles": 0}, {"block": "page"}]
)
def test_bad_settings_are_refused_before_the_search(options):
    with pytest.raises(InputError):
        find_oracles(Pool(*simulate(Tags, 0, 6, 2)), progress=pytest.fail, **options)
