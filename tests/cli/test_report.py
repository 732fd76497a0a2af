import hashlib
import json
import zipfile

import pytest

from tests.cli.three_entries import entries_fixture, run_fixture  # noqa: F401


def test_report_writes_a_zip_with_the_given_settings(run, entries, tmp_path):
    out = tmp_path / "paper.zip"
    settings = ("--block", "item", "--shuffles", "500", "--seed", "7", "--team", "a=Acme", "--skip", "oracle")
    assert "Wrote" in run("report", *entries, "--out", out, *settings).out
    with zipfile.ZipFile(out) as archive:
        methods = archive.read("intent-identification/methods.txt").decode()
        assert b"1,Acme,a," in archive.read("intent-identification/results.csv")
        assert "intent-identification/oracle.csv" not in archive.namelist()
    gold = hashlib.sha256((tmp_path / "gold.csv").read_bytes()).hexdigest()
    assert all(fact in methods for fact in ("120 utterances)", "500 shuffles", "seed 7", gold))


def test_bad_input_writes_nothing(run, entries, tmp_path):
    entries[1].write_text("session,text,intent\n0,turn 0,go\n")
    assert "b.csv" in run("report", *entries, "--out", tmp_path / "out", status=1).err
    assert (
        "no analysis 'orcale'"
        in run("report", entries[0], "--out", tmp_path / "out", "--skip", "orcale", status=1).err
    )
    assert not (tmp_path / "out").exists()
    assert "is not a report" in run("report", entries[0], "--out", entries[2], status=1).err


def test_analyse_prints_a_table_json_or_csv(run, entries):
    assert "confusion" in run("analyse", "list", *entries).out
    printed = json.loads(run("analyse", "results", *entries, "--json").out)
    assert [row["accuracy"] for row in printed] == pytest.approx([110 / 120, 109 / 120, 61 / 120])
    assert "a,play,(not in the gold),10,0.25" in run("analyse", "confusion", *entries, "--csv").out
    assert "turn 12" in run("analyse", "dialogues", *entries, "--set", "error=any", "--text").out
    assert "turn 12" not in run("analyse", "dialogues", *entries, "--set", "error=any").out
