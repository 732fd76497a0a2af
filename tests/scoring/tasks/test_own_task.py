"""Runs the manual's example as an installed package."""

import json
import re
import sys
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

import scoring
from leaderboard.cli import app
from scoring.tasks import task_class, task_names
from tests.scoring.small import refused

PAGE = (Path(__file__).parents[3] / "docs" / "own-task.md").read_text()
TASK = ["--task", "emotions", "--gold", "gold.csv"]


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def installed(tmp_path, monkeypatch):
    project = tomllib.loads(block("toml"))["project"]
    [(group, points)] = project["entry-points"].items()
    files = {
        "emotions.py": block("python"),
        "goldboard_emotions-1.0.dist-info/METADATA": f"Name: {project['name']}\nVersion: 1.0\n",
        "goldboard_emotions-1.0.dist-info/entry_points.txt": f"[{group}]\nemotions = {points['emotions']}\n",
        "gold.csv": "id,text,emotions\n1,What a day!,joy surprise\n2,Fine.,\n3,Oh no.,fear\n",
        "run.csv": "id,emotions\n3,Fear\n1,joy\n2,\n",
        "other.csv": "id,emotions\n1,surprise\n2,\n3,\n",
    }
    (tmp_path / "goldboard_emotions-1.0.dist-info").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("emotions", None)


def output(*arguments):
    return json.loads(CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout)


def test_the_example_scores_with_the_manuals_command(installed):
    [result] = output(*block("sh").split()[1:])
    assert result["metrics"] == pytest.approx({"f1": 0.8, "precision": 1, "recall": 2 / 3, "exact": 2 / 3})
    assert [row["emotion"] for row in result["breakdowns"]["emotion"]] == ["fear", "joy", "surprise"]
    assert "emotions" in task_names()


def test_the_example_gets_tests_and_ensembles(installed):
    assert output("ensemble", *TASK, "--rule", "union", "run.csv", "other.csv")["metrics"]["f1"] == 1
    [pair] = output("compare", *TASK, "--metric", "f1", "run.csv", "other.csv")["pairs"]
    assert pair["difference"] == pytest.approx(0.3)


def test_the_example_gets_inputs_a_sample_and_live_answers(installed):
    test_set = scoring.load("emotions", "gold.csv")
    assert b"joy" not in test_set.inputs_file().data
    checks = scoring.check(
        scoring.load("emotions", inputs=test_set.inputs_file()), ["run.csv", test_set.sample_entry()]
    )
    assert [check.errors for check in checks] == [(), ()]
    assert test_set.read_answer(2, {"facts": [["emotion", "fear"]]}) == (test_set.gold[2], [])


def test_an_unknown_task_lists_the_known_ones():
    assert "intent, intent-slots, dst-segments" in refused(task_class, "emotions")
