from functools import cache

import numpy as np
import pytest

import scoring
from scoring.ensembles import RULES, Pool, find_oracles
from scoring.entries import read_entries
from tests.scoring.ensembles.plug_ins import assert_equals_brute_force
from tests.support.reference import DATA, expected, needs_reference_data

pytestmark = needs_reference_data


@cache
def trackers(folder):
    test_set = scoring.load("dst-segments", DATA / folder / "gold")
    paths = [path for path in sorted((DATA / folder / "entries").iterdir()) if path.name.startswith("t")]
    return Pool(test_set, list(read_entries(test_set, paths)))


@pytest.mark.parametrize(
    ("folder", "row"),
    [(folder, row) for folder in ("dstc5", "tour") for row in expected(folder)["ensembles"]],
)
def test_ensembles_score_as_the_official_script_does(folder, row):
    pool = trackers(folder)
    ranks = [rank for rank, member in enumerate(pool.members) if member.name in row["members"]]
    metrics = pool.test_set.metrics(pool.test_set.count(pool.vote(row["rule"], ranks)))
    official = {name: value for name, value in row["metrics"].items() if value is not None}
    assert {name: metrics[name] for name in official} == pytest.approx(official, abs=1e-6)


@pytest.mark.parametrize("metric", ["f1_s2", "f1_s1", "accuracy_s2", "accuracy_s1"])
def test_the_oracle_over_24_trackers(metric):
    rows = {row["rule"]: row for row in expected("dstc5")["oracle"] if row["metric"] == metric}
    for oracle in find_oracles(trackers("dstc5"), metric, held_out=False):
        assert oracle.exact
        assert oracle.value == pytest.approx(rows[oracle.rule]["value"], abs=1e-6)
        assert sorted(member.name for member in oracle.members) == rows[oracle.rule]["members"]


@pytest.mark.parametrize(
    ("task", "gold", "options", "pattern"),
    [
        ("slu", "tour/gold", {"role": "guide"}, "tour/entries/slu-guide*"),
        ("sap", "tour/gold", {"role": "tourist"}, "tour/entries/sap-tourist*"),
        ("dst-segments", "tour/gold", {}, "tour/entries/tracker[0-3]*"),
        (
            "dst-turns",
            "dstc10/labels.json.gz",
            {"ontology": DATA / "dstc10/ontology.json", "options": {"values": "all"}},
            "dstc10/entries/teamA0[2458]-entry0*",
        ),
    ],
)
def test_each_tasks_oracle_equals_brute_force_and_its_ensembles_can_be_saved(task, gold, options, pattern):
    test_set = scoring.load(task, DATA / gold, **options)
    entries = list(read_entries(test_set, sorted(DATA.glob(pattern))))
    pool = Pool(test_set, [*entries, entries[0]]).take(np.arange(80))
    assert_equals_brute_force(pool)
    for rule in RULES:
        labels = pool.vote(rule)
        assert list(pool.test_set.read(pool.test_set.write(labels, "vote.jsonl")).labels) == list(labels)
