"""A bundle's own scoring program scores an entry, through the commands that the import prints."""

import shlex
import shutil
import subprocess
import sys

import pytest

from scoring.files import File
from tests.support import codabench


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not on PATH")
def test_the_printed_commands_score_an_entry(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site.start()
    slug, bundle = "guess-the-colour", codabench.pack(codabench.codabench(), tmp_path / "my bundle.zip")
    summary, *printed = site.run_all(("import", bundle), ("team", slug, "A"), ("scorer-token", slug))
    team, scorer = (text.splitlines()[-1] for text in printed)
    entry = File.zipped("entry.zip", {"guess.txt": b"teal teal ochre red"})
    sent = site.upload(slug, "main", team, entry.data, entry.name)

    unpack, score = (shlex.split(line) for line in summary.splitlines() if line.startswith("  "))
    subprocess.run([sys.executable, *unpack[1:]], check=True)
    site.run(*score[1:], "--once", GOLDBOARD_TOKEN=scorer)

    assert site.outcome(sent.json()["id"], team)["metrics"] == {"errors": 1, "right": 0.75}
