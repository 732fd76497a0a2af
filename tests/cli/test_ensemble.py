import json

import pytest

import scoring
from scoring.ensembles import RULES
from tests.cli.three_entries import entries_fixture, run_fixture  # noqa: F401


def test_top_k_takes_one_rule(run, entries):
    printed = json.loads(run("ensemble", "--top-k", "--rule", "plurality", "--json", *entries).out)
    assert [row["rule"] for row in printed["rows"]] == ["plurality"]


@pytest.mark.parametrize("rule", [*RULES, "plurality"])
def test_a_saved_ensemble_scores_the_same_whatever_the_order(run, entries, tmp_path, rule):
    out = tmp_path / "vote.jsonl"
    printed = json.loads(run("ensemble", "--rule", rule, "--out", out, "--json", *entries).out)
    saved = out.read_bytes()
    assert (printed["rule"], printed["members"]) == (rule, ["a.csv", "b.csv", "c.csv"])
    assert json.loads(run("score", "--json", out).out)[0]["metrics"] == printed["metrics"]
    assert json.loads(run("ensemble", "--rule", rule, "--out", out, "--json", *entries[::-1]).out) == printed
    assert out.read_bytes() == saved


def test_out_overwrites_no_entry_and_no_gold(run, entries, tmp_path):
    earlier = tmp_path / "vote.jsonl"
    run("ensemble", "--out", earlier, *entries)
    for out in (entries[0], tmp_path / "gold.csv", earlier):
        before = out.read_bytes()
        assert "overwritten" in run("ensemble", "--out", out, earlier, *entries[1:], status=1).err
        assert out.read_bytes() == before
    assert "cannot be written" in run("ensemble", "--out", tmp_path / "no" / "vote", *entries, status=1).err


def test_tables_show_marks_and_say_what_they_mean(run, entries):
    assert "uncorrected (block: session, 30 in all)" in run("ensemble", *entries).out
    printed = run("ensemble", "--top-k", *entries).out
    assert "−" in next(line for line in printed.splitlines() if line.startswith("intersection"))
    assert "chosen on the same data" in printed
    assert len(json.loads(run("ensemble", "--top-k", "--json", *entries).out)["rows"]) == 3


def test_the_oracles_members_vote_to_its_value(run, entries, tmp_path):
    rows = json.loads(run("oracle", "--metric", "accuracy", "--json", *entries).out)
    assert [(row["rule"], row["metric"], row["exact"]) for row in rows] == [
        (r, "accuracy", True) for r in RULES
    ]
    for row in rows:
        members = [tmp_path / name for name in row["members"]]
        voted = json.loads(run("ensemble", "--rule", row["rule"], "--json", *members).out)["metrics"]
        assert (voted, voted["accuracy"]) == (row["metrics"], row["value"])
        assert 0 < row["held_out"]["p_value"] <= 1


def test_the_oracle_for_one_rule(run, entries):
    (row,) = json.loads(run("oracle", "--rule", "union", "--no-held-out", "--json", *entries).out)
    assert (row["rule"], row["metric"], row["held_out"]) == ("union", "f1_macro", None)
    printed = run("oracle", "--rule", "union", *entries).out
    assert "Every subset was tried" in printed
    assert "Held-out estimate" in printed


def test_python_gives_data_frames(run, entries, tmp_path):
    test_set = scoring.load("intent", tmp_path / "gold.csv")
    vote = scoring.ensemble(test_set, entries, "union")
    assert vote.table().loc["accuracy", "ensemble"] == vote.metrics["accuracy"]
    assert scoring.top_k(test_set, entries).table().loc[(3, "union"), "accuracy"] == vote.metrics["accuracy"]
    assert (
        scoring.oracle(test_set, entries, "accuracy").table().loc["union", "value"]
        >= vote.metrics["accuracy"]
    )


@pytest.mark.parametrize("words", [["ensemble", "--rule", "most"], ["oracle", "--rule", "mean"]])
def test_bad_usage(run, entries, words):
    assert "--rule" in run(*words, *entries, status=2).err
