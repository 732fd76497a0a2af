"""`goldboard scorer --try`, with a command and with a Codabench program."""

import shutil
import socket
import sys

import pytest
from typer.testing import CliRunner

from leaderboard.cli import app
from leaderboard.scorer.programs import Container
from leaderboard.services.errors import UserError
from tests.support.scorers import EXAMPLE, transcripts

needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")

FIXED_PATHS = """
import json, os, socket, sys
import numpy
open("beside-the-program.txt", "w").close()
scores = {
    "same": int(open("/app/input/res/entry.tsv").read() == open("/app/input/ref/gold.tsv").read()),
    "sees_files": int(os.path.exists(sys.argv[2])),
    "sees_token": int("gbs_" in repr(os.environ)),
    "connects": int(socket.socket().connect_ex(("127.0.0.1", int(sys.argv[3]))) == 0),
}
json.dump(scores, open(sys.argv[1] + "/scores.json", "w"))
"""


def try_out(folder, entry, *words):
    (folder / "entry.tsv").write_bytes(entry)
    (folder / "gold.tsv").write_bytes(transcripts())
    files = ["--try", folder / "entry.tsv", "--ref", folder / "gold.tsv"]
    done = CliRunner().invoke(app, list(map(str, ["scorer", *files, *words])), catch_exceptions=False)
    return [line.split() for line in done.stdout.splitlines()[2:] if line]


def test_the_example_prints_a_score_with_its_interval(tmp_path):
    [[name, score, low, _, high, items]] = try_out(tmp_path, transcripts(16), "--", sys.executable, EXAMPLE)
    assert (name, score, items) == ("error", "0.1000", "40")
    assert 0.04 < float(low) < 0.1 < float(high) < 0.16


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["--", sys.executable, EXAMPLE], "39 transcripts are missing"),
        (["--", sys.executable, "-c", "1 / 0"], "ended with an error"),
        (["--", sys.executable, "-c", ""], "gave no score"),
        (["c", "main", "--", sys.executable, EXAMPLE], "Give --url"),
        (["c", "main", "--url", "http://127.0.0.1:9", "--", sys.executable, EXAMPLE], "GOLDBOARD_TOKEN"),
        (["--", "no-such-program"], "no program"),
        ([], "End with a command"),
    ],
)
def test_what_goes_wrong_is_said(tmp_path, words, told):
    with pytest.raises(UserError, match=told):
        try_out(tmp_path, b"t0\tab00", *words)


@needs_bubblewrap
def test_a_program_folder_has_codabenchs_paths_and_no_network_token_or_other_files(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDBOARD_TOKEN", "gbs_secret")
    (folder := tmp_path / "program").mkdir()
    (folder / "scoring.py").write_text(FIXED_PATHS)
    with socket.create_server(("127.0.0.1", 0)) as own:
        command = f"python3 $program/scoring.py $output {tmp_path}/gold.tsv {own.getsockname()[1]}"
        (folder / "metadata.yaml").write_text(f"command: {command}")
        rows = try_out(tmp_path, transcripts(), "--program", folder)
    assert {row[0]: float(row[1]) for row in rows} == {
        "same": 1,
        "sees_files": 0,
        "sees_token": 0,
        "connects": 0,
    }
    assert sorted(path.name for path in folder.iterdir()) == ["metadata.yaml", "scoring.py"]


def test_the_command_for_an_image_has_the_same_paths_and_no_network(tmp_path, monkeypatch):
    monkeypatch.setattr(Container, "engine", "docker")
    (folder := tmp_path / "program").mkdir()
    (folder / "metadata").write_text("command: python $program/score.py $input $output")
    words = Container(folder, "some/image").prepare(tmp_path / "run")
    assert words[-5:] == ["some/image", "python", "/app/program/score.py", "/app/input", "/app/output"]
    assert f"--volume={tmp_path}/run/input:/app/input:z" in words
    assert words[words.index("--network") + 1] == "none"
