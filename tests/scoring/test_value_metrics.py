import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from scoring import item_metrics, values
from scoring.counts import Counts, Metric
from scoring.counts_io import dump_counts, load_counts
from scoring.item_metrics import ItemMetric
from scoring.items import Column
from scoring.ranking import defined
from tests.scoring.small import quick
from tests.support import value_tasks
from tests.support.library_metrics import LIBRARY
from tests.support.value_tasks import Clusters, Numbers, array, gold_set, labels_of

SIMULATORS = [value_tasks.numbers, value_tasks.probabilities, value_tasks.clusters]


def scores(task, gold, predicted):
    counts = gold_set(task, gold).count(labels_of(predicted))
    return {name: metric.score(counts) for name, metric in task.metrics.items()}


@pytest.mark.parametrize("task", [Numbers, Clusters])
@quick
@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 3)), min_size=2, max_size=12))
def test_small_sets_with_ties_score_as_in_the_libraries(task, pairs):
    gold, predicted = np.array(pairs).T
    with warnings.catch_warnings(action="ignore"):
        wanted = {name: defined(LIBRARY[name](gold, predicted)) for name in task.metrics}
    assert scores(task, gold, predicted) == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("simulate", SIMULATORS)
def test_a_weight_counts_as_that_many_items_also_after_storing(simulate):
    rng = np.random.default_rng(0)
    test_set, (labels,) = simulate(rng, np.full((1, 300), 0.4))
    counts, weights = load_counts(dump_counts(test_set.count(labels))), rng.poisson(1, (300, 4))
    gold, predicted = array(test_set.gold), array(labels)
    for name, metric in test_set.task.metrics.items():
        assert metric.score(counts) == pytest.approx(LIBRARY[name](gold, predicted), abs=1e-12)
        if isinstance(metric, ItemMetric):
            wanted = [LIBRARY[name](gold.repeat(w), predicted.repeat(w, axis=0)) for w in weights.T]
            weighted = metric.formula(metric.tally_of(counts).dense())
            assert weighted(weights.astype(np.float32)) == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("simulate", SIMULATORS)
def test_each_group_scores_as_it_would_alone(simulate):
    test_set, (labels,) = simulate(np.random.default_rng(1), np.full((1, 90), 0.4))
    gold, predicted, counts = array(test_set.gold), array(labels), test_set.count(labels)
    for name, metric in test_set.task.metrics.items():
        wanted = [LIBRARY[name](gold[first::3], predicted[first::3]) for first in range(3)]
        assert metric.scores_by_group(counts, Column.of("bca" * 30)) == pytest.approx(wanted)


def test_auc_of_one_class_keeps_scores_of_zero_and_needs_both_sides():
    metric = value_tasks.Probabilities.metrics["auc"]
    gold, given = np.array([0, 0, 1, 1, 0, 1], bool), np.array([0, 0, 0, 0.5, 0.5, 1])
    assert metric.score(Counts({"scores": item_metrics.class_scores(gold, given)})) == pytest.approx(
        roc_auc_score(gold, given)
    )
    for where in (gold, ~gold, gold & False):
        assert metric.score(Counts({"scores": item_metrics.class_scores(gold, given, where=where)})) is None


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-200), (0, 1e200)])
def test_pearson_loses_no_digits(offset, unit):
    gold, predicted = np.random.default_rng(0).integers(50, size=(2, 200))
    found = values.pearson(values.moments(gold + offset, predicted * unit + offset).total())
    assert found == pytest.approx(LIBRARY["pearson"](gold, predicted), abs=1e-12)


def test_pearson_is_undefined_on_a_part_whose_predictions_are_constant():
    counts = Counts({"moments": values.moments(np.arange(20), [0.1] * 7 + list(range(13)))})
    assert Numbers.metrics["pearson"].score(counts.take(np.arange(7))) is None


def test_a_ratio_leaves_out_what_does_not_count_and_takes_no_other_gaps():
    metric, errors = values.ratio_metric("wer", "WER", lower_is_better=True), [1, np.nan, 5]
    assert metric.score(Counts({"wer": values.ratios(errors, [2, 9, 2], np.isfinite(errors))})) == 1.5
    assert metric.score(Counts({"wer": values.ratios([1], [0])})) is None
    with pytest.raises(ValueError, match="not a finite number"):
        values.means(errors)


def test_a_metric_reads_several_tallies():
    def blend(sums):
        a, items, b = np.moveaxis(sums.sum(axis=-2), -1, 0)
        return (a + 3 * b) / items / 4

    metric = Metric("blend", "", "", "a", blend, extra_tallies=("b",))
    counts = Counts({"a": values.means([1, 0]), "b": values.columns([[1, 0], [0, 1]], keys="yx")})
    assert metric.score(counts) == 7 / 8
    assert metric.scores_by_group(counts, Column.of("pq")).tolist() == [1, 3 / 4]


def test_thousands_of_clusters_are_matched_as_in_scipy():
    gold, predicted = np.random.default_rng(0).integers([[700], [600]], size=(2, 3000))
    assert scores(Clusters, gold, predicted)["accuracy"] == LIBRARY["accuracy"](gold, predicted)
