"""What users stored with version 0.1.0 opens with the same boards."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.sites import Site

RELEASED = Path(__file__).parent
DESCRIBED = (RELEASED / "boards.json").read_text()
BOARDS = json.loads(DESCRIBED.replace('"f1_macro"', '"f1_nlpcc"').replace('"f1_mean"', '"f1_macro"'))
OPENERS = {
    "data folder": lambda site: shutil.unpack_archive(RELEASED / "data-folder.zip", site.data),
    "backup": lambda site: site.run("restore", RELEASED / "backup.zip"),
    "export": lambda site: site.run("import", RELEASED / "export.zip"),
}


def assert_holds(now, then, place=()):
    """Later versions may add keys, such as new metrics."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, (*place, key)
            assert_holds(now[key], value, (*place, key))
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for row, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, (*place, row))
    else:
        assert now == (pytest.approx(then, abs=1e-12) if isinstance(then, float) else then), place


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "data") as made:
        yield made


def run_script(site, name):
    command = [sys.executable, "-m", f"tests.released.{name}"]
    done = subprocess.run(command, env=site.env, cwd=RELEASED.parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("stored", OPENERS)
def test_it_opens_with_the_same_boards_and_scores_the_same_again(site, stored):
    OPENERS[stored](site)
    found = run_script(site, "reopen")

    assert_holds(found["boards"], BOARDS)
    for board, described in BOARDS.items():
        for name, entry in described["entries"].items():
            for part, metrics in entry["metrics"].items():
                assert_holds(found["again"][board][name][part], [metrics, metrics], (board, name, part))
    slots = {row["slot"]: row for row in found["invented"]["slot"]}
    assert not [name for name in slots if name.startswith("made")]
    assert (slots["(other)"]["support"], slots["(other)"]["precision"]) == (0, 0)


def test_entries_keep_their_scores_against_a_new_version_of_the_gold_and_in_a_new_export(site):
    OPENERS["data folder"](site)
    found = run_script(site, "renew")
    for board, described in BOARDS.items():
        then = {name: e["metrics"] for name, e in described["entries"].items() if e["status"] == "scored"}
        assert then
        assert_holds(found[board]["scores"], [then, then], (board,))
        assert not found[board]["has_classes"]
    assert found["slu/whole"]["options"] == [{"role": "guide"}] * 3
    assert found["plain/over"]["roles"] == {"text": "text", "intent": "intent"}
