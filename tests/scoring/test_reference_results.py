"""The official scripts' results on real entries, and the common layouts against their usual tools."""

import random
from functools import cache

import pandas as pd
import pytest
import seqeval.metrics
from sklearn import metrics

import scoring
from scoring.files import File
from tests.scoring.small import scored
from tests.support.reference import DATA, expected, needs_reference_data

pytestmark = needs_reference_data

GOLD = {"nlpcc2018": "corpus.test.txt", "messy": "gold.txt", "dstc5": "gold", "tour": "gold"}
TRACKERS = [
    (d, name)
    for d in ("dstc5", "tour")
    for name in expected(d)["entries"]
    if name.startswith(("team", "tracker"))
]
REFUSALS = {
    "empty.txt": "is empty",
    "no-labels.txt": "no column of intents",
    "row-missing.txt": "items are missing",
    "rows-swapped.txt": "queries are not the test set's (line 1",
    "session-twice.txt": "not in the test set (4 times",
    "two-runs.zip": "run1.txt; run2.txt",
}


@cache
def reference(folder, task):
    return scoring.load(task, DATA / folder / GOLD[folder], ontology=DATA / folder / "ontology.json")


def by_our_names(official):
    return {name.replace("f1_macro", "f1_nlpcc"): value for name, value in official.items()}


def assert_close(ours, official):
    official = {name: value for name, value in official.items() if value is not None}
    assert {name: ours[name] for name in official} == pytest.approx(official, abs=1e-6)


@pytest.mark.parametrize("name", expected("nlpcc2018")["entries"])
def test_nlpcc_entries_score_as_the_official_script_does(name):
    test_set = reference("nlpcc2018", "intent" if name.startswith("intent") else "intent-slots")
    [result] = scoring.score(test_set, DATA / "nlpcc2018" / "entries" / name)
    assert_close(result.metrics, by_our_names(expected("nlpcc2018")["entries"][name]["metrics"]))


@pytest.mark.parametrize(("folder", "name"), TRACKERS)
def test_trackers_score_as_the_official_script_does(folder, name):
    [result] = scoring.score(reference(folder, "dst-segments"), DATA / folder / "entries" / name)
    official = expected(folder)["entries"][name]
    assert_close(result.metrics, official["metrics"])
    rows = {row[kind]: row for kind in ("topic", "topic_and_slot") for row in result.breakdowns[kind]}
    for key, values in official.get("by_topic_and_slot", {}).items():
        assert_close(rows.get(key, {}), values)


@pytest.mark.parametrize(
    "path", [DATA / "messy" / "clean.txt", *sorted(DATA.glob("messy/same/*"))], ids=lambda p: p.name
)
def test_an_entry_scores_the_same_however_it_was_saved(path):
    [result] = scoring.score(reference("messy", "intent-slots"), path)
    assert_close(result.metrics, by_our_names(expected("messy")["entries"]["clean.txt"]["metrics"]))
    assert not result.entry.warnings


@pytest.mark.parametrize("task", ["intent", "intent-slots"])
@pytest.mark.parametrize("path", sorted(DATA.glob("messy/refused/*")), ids=lambda path: path.name)
def test_a_bad_entry_is_refused_with_its_cause_from_the_gold_or_the_inputs(task, path):
    test_set = reference("messy", task)
    [check] = scoring.check(test_set, path)
    assert REFUSALS[path.name] in " ".join(map(str, check.errors))
    for inputs in (test_set.inputs_file(), DATA / "messy" / "refused" / "no-labels.txt"):
        assert scoring.check(
            scoring.load(task, inputs=inputs, ontology=test_set.task.options.ontology), path
        ) == [check]


@pytest.mark.parametrize(
    ("task", "name"),
    [("intent", "banking77.csv")]
    + [(t, n) for t in ("intent", "intent-slots") for n in ("snips", "massive-de.jsonl.gz")],
)
def test_each_layout_scores_1_against_itself(task, name):
    [result] = scoring.score(scoring.load(task, DATA / "layouts" / name), DATA / "layouts" / name)
    assert {value for metric, value in result.metrics.items() if not metric.startswith("correction")} == {1}


def perturbed(values):
    rng = random.Random(1)
    return [rng.choice(values) if rng.random() < 0.25 else value for value in values]


@pytest.mark.parametrize("name", ["banking77.csv", "massive-de.jsonl.gz"])
def test_intents_agree_with_scikit_learn(name):
    path = DATA / "layouts" / name
    table = pd.read_csv(path) if name.endswith("csv") else pd.read_json(path, lines=True)
    gold = list(table["category" if name.endswith("csv") else "intent"])
    entry = pd.DataFrame({"id": table.get("id", table.index), "prediction": (predicted := perturbed(gold))})
    ours = scored(
        scoring.load("intent", path), entry.sample(frac=1, random_state=0).to_csv(index=False)
    ).metrics
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        gold, predicted, average="macro", zero_division=0
    )
    theirs = {"precision_macro": precision, "recall_macro": recall, "f1_macro": f1}
    theirs |= {
        "accuracy": metrics.accuracy_score(gold, predicted),
        "f1_micro": metrics.f1_score(gold, predicted, average="micro"),
    }
    assert_close(ours, theirs)


def test_snips_spans_agree_with_seqeval():
    folder = DATA / "layouts" / "snips"
    gold = [line.split() for line in (folder / "seq.out").read_text().splitlines()]
    tags = iter(perturbed([tag for line in gold for tag in line]))
    predicted = [[next(tags) for _ in line] for line in gold]
    files = {"seq.out": map(" ".join, predicted), "label": perturbed((folder / "label").read_text().split())}
    entry = File.zipped("run.zip", {name: "\n".join(lines).encode() for name, lines in files.items()})
    theirs = {
        f"span_{m}": getattr(seqeval.metrics, f"{m}_score")(gold, predicted)
        for m in ("f1", "precision", "recall")
    }
    assert_close(scored(scoring.load("intent-slots", folder), entry).metrics, theirs)
