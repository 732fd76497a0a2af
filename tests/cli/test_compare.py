import json

import pytest

import scoring
from tests.cli.three_entries import entries_fixture, run_fixture, write  # noqa: F401


def test_json_lists_every_pair_and_python_gives_the_same(run, entries, tmp_path):
    printed = json.loads(run("compare", "--metric", "accuracy", "--json", *entries).out)
    pairs = printed["pairs"]
    assert [pair["a"] + pair["b"] for pair in pairs] == ["a.csvb.csv", "a.csvc.csv", "b.csvc.csv"]
    assert [pair["difference"] for pair in pairs] == pytest.approx([1 / 120, 49 / 120, 48 / 120])
    assert [pair["p_value"] < 0.01 for pair in pairs] == [False, True, True]
    assert [(entry["best_rank"], entry["worst_rank"]) for entry in printed["entries"]] == [
        (1, 2),
        (1, 2),
        (3, 3),
    ]
    result = scoring.compare(scoring.load("intent", tmp_path / "gold.csv"), entries, "accuracy")
    assert result.table().to_dict("records") == pairs
    assert result.ranking().loc["c.csv", "best_rank"] == 3


def test_the_table_names_the_block_and_who_is_like_the_leader(run, entries):
    printed = run("compare", *entries).out
    assert "No significant difference from a.csv: b.csv." in printed
    assert "Block: session, 30 in all" in printed
    assert "Block: item, 120 in all" in run("compare", "--block", "item", *entries).out


def test_entries_with_one_name_or_the_same_bytes_stay_apart(run, entries, tmp_path):
    other = write(tmp_path / "more" / "a.csv")
    printed = json.loads(run("compare", "--json", entries[0], entries[0], other).out)
    assert [entry["entry"] for entry in printed["entries"]] == [
        str(other),
        str(entries[0]),
        f"{entries[0]} (2)",
    ]
    assert printed["pairs"][0]["p_value"] == 1


def test_too_few_shuffles_give_no_ranks(run, entries):
    printed = json.loads(run("compare", "--json", "--shuffles", "20", *entries).out)
    assert "too few shuffles" in printed["caveat"]
    assert {entry["best_rank"] for entry in printed["entries"]} == {None}


def test_too_few_sessions_give_no_ranks(run, entries, tmp_path):
    for path in [tmp_path / "gold.csv", *entries]:
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:21]))
    assert "too few sessions to test" in run("compare", *entries).out


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--metric", "f2"], 1, "f1_macro"),
        (["--block", "segment"], 1, "item or session"),
        (["--shuffles", "99999999999"], 1, "10,000,000"),
        (["absent.csv", "gone.csv"], 1, "gone.csv"),
        (["--seed", "-1"], 2, "seed"),
    ],
)
def test_bad_input_gets_a_message(run, entries, options, status, message):
    assert message in run("compare", *entries, *options, status=status).err


def test_one_entry_is_bad_usage(run, entries):
    assert "two entries" in run("compare", entries[0], status=2).err
