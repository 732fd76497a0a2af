import json

import pytest
from typer.testing import CliRunner

from leaderboard.cli import app
from scoring.problems import InputError
from tests.support.dialogues import as_file, gold_file, turn


@pytest.fixture
def task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = turn("see Kite Hill") | {"frame_label": {"PLACE": ["Kite Hill"]}}
    (tmp_path / "gold.zip").write_bytes(gold_file([said]).data)
    (tmp_path / "ontology.json").write_bytes(as_file({"tagsets": {"SIGHT": {"PLACE": ["Kite Hill"]}}}).data)
    return ["--task", "dst-segments", "--gold", "gold.zip", "--ontology", "ontology.json"]


def test_the_baseline_is_saved_as_an_entry_that_scores(task):
    for _ in range(2):
        assert CliRunner().invoke(app, ["baseline", *task, "--out", "baseline.jsonl"]).exit_code == 0
    result = CliRunner().invoke(app, ["score", *task, "baseline.jsonl", "--json"])
    assert json.loads(result.stdout)[0]["metrics"]["f1_s2"] == 1


@pytest.mark.parametrize(("out", "cause"), [("gold.zip", "overwritten"), ("absent/x", "cannot be written")])
def test_a_bad_destination_is_refused_and_nothing_is_lost(task, tmp_path, out, cause):
    before = (tmp_path / "gold.zip").read_bytes()
    with pytest.raises(InputError, match=cause):
        CliRunner().invoke(app, ["baseline", *task, "--out", out], catch_exceptions=False)
    assert (tmp_path / "gold.zip").read_bytes() == before
