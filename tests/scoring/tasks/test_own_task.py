"""Runs the manual's example as an installed package, and that of version 0.1.0."""

import json
import math
import re
import sys
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

import scoring
from leaderboard.cli import app
from scoring.tasks import task_class, task_names
from tests.scoring.small import file, refused

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "own-task.md").read_text()
TASK = ["--task", "durations", "--gold", "gold.csv"]


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    project = tomllib.loads(block("toml"))["project"]
    [(group, points)] = project["entry-points"].items()
    points["emotions"] = "emotions:Emotions"
    files = {
        "durations.py": block("python"),
        "emotions.py": (ROOT / "tests" / "released" / "emotions_plug_in.py").read_text(),
        "own-1.0.dist-info/METADATA": f"Name: {project['name']}\nVersion: 1.0\n",
        "own-1.0.dist-info/entry_points.txt": f"[{group}]\n"
        + "".join(f"{k} = {v}\n" for k, v in points.items()),
        "gold.csv": "id,text,seconds\na,I lost my card.,99\nb,Hello?,9\nc,Wrong number.,4\n",
        "run.csv": "id,seconds\nc,4\na,9\nb,9\n",
        "other.csv": "id,seconds\na,189\nb,9\nc,4\n",
    }
    (tmp_path / "own-1.0.dist-info").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    for name in points:
        sys.modules.pop(name, None)


def output(*arguments):
    return json.loads(CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout)


def test_the_example_scores_with_the_manuals_command():
    [result] = output(*block("sh").split()[1:])
    assert result["metrics"] == pytest.approx({"rmsle": math.log(10) / 3**0.5, "near": 2 / 3})
    assert "durations" in task_names()


def test_the_example_gets_tests_and_ensembles():
    assert output("ensemble", *TASK, "run.csv", "other.csv")["metrics"] == {"rmsle": 0, "near": 1}
    [pair] = output("compare", *TASK, "run.csv", "other.csv")["pairs"]
    assert abs(pair["difference"]) == pytest.approx(math.log(10 / 1.9) / 3**0.5)


def test_the_example_gets_inputs_a_sample_and_live_answers():
    test_set = scoring.load("durations", "gold.csv")
    assert b"99" not in test_set.inputs_file().data
    inputs = scoring.load("durations", inputs=test_set.inputs_file())
    assert [check.errors for check in scoring.check(inputs, ["run.csv", test_set.sample_entry()])] == [(), ()]
    assert test_set.read_answer(2, {"seconds": 95}) == (95, [])


@pytest.mark.parametrize("entry", ["id,seconds\na,1\nb,-5\nc,1\n", '{"id": "b", "task_label": -5}'])
def test_the_example_refuses_what_it_does_not_allow_and_scores_partial_entries(entry):
    test_set = scoring.load("durations", "gold.csv", partial=True)
    assert "negative" in refused(test_set.read, file(entry))
    assert scoring.score(test_set, file("id,seconds\nb,9\n"))[0].metrics["near"] == pytest.approx(2 / 3)


def test_the_example_of_the_first_version_still_runs():
    test_set = scoring.load(
        "emotions", file("id,text,emotions\n1,What a day!,joy surprise\n2,Fine.,\n3,Oh.,fear\n")
    )
    entries = [
        file("id,emotions\n3,Fear\n1,joy\n2,\n"),
        file("id,emotions\n1,surprise\n2,\n3,\n", "other.csv"),
    ]
    metrics = scoring.score(test_set, entries)[0].metrics
    assert metrics == pytest.approx({"f1": 0.8, "precision": 1, "recall": 2 / 3, "exact": 2 / 3})
    assert scoring.ensemble(test_set, entries, rule="union").metrics["f1"] == 1
    assert test_set.read_answer(2, {"facts": [["emotion", "fear"]]}) == (test_set.gold[2], [])


def test_an_unknown_task_lists_the_known_ones():
    assert re.search("intent, .*regression, .*durations", refused(task_class, "moods"))
