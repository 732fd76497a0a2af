import itertools
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring import ensemble_rules
from scoring.counts import Metric
from scoring.ensembles import Pool, find_oracles, score_against_k
from scoring.items import MISSING, Column
from scoring.metrics import share
from scoring.problems import InputError
from scoring.testset import Entry
from tests.scoring.ensembles.plug_ins import Spans, Tags, score, simulate
from tests.scoring.small import quick
from tests.support import outputs, value_tasks
from tests.support.library_metrics import LIBRARY
from tests.support.value_tasks import array, labels_of


def combined(rule, *members):
    return list(rule([Column.of(member) for member in members]))


def numbers(size, items=60):
    """The last entry is constant, so it has no correlation."""
    slips = np.linspace(0.1, 0.9, size - 1)[:, None].repeat(items, axis=1)
    test_set, labels = value_tasks.numbers(np.random.default_rng(0), slips)
    return test_set, [
        Entry(f"e{at}", str(at), own) for at, own in enumerate([*labels, labels_of([9.0] * items)])
    ]


@quick
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", frozenset(), MISSING]), min_size=3, max_size=3), min_size=1)
)
def test_plurality_takes_the_commonest_answer_and_of_those_the_best_members(members):
    votes = [
        Counter(label for label in given if label is not MISSING) for given in zip(*members, strict=True)
    ]
    wanted = [max(own, key=own.get, default=MISSING) for own in votes]
    assert combined(ensemble_rules.plurality, *members) == wanted


def test_averages_skip_members_that_leave_an_item_out():
    members = [1.0, MISSING, MISSING], [2.0, 4.0, MISSING], [9.0, 5.0, MISSING], [MISSING] * 3
    assert combined(ensemble_rules.mean, *members) == [4, 4.5, MISSING]
    assert combined(ensemble_rules.median, *members) == [2, 4.5, MISSING]
    assert combined(ensemble_rules.mean, [(1, 0)], [(0.5, 0.5)], [MISSING]) == [(0.75, 0.25)]
    assert combined(ensemble_rules.mean, [MISSING]) == [MISSING]


def test_fusion_prefers_what_many_rank_well():
    assert combined(ensemble_rules.reciprocal_rank_fusion, [("y", "b")], [("x", "b", "c")]) == [
        ("b", "y", "x", "c")
    ]


def test_an_ensemble_with_less_error_is_marked_better_and_reads_back():
    test_set, entries = numbers(4, 400)
    result = scoring.ensemble(test_set, [entries[1], entries[2], entries[0]], rank_by="rmse", shuffles=500)
    wanted = LIBRARY["rmse"](array(test_set.gold), np.mean([array(e.labels) for e in entries[:3]], axis=0))
    assert (result.rule, [member.name for member in result.members]) == ("mean", ["e0", "e1", "e2"])
    assert result.metrics["rmse"] == pytest.approx(wanted)
    assert {versus.mark for versus in result.versus.values()} == {"−"}
    assert list(test_set.read(result.file()).labels) == list(result.labels)


@pytest.mark.parametrize("metric", ["rmse", "spearman"])
def test_the_oracle_and_the_curve_equal_brute_force(metric):
    test_set, entries = numbers(5)
    pool, sign = Pool(test_set, entries, metric), test_set.task.metrics[metric].scale.sign
    assert pool.members[-1].name == "e4"
    subsets = [ranks for size in range(1, 6) for ranks in itertools.combinations(range(5), size)]
    curve = score_against_k(pool)
    for oracle in find_oracles(pool, shuffles=100):
        values = {ranks: score(pool, oracle.rule, ranks)[metric] for ranks in subsets}
        best = max(sign * value for value in values.values() if value is not None)
        assert (oracle.value, oracle.exact) == (sign * best, True)
        assert curve.scores[oracle.rule] == [values[tuple(range(k))] for k in range(1, 6)]
        assert oracle.held_out.value is not None


def test_a_large_pool_gets_a_beam_search_on_a_sample(monkeypatch):
    monkeypatch.setattr("scoring.ensembles.oracle.recounting.SAMPLE", 40)
    pool = Pool(*numbers(14), "rmse")
    (oracle,) = find_oracles(pool, rules=["mean"], held_out=False)
    assert not oracle.exact
    assert 0 < oracle.value <= min(score_against_k(pool).scores["mean"])


def test_undefined_scores_are_null_in_every_result():
    test_set, entries = numbers(2)
    flat = [entries[1], entries[1]]
    results = [
        call(test_set, flat, shuffles=100) for call in (scoring.ensemble, scoring.top_k, scoring.oracle)
    ]
    ensemble, table, oracles = (json.loads(json.dumps(one.to_json(), allow_nan=False)) for one in results)
    assert ensemble["metrics"]["pearson"] is table["best_single"]["pearson"] is oracles[0]["value"] is None
    assert len(oracles[0]["members"]) == 1


@pytest.mark.parametrize("base", [Tags, Spans])
@pytest.mark.parametrize("rule", ["union", "majority", "plurality"])
def test_the_fast_searches_minimise_an_error(base, rule):
    class WithErrors(base):
        metrics = base.metrics | {
            "error": Metric("error", "", "", "labels", lambda s: 1 - share(s), lower_is_better=True)
        }

    pool = Pool(*simulate(WithErrors, 0, 90, 5))
    (error,), (accuracy,) = (
        find_oracles(pool, name, [rule], held_out=False) for name in ("error", "accuracy")
    )
    assert (error.value, error.members) == (pytest.approx(1 - accuracy.value), accuracy.members)


def test_a_task_offers_only_its_own_rules():
    with pytest.raises(InputError, match="Choose one of: mean, median"):
        scoring.ensemble(*numbers(2), "majority")


def test_searches_that_share_their_ensembles_find_what_each_finds_alone():
    gold, entries = outputs.small("regression")
    test_set = scoring.load("regression", gold)
    together = scoring.analyse("oracle", scoring.study(test_set, entries, shuffles=100)).table
    assert together["metric"].nunique() == 4
    for row in together.itertuples():
        [alone] = scoring.oracle(test_set, entries, row.metric, row.rule, shuffles=100)
        assert (row.value, row.held_out) == (alone.value, alone.held_out.value)
