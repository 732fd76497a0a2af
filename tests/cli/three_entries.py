"""Fixtures for the commands that take several entries."""

import sys

import pytest

from leaderboard.cli import main

GOLD = ["play", "call", "go"] * 40


def write(path, wrong=()):
    """An entry, or the gold, of 30 sessions with four turns each."""
    rows = (f"{n // 4},turn {n},{'stop' if n in wrong else intent}\n" for n, intent in enumerate(GOLD))
    path.parent.mkdir(exist_ok=True)
    path.write_text("session,text,intent\n" + "".join(rows))
    return path


@pytest.fixture(name="entries")
def entries_fixture(tmp_path):
    wrong = {"a.csv": range(0, 120, 12), "b.csv": range(1, 120, 11), "c.csv": range(2, 120, 2)}
    return [write(tmp_path / name, rows) for name, rows in wrong.items()]


@pytest.fixture(name="run")
def run_fixture(tmp_path, monkeypatch, capsys):
    """Run a command on the gold, and return its output and messages."""
    gold = write(tmp_path / "gold.csv")

    def run(command, *arguments, status=0):
        words = ["goldboard", command, "--task", "intent", "--gold", gold, *arguments]
        monkeypatch.setattr(sys, "argv", list(map(str, words)))
        with pytest.raises(SystemExit) as stop:
            main()
        output = capsys.readouterr()
        assert stop.value.code == status, output.err
        return output

    return run
