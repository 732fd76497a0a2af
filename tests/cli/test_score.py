import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from leaderboard.cli import app
from tests.scoring.small import FLAT

SCORE = ["score", "--task", "intent", "--gold", "gold.csv"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.csv").write_text(FLAT)
    (tmp_path / "inputs.csv").write_text("".join(line.rsplit(",", 1)[0] + "\n" for line in FLAT.splitlines()))
    (tmp_path / "run.csv").write_text("id,intent\na,fruit\nb,[bold]树\nc,animal\nd,\n", encoding="utf-8")
    (tmp_path / "short.csv").write_text("id,bert\na,fruit\n")


def invoke(*arguments):
    return CliRunner().invoke(app, arguments)


def process(*arguments, flags=(), **environment):
    command = [sys.executable, *flags, "-c", "from leaderboard.cli import main; main()", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_score_prints_four_decimals_and_says_which_column_it_read():
    result = invoke(*SCORE, "run.csv", "gold.csv", "--breakdowns")
    assert all(text in result.stdout for text in ("0.5000", "1.0000", "(other)"))
    assert "run.csv: Read intent from column 'intent'" in result.stderr
    assert "rows have no intent (line 5)" in result.stderr


def test_json_is_all_that_standard_output_holds():
    [result] = json.loads(invoke(*SCORE, "run.csv", "--json").stdout)
    assert (result["entry"], result["metrics"]["accuracy"]) == ("run.csv", 0.5)
    blank, unknown = result["warnings"]
    assert "rows have no intent" in blank
    assert "has names that no intent of the gold has" in unknown
    assert result["breakdowns"]["intent"][-1]["intent"] == "(other)"


def test_a_named_column_and_partial_entries_show_coverage():
    [result] = json.loads(
        invoke(*SCORE, "short.csv", "--entry-column", "intent=bert", "--partial", "--json").stdout
    )
    assert (result["coverage"], result["metrics"]["accuracy"]) == (0.25, 0.25)


@pytest.mark.parametrize("source", [["--gold", "gold.csv"], ["--inputs", "inputs.csv"]])
def test_check_reports_every_entry_and_fails_if_any_is_refused(source):
    assert invoke("check", "--task", "intent", *source, "run.csv").exit_code == 0
    result = invoke("check", "--task", "intent", *source, "run.csv", "inputs.csv", "absent.csv", "--json")
    assert [(c["entry"], len(c["errors"])) for c in json.loads(result.stdout)] == [
        ("run.csv", 0),
        ("inputs.csv", 1),
        ("absent.csv", 1),
    ]
    assert result.exit_code == 1


@pytest.mark.parametrize(
    "arguments", [SCORE, [*SCORE[:3], "run.csv"], [*SCORE, "run.csv", "--gold-column", "x"]]
)
def test_bad_usage_exits_with_2(arguments):
    assert invoke(*arguments).exit_code == 2


def test_bad_input_exits_with_1_and_a_message():
    result = process(*SCORE, "short.csv", "--json")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("short.csv: items are missing")


def test_a_part_of_a_split_is_scored_alone():
    Path("split.csv").write_text("id,part\nc,private\na,private\nb,public\nd,public\n")
    for part, accuracy in (("private", 1), ("public", 0)):
        result = invoke(*SCORE, "run.csv", "--split", "split.csv", "--part", part, "--json")
        assert json.loads(result.stdout)[0]["metrics"]["accuracy"] == accuracy
    assert "no part 'secret'" in str(
        invoke(*SCORE, "run.csv", "--split", "split.csv", "--part", "secret").exception
    )
    assert invoke(*SCORE, "run.csv", "--part", "private").exit_code == 2


def test_scoring_imports_nothing_slow_and_prints_to_any_terminal():
    Path("gold.csv").write_text(FLAT.replace("tree", "树"), encoding="utf-8")
    result = process(*SCORE, "run.csv", "--breakdowns", flags=["-X", "importtime"], PYTHONIOENCODING="ascii")
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert (result.returncode, "\\u6811" in result.stdout, "scipy.sparse._csr" in imported) == (0, True, True)
    assert not imported & {"scipy.stats._stats_py", "plotly", "numba", "sklearn", "django", "pandas"}
