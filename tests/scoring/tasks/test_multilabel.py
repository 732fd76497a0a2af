"""Multi-label classification against scikit-learn, in each of its layouts."""

import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import scoring
from scoring.analyses import Study, System
from scoring.files import File
from tests.scoring.small import load, refused, scored
from tests.support.outputs import table
from tests.support.reference import DATA, needs_reference_data

CLASSES = ["fear", "joy", "love"]
GOLD = [["joy", "love"], ["joy"], [], ["fear"]]
GIVEN = [["joy"], ["joy"], [], ["fear", "love"]]


def ids(sets):
    return [f"q{row}" for row in range(len(sets))]


def flags(sets, heading=str, cell=int):
    return {heading(name): [cell(name in own) for own in sets] for name in CLASSES}


def as_table(sets, **columns):
    return table("file.csv", id=ids(sets), **columns)


def as_records(sets, labels):
    return "\n".join(json.dumps({"id": i, "labels": own}) for i, own in zip(ids(sets), labels, strict=True))


LAYOUTS = {
    **{
        f"joined by {mark!r}": lambda s, m=mark: as_table(s, label=list(map(m.join, s)))
        for mark in (",", ", ", "|", ";", "#", " ")
    },
    "Python lists": lambda s: as_table(s, labels=list(map(str, s))),
    "JSON lists": lambda s: as_records(s, s),
    "JSON objects": lambda s: as_records(s, [{name: int(name in own) for name in CLASSES} for own in s]),
    "columns": lambda s: as_table(s, **flags(s)),
    "columns of floats": lambda s: as_table(s, **flags(s, cell=float)),
    "columns of truth values": lambda s: as_table(s, **flags(s, str.title, bool)),
}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.sets(st.sampled_from(CLASSES))] * 2), max_size=8))
def test_it_scores_as_scikit_learn_does(rows):
    gold, predicted = zip((CLASSES, ["joy"]), *rows, strict=True)
    ours = scored(
        load("multilabel", LAYOUTS["columns"](gold)), as_records(gold, list(map(sorted, predicted)))
    )
    sides = [list(zip(*flags(side).values(), strict=True)) for side in (gold, predicted)]
    theirs = {f"f1_{how}": metrics.f1_score(*sides, average=how) for how in ("macro", "micro", "weighted")}
    theirs["jaccard"] = metrics.jaccard_score(*sides, average="samples", zero_division=1)
    assert ours.metrics == pytest.approx(theirs | {"accuracy": metrics.accuracy_score(*sides)})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_scores_as_gold_and_as_entry(layout):
    for gold, entry in ((layout, "JSON lists"), ("columns", layout), (layout, layout)):
        found = scored(load("multilabel", LAYOUTS[gold](GOLD)), LAYOUTS[entry](GIVEN))
        assert (found.metrics["f1_macro"], found.metrics["jaccard"]) == pytest.approx((2 / 3, 0.75))
        assert not found.entry.warnings


@pytest.mark.parametrize("heading", ["pred_{}", "{}_pred", "predicted {}"])
def test_the_gold_beside_the_predictions_is_not_scored(heading):
    both = as_table(GOLD, **flags(GOLD), **flags(GIVEN, heading.format), checked=[1, 0, 1, 1])
    assert scored(load("multilabel", LAYOUTS["columns"](GOLD)), both).metrics["jaccard"] == 0.75


@pytest.mark.parametrize("cell", ["n/a", "", 2])
def test_a_faulty_cell_does_not_hide_a_class_of_the_gold(cell):
    gold = as_table(GOLD, **flags(GOLD) | {"joy": [1, cell, 0, 0]})
    assert "neither 0 nor 1 (line 3" in refused(load, "multilabel", gold)


def test_probabilities_need_a_threshold():
    entry = as_table(GIVEN, **flags(GIVEN, cell=lambda has: 0.7 if has else 0.2))
    assert "neither 0 nor 1" in refused(scored, load("multilabel", LAYOUTS["columns"](GOLD)), entry)
    test_set = load("multilabel", LAYOUTS["columns"](GOLD), options={"threshold": "0.5"})
    assert scored(test_set, entry).metrics["jaccard"] == 0.75


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (as_table(GOLD, label=[[0, 1, 1], [0, 1, 0], [0, 0, 0], [1, 0, 0]]), "which class is which"),
        (as_table(GOLD, label=["0,2", "1", "", "2"]), "not among the test set's classes"),
        (as_table(GOLD, **flags(GIVEN, lambda name: name[::-1])), "not among the test set's classes"),
        (as_table(GOLD, label=["[joy, love]", "[]", "[]", "[]"]), "not lists of classes"),
    ],
)
def test_an_entry_that_would_score_by_mistake_is_refused(entry, cause):
    assert cause in refused(scored, load("multilabel", LAYOUTS["columns"](GOLD)), entry)


def test_names_may_hold_other_separators():
    test_set = load("multilabel", as_table(GOLD, label=["C#|Arts, crafts", "C++", "Arts, crafts", "C#"]))
    assert test_set.task.classes == ["Arts, crafts", "C#", "C++"]
    assert (
        scored(test_set, as_table(GOLD, label=["C#", "C++", "Arts, crafts", "C#"])).metrics["accuracy"]
        == 0.75
    )


def test_outcomes_are_counted_by_class():
    test_set = load("multilabel", LAYOUTS["columns"](GOLD))
    study = Study(test_set, [System("a", "a", test_set.read(LAYOUTS["columns"](GIVEN)))])
    rows = scoring.analyse("outcomes", study).table.to_numpy().tolist()
    assert rows == [["joy", 2, 0, 0], ["fear", 1, 0, 0], ["love", 0, 1, 1]]


@needs_reference_data
@pytest.mark.parametrize("language", ["amh", "chn", "deu", "eng", "hin", "rus"])
def test_each_language_of_semeval_2025_scores_as_expected(language):
    folder = DATA / "tasks" / "emotions"
    test_set = scoring.load("multilabel", folder / "gold" / f"{language}.csv")
    for name, official in json.loads((folder / "expected.json").read_text())[0]["entries"].items():
        with zipfile.ZipFile(folder / name) as archive:
            for member in (member for member in archive.namelist() if language in member):
                ours = scored(test_set, File(member, archive.read(member))).metrics
                wanted = official["groups"][language]
                assert {metric: ours[metric] for metric in wanted} == pytest.approx(wanted, abs=1e-6)
