"""Classification against scikit-learn, and the ways to give probabilities."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import scoring
from scoring.analyses import Study, System
from scoring.ensembles import Pool, find_oracles, rules_of
from scoring.files import File
from tests.scoring.small import file, load, refused, scored
from tests.support import class_tasks
from tests.support.outputs import table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GOLD = "id,text,label\na,one,yes\nb,two,no\nc,three,yes\nd,four,no\n"
YES = [0.9, 0.2, 0.4, 0.3]
NO = [0.1, 0.8, 0.6, 0.7]


def numbered(name, **columns):
    return table(name, id=[f"q{row}" for row in range(len(next(iter(columns.values()))))], **columns)


def entry(**columns):
    return table("entry.csv", id="abcd", **columns)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcde")), min_size=2, max_size=9))
def test_classes_score_as_in_scikit_learn(rows):
    gold, predicted = zip(*rows, strict=True)
    test_set = load("classification", numbered("gold.csv", label=gold))
    ours = test_set.metrics(
        test_set.count(test_set.read(numbered("e.csv", label=predicted), accepted=True).labels)
    )
    over_gold = {"labels": sorted(set(gold)), "zero_division": 0}
    theirs = {
        f"f1_{how}": metrics.f1_score(gold, predicted, average=how, **over_gold)
        for how in ("macro", "micro", "weighted")
    }
    theirs |= {
        "precision_macro": metrics.precision_score(gold, predicted, average="macro", **over_gold),
        "recall_macro": metrics.recall_score(gold, predicted, average="macro", **over_gold),
        "accuracy": metrics.accuracy_score(gold, predicted),
        "mcc": metrics.matthews_corrcoef(gold, predicted),
    }
    assert ours == pytest.approx(theirs | dict.fromkeys(["auc", "log_loss", "brier"]))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(2, 5), st.integers(0, 999))
def test_probabilities_score_as_in_scikit_learn(size, seed):
    rng, classes = np.random.default_rng(seed), list("abcde"[:size])
    gold = [*classes, *rng.choice(classes, 4).tolist()]
    chances = rng.multinomial(8, np.ones(size) / size, len(gold)) / 8
    ours = scored(
        load("classification", numbered("gold.csv", label=gold)),
        numbered("e.csv", label=[dict(zip(classes, row, strict=True)) for row in chances.tolist()]),
    ).metrics
    given = chances[:, 1] if size == 2 else chances
    theirs = {
        "accuracy": metrics.accuracy_score(gold, np.array(classes)[chances.argmax(axis=1)]),
        "auc": metrics.roc_auc_score(gold, given, multi_class="ovr"),
        "log_loss": metrics.log_loss(gold, chances),
        "brier": metrics.brier_score_loss(gold, given, pos_label="b" if size == 2 else None),
    }
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs)


@pytest.mark.parametrize(
    "written",
    [
        entry(yes=YES, no=NO),
        entry(p_No=NO, p_Yes=YES),
        entry(prediction=[{"yes": yes, "no": no} for yes, no in zip(YES, NO, strict=True)]),
        entry(label=[[{"label": "no", "score": 1 - p}, {"label": "yes", "score": p}] for p in YES]),
    ],
)
def test_probabilities_may_be_written_in_many_ways_and_are_kept_when_saved(written):
    test_set = load("classification", GOLD)
    found = scored(test_set, written)
    assert [found.metrics[name] for name in ("accuracy", "auc", "brier")] == pytest.approx([0.75, 1, 0.125])
    assert scored(test_set, test_set.write(found.entry.labels, "saved.jsonl")).metrics == found.metrics


@pytest.mark.parametrize(
    "written",
    [
        entry(yes=[2.5, -1.5, 0.1, 0.2], no=[-2.5, 1.5, 0.3, 0.4]),
        entry(label=[{"label": name, "score": 0.7} for name in ("yes", "no", "no", "no")]),
    ],
)
def test_numbers_that_are_no_probabilities_give_only_the_class(written):
    found = scored(load("classification", GOLD), written)
    assert (found.metrics["accuracy"], found.metrics["auc"], found.metrics["log_loss"]) == (0.75, None, None)
    assert "do not sum to 1" in str(found.entry.warnings[0])


def test_the_gold_as_columns_beside_the_probabilities_is_not_scored():
    both = entry(yes=[1, 0, 1, 0], no=[0, 1, 0, 1], p_yes=YES, p_no=NO)
    assert "several columns" in refused(scored, load("classification", GOLD), both)


def test_leaving_items_out_earns_no_loss():
    found = scored(
        load("classification", GOLD, partial=True), "id,yes,no\na,0.99,0.01\nb,0.01,0.99\n"
    ).metrics
    assert (found["accuracy"], found["log_loss"], found["auc"]) == (0.5, None, None)


def test_facts_cannot_claim_more_than_probabilities_do():
    facts = [["class", "yes"], ["probabilities", '["no","yes"]', "[1,1]"]]
    assert "do not sum to 1" in load("classification", GOLD).task.validate_label(frozenset(map(tuple, facts)))


def test_the_mean_averages_probabilities_and_votes_count_classes():
    test_set = load("classification", GOLD)
    chances = [[0.99, 0.1, 0.45, 0.2], [0.4, 0.2, 0.45, 0.3], [0.41, 0.3, 0.9, 0.1]]
    pool = Pool(test_set, [test_set.read(entry(yes=yes, no=[1 - p for p in yes])) for yes in chances])
    found = {rule: test_set.metrics(test_set.count(pool.vote(rule))) for rule in rules_of(test_set.task)}
    assert (found["mean"]["accuracy"], found["mean"]["brier"]) == pytest.approx((1, 0.1))
    assert found["plurality"]["accuracy"] == found["majority"]["accuracy"] == 0.5
    assert [rule for rule in found if found[rule]["auc"]] == ["mean"]
    assert (
        find_oracles(pool, "log_loss", ["mean"], held_out=False)[0].value < found["mean"]["log_loss"] + 1e-9
    )


def test_the_calibration_curve_is_scikit_learns():
    from sklearn.calibration import calibration_curve

    gold, [written, *_] = class_tasks.small("classification", 300)
    test_set = load("classification", gold)
    systems = [System(name, name, test_set.read(each)) for name, each in (("a", written), ("b", gold))]
    found = scoring.analyse("calibration", Study(test_set, systems))
    chances = np.loadtxt(written.data.decode().splitlines(), delimiter=",", skiprows=1, usecols=range(1, 6))
    right = np.array(class_tasks.CLASSES)[chances.argmax(axis=1)] == list(
        map(test_set.task.class_of, test_set.gold)
    )
    expected = calibration_curve(right, chances.max(axis=1), n_bins=10)
    assert np.allclose(found.table[["accuracy", "confidence"]].T, expected)
    assert "No probabilities were given by b" in found.caption


@pytest.mark.parametrize(
    "listed", ["no\nYes\nmaybe\n", ["no", "Yes", "maybe"], {"classes": ["no", "Yes", "maybe"]}]
)
def test_an_ontology_lists_the_classes(listed):
    assert load("classification", GOLD, ontology=file(listed)).task.classes == ["no", "Yes", "maybe"]
    assert "not in the ontology" in refused(
        load, "classification", GOLD + "e,five,never\n", ontology=file(listed)
    )


@pytest.mark.parametrize("task", ["intent", "classification"])
@pytest.mark.parametrize(
    "cells", [["joy,love", "joy"], ["joy|love", "fear|joy"], ["joy love", "joy", "love"]]
)
def test_cells_with_several_classes_point_to_multilabel(task, cells):
    assert "multilabel" in str(load(task, numbered("gold.csv", label=cells)).warnings)
    assert not load(
        task, numbered("gold.csv", label=["FOOD#PRICE", "FOOD#TASTE", "very good", "good"])
    ).warnings


def test_metrics_of_probabilities_are_printed_as_not_applicable_without_them():
    gold = File("gold.csv", b"id,label\na,yes\nb,no\n")
    test_set = scoring.load("classification", gold)
    [score] = scoring.score(test_set, gold)
    printed = {name: test_set.task.metrics[name].scale.format(value) for name, value in score.metrics.items()}
    assert {name for name, text in printed.items() if text == "n/a"} == {"auc", "log_loss", "brier"}
