"""Files as people and their tools write them, each with the outcomes that are acceptable."""

import json

import pytest
from typer.testing import CliRunner

import scoring
from leaderboard.cli import app
from scoring.problems import InputError
from tests.support.reference import DATA, needs_reference_data

pytestmark = needs_reference_data

CASES = {path.parent.name: json.loads(path.read_text()) for path in sorted(DATA.glob("files/*/case.json"))}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "intent" in case["args"][2]])
def test_each_case_has_an_acceptable_outcome(name, monkeypatch):
    monkeypatch.chdir(DATA / "files" / name)
    result = CliRunner().invoke(app, CASES[name]["args"])

    def is_met(outcome):
        if result.exit_code:
            assert isinstance(result.exception, InputError), result.output
            return "refused" in outcome and outcome["refused"] in str(result.exception)
        if "warning" in outcome:
            return outcome["warning"] in result.stderr
        metrics = json.loads(result.stdout)[0]["metrics"]
        wanted = outcome.get("metrics")
        return wanted and {metric: metrics[metric] for metric in wanted} == pytest.approx(wanted)

    assert any(map(is_met, CASES[name]["accept"])), (result.exception, result.output[:600])


@pytest.mark.parametrize("run", [0, 1])
def test_norsid_is_read_as_released(run):
    folder = DATA / "tasks" / "norsid"
    expected = json.loads((folder / "expected.json").read_text())[run]
    test_set = scoring.load(expected["args"][1], folder / "gold.conll.gz", gold_columns={"group": "dialect"})
    assert sorted(test_set.items.attributes["group"].values) == ["B", "N", "T", "V"]
    for name, official in expected["entries"].items():
        [result] = scoring.score(test_set, folder / name)
        overall = {metric: value for metric, value in official["metrics"].items() if ":" not in metric}
        assert {metric: result.metrics[metric] for metric in overall} == pytest.approx(overall, abs=1e-6)
