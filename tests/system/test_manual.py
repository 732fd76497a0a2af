"""The manual's commands and examples, run as written, on simulated files of the names that it uses."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from leaderboard.services.demo import assistant, tour
from tests.support import factories, schema_guided, sites

PROJECT = Path(__file__).resolve().parents[2]
# The example on the page about your own task needs installing, and has its own test.
PAGES = [PROJECT / "README.md", *sorted(set(PROJECT.glob("docs/*.md")) - {PROJECT / "docs/own-task.md"})]
# CI runs make and pip, every system test starts `serve`, and test_production covers the containers.
ELSEWHERE = (
    "make ",
    "pip ",
    "goldboard serve",
    "caddy ",
    "docker ",
    "cd docker",
    "cp example",
    "export GOLDBOARD_DATA",
)
LIVE = f"""
[[tracks]]
slug = "live"
task = "intent"
live = true

[[phases]]
slug = "live"
opens = {factories.PAST.isoformat()}
scores = "public"
gold = {{ live = "live.txt" }}
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def simulated_files():
    chance = random.Random(1)
    train, sessions = assistant.corpus(chance, range(40)), tour.corpus(chance, range(1, 3))
    runs = [factories.prediction(0.1 * seed, seed) for seed in (1, 2, 3)]

    def table(labels):
        rows = [f"{n},question {n},intent_{label}" for n, label in enumerate(labels)]
        return "\n".join(["id,text,intent", *rows]).encode()

    def states(area):
        return json.dumps([{"hotel": {"area": "north"}}, {"hotel": {"area": area}}]).encode()

    said = {
        n: [{"utter_index": turn.index, "generated": "yes"} for turn in turns]
        for n, turns in sessions.items()
    }
    dialogues = json.dumps([schema_guided.dialogue(*schema_guided.STATES)]).encode()
    data = {
        "ontology.json": assistant.ontology(),
        "train.txt": assistant.file(train),
        "test.txt": factories.GOLD,
    }
    return {
        **data,
        **{f"my-bundle/{name}": content for name, content in data.items()},
        "my-bundle/challenge.toml": (blocks(PROJECT / "docs/bundles.md", "toml")[0] + LIVE).encode(),
        "my-bundle/live.txt": assistant.file(assistant.corpus(chance, range(900, 903))),
        "slot-dictionaries/song.txt": "\n".join(assistant.VALUES["song"]).encode(),
        "inputs.txt": "".join(f"{row.session}\t{row.query}\n" for row in factories.ROWS).encode(),
        "my-run-on-train.txt": data["train.txt"],
        **dict.fromkeys(["a.txt", "run1.txt", "my-entry.txt", "team1-entry1.txt", "entries/a.txt"], runs[0]),
        **dict.fromkeys(["b.txt", "team2-entry1.txt", "entries/b.txt"], runs[1]),
        **dict.fromkeys(["c.txt", "entries/c.txt"], runs[2]),
        "gold.csv": table("aabbcc"),
        "run1.csv": table("aabbca"),
        "run2.csv": table("abbbaa"),
        "inputs.csv": re.sub(rb",intent.*", b"", table("aabbcc")),
        "tour/ontology.json": tour.ontology(),
        **tour.folder("tour/test", sessions),
        **tour.folder("tour/train", tour.corpus(chance, range(3, 5))),
        "slu.json": tour.understander(chance, sessions, 0.1),
        "generated.json": tour.entry(said),
        "states.json": states("south"),
        "predicted-states.json": states("east"),
        "sgd/test/schema.json": json.dumps(schema_guided.SCHEMA).encode(),
        **dict.fromkeys(["sgd/test/dialogues_001.json", "predicted-dialogues.json"], dialogues),
        "my_system.py": blocks(PROJECT / "docs/live.md", "python")[0].encode(),
    }


def write(folder):
    for name, content in simulated_files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("manual"))
    with sites.Site(folder / "data") as site:
        [token] = site.load(folder / "my-bundle", teams=[("my-task", "Readers")])
        yield site.start(), token


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name
)
def test_a_pages_commands_work(page, shared_site, tmp_path):
    site, token = shared_site
    script = "\n".join(
        line for block in blocks(page, "sh") for line in block.splitlines() if not line.startswith(ELSEWHERE)
    )
    for written, meant in {
        "https://task.example.org": site.url,
        "gb_your_token": token,
        " TASK ": " --task intent --gold test.txt --ontology ontology.json ",
        "curl ": "curl --fail --noproxy 127.0.0.1 ",
        "goldboard restore": "GOLDBOARD_DATA=empty goldboard restore",
    }.items():
        script = script.replace(written, meant)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = site.env | {"PATH": path, "GOLDBOARD_DATA": str(tmp_path / "data"), "GOLDBOARD_TOKEN": token}
    write(tmp_path)
    for command in (["bash", "-euxc", script], [sys.executable, "-c", "\n".join(blocks(page, "python"))]):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
