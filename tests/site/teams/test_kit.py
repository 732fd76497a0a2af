"""Every command that the kit or a page prints runs as printed."""

import html
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from django.test import Client
from typer.testing import CliRunner

from leaderboard.cli import app
from leaderboard.models import Entry, Phase, Release, TestSet
from leaderboard.server import wheel
from tests.support import factories, relay

FIELDS = {"Used the organizers' data": ["only that", "no"]}


def table(start):
    rows = (f"sentence {n} of {start},{'abc'[n % 3]},{n % 2}\n" for n in range(start, start + 30))
    return ("said,meant,checked\n" + "".join(rows)).encode()


def states(start):
    state = '{{"session": "d{0}", "turn": 0, "text": "words {0}", "state": {{"hotel-area": "a{0}|b"}}}}\n'
    return "".join(state.format(n) for n in range(start, start + 9)).encode()


PLAIN = {"slug": "main", "title": "Main", "train": "train.txt"}
CASES = {
    "slots": {"track": {"train": "other.txt"}, "phase": {"private_share": 0.5}},
    "columns": {
        "tracks": [PLAIN | {"task": "intent", "gold_columns": {"text": "said", "label": "meant"}}],
        "files": {"gold.txt": table(0), "train.txt": table(100)},
    },
    "options": {
        "tracks": [PLAIN | {"task": "dst-turns", "options": {"values": "any"}}],
        "files": {"gold.txt": states(0), "train.txt": states(100)},
    },
    "live": {"track": {"live": True}},
}


def printed(player, url):
    found = re.findall(r'<pre class="command"[^>]*><code>(.*?)</code>', player.web.get(url).text)
    return list(map(html.unescape, found))


def unpack_kit(player, folder):
    zipfile.ZipFile(io.BytesIO(player.web.get("/challenges/c/main/start.zip").content)).extractall(folder)
    commands = re.findall(r"^    ((?:pip|cp|goldboard) .*)", (folder / "README.md").read_text(), re.MULTILINE)
    assert commands == printed(player, "/challenges/c/main/start/")
    return commands


def run(command):
    program, *words = shlex.split(command)
    if program == "cp":
        return shutil.copy(*words)
    if words[-1].startswith("my-train"):  # A perfect system's predictions, which the step asks for.
        Path(words[-1]).write_bytes(Path(words[-2]).read_bytes().replace(b"said,meant", b"text,label"))
    result = CliRunner().invoke(app, words, env={"GOLDBOARD_TOKEN": "gb_token"}, catch_exceptions=False)
    assert result.exit_code == 0, (command, result.output)
    return result.stdout


@pytest.mark.parametrize("case", CASES)
def test_the_kits_commands_run_as_printed(case, tmp_path, monkeypatch):
    player = factories.player(factories.challenge(entry_fields=FIELDS, **CASES[case]))
    relay.connect(monkeypatch, player)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "my_system.py").write_text(
        "def answer(request):\n    return {'intent': 'OTHERS', 'slots': []}\n"
    )
    install, *commands = unpack_kit(player, tmp_path)
    assert install.startswith("pip install http")
    if case == "live":
        assert printed(player, "/challenges/c/main/runs/") == commands[:1]
    outputs = [run(command) for command in commands]
    entry = Entry.objects.get()
    assert (entry.status, entry.fields) == ("scored", {"Used the organizers' data": "only that"})
    if case == "live":
        return
    assert "1.0000" in outputs[-1]

    Phase.objects.update(published=factories.PAST)
    TestSet.objects.update(labels_released=Release.TEAMS)
    official = run(unpack_kit(player, tmp_path)[-1] + " --json")
    metric = entry.board.metric
    assert f'"{metric}": {entry.result.metrics["private"][metric]}' in official


def test_the_address_that_the_kit_prints_installs_the_command(tmp_path, settings):
    install = unpack_kit(factories.player(factories.challenge()), tmp_path)[0]
    address = install.removeprefix(f"pip install {settings.PUBLIC_URL}")
    (file := tmp_path / wheel.NAME).write_bytes(Client().get(address).content)
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", target, file], check=True, capture_output=True)
    environment = os.environ | {"PYTHONPATH": str(target)}
    printed = subprocess.check_output([target / "bin/goldboard", "--version"], env=environment, cwd=tmp_path)
    assert printed.decode() == f"goldboard {version('goldboard')}\n"
    assert (target / "templates/base.html").exists()
