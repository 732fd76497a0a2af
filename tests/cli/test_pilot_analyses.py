"""The commands that compare and combine entries, on the pilot tasks and on states by turn."""

import json
import random
from itertools import combinations

import pytest
from typer.testing import CliRunner

from leaderboard.cli import app
from scoring.problems import InputError
from tests.support.dialogues import act, answers, as_file, entry_file, gold_file, simulated

ENTRIES = ["1.json", "2.json", "3.json"]


def run(*arguments):
    result = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0
    return json.loads(result.stdout)


def prepare(folder, task):
    """Writes gold, and entries that are wrong on a fifth, two fifths and three fifths of the turns."""
    sessions = simulated(sessions=6)
    for number, name in enumerate(ENTRIES, 1):
        draw, given = random.Random(number).random, answers(sessions)
        for answer in (answer for turns in given for answer in turns if draw() < number / 5):
            wrong = {"speech_act": [act("QST", "INFO")], "generated": "how far is it"}
            answer |= wrong | {"semantic_tagged": f"<LOC>{answer['transcript']}</LOC>"}
        (folder / name).write_bytes((states(given) if task == "dst-turns" else entry_file(*given)).data)
    (folder / "gold").write_bytes((states(sessions) if task == "dst-turns" else gold_file(*sessions)).data)
    (folder / "train").write_bytes(gold_file(*simulated(4)).data)
    return ["--task", task, "--gold", "gold", "--role", "guide", "--train", "train"]


def states(sessions):
    return as_file({f"d{n}": [given["speech_act"][0] for given in turns] for n, turns in enumerate(sessions)})


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("task", "metric"),
    [("slu", "tag_f1"), ("sap", "act_f1"), ("slg", "bleu"), ("ees", "amfm"), ("dst-turns", "slot_accuracy")],
)
def test_compare_tells_a_better_entry_from_an_equal_one(tmp_path, task, metric):
    options = prepare(tmp_path, task)
    (tmp_path / "copy.json").write_bytes((tmp_path / "1.json").read_bytes())
    good, poor = (row["metrics"][metric] for row in run("score", *options, "1.json", "3.json"))
    pairs = run("compare", *options, "--metric", metric, "1.json", "3.json", "copy.json")["pairs"]
    by_names = {(pair["a"], pair["b"]): pair for pair in pairs}
    assert by_names["1.json", "3.json"]["difference"] == pytest.approx(good - poor)
    assert by_names["1.json", "3.json"]["p_value"] < 0.1
    assert by_names["1.json", "copy.json"]["p_value"] == 1


@pytest.mark.parametrize(
    ("task", "metric"),
    [
        ("slu", "tag_f1"),
        ("sap", "act_attribute_f1"),
        ("dst-turns", "slot_accuracy"),
        ("dst-turns", "slot_f1"),
    ],
)
def test_the_oracle_is_the_best_ensemble_and_a_saved_one_scores_the_same(tmp_path, task, metric):
    options = prepare(tmp_path, task)
    values = []
    for members in (subset for size in (1, 2, 3) for subset in combinations(ENTRIES, size)):
        metrics = run("ensemble", *options, "--rule", "union", *members, "--out", "saved.jsonl")["metrics"]
        assert run("score", *options, "saved.jsonl")[0]["metrics"] == metrics
        values.append(metrics[metric])
    (oracle,) = run("oracle", *options, "--metric", metric, "--rule", "union", *ENTRIES)
    assert (oracle["value"], oracle["exact"]) == (pytest.approx(max(values)), True)


@pytest.mark.parametrize("command", ["ensemble", "oracle"])
def test_generated_text_has_no_ensembles(tmp_path, command):
    with pytest.raises(InputError, match="no ensembles"):
        run(command, *prepare(tmp_path, "slg"), *ENTRIES)
