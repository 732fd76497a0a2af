from functools import cache

import pytest

import scoring
from scoring.ensembles import Pool, find_oracles
from scoring.entries import read_entries
from tests.reference import DATA, expected, needs_reference_data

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
