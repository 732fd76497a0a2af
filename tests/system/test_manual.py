"""The manual's commands and examples, run as written, on simulated files of the names that it uses."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from leaderboard.services.demo import assistant, tour
from scoring.files import File
from tests.support import factories, schema_guided, sites

PROJECT = Path(__file__).resolve().parents[2]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]
# CI runs make and pip, and every system test starts `serve`. test_production covers the containers,
# test_scorer a scorer that serves a site, and test_own_task the task that must be installed.
ELSEWHERE = (
    "python3 -m venv",
    "goldboard scorer-token",
    "goldboard scorer --url",
    "goldboard score --task durations",
    "make ",
    "pip ",
    "goldboard serve",
    "caddy ",
    "docker ",
    "cd docker",
    "cp example",
    "export GOLDBOARD_DATA",
)
EMOTIONS = b"id,text,joy,anger\n1,one,1,0\n2,two,0,1\n3,three,1,1\n"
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


def find_anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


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
        "similarity.csv": b"id,text,score\n1,one,0.1\n2,two,0.5\n3,three,0.9\n",
        "predicted.csv": b"id,score\n1,0.2\n2,0.4\n3,0.7\n",
        "qrels.txt": b"q1 0 doc7 2\nq2 0 doc2 1\n",
        "run.txt": b"q1 Q0 doc7 1 12.5 mine\nq2 Q0 doc7 1 3.5 mine\n",
        "gold.jsonl": b'{"id": 1, "text": "one", "label": "a"}\n{"id": 2, "text": "two", "label": "b"}\n',
        "run.jsonl": b'{"id": 1, "label": 0}\n{"id": 2, "label": 1}\n',
        "references.txt": b"The pool is open.\nThe room is ready.\n",
        "outputs.txt": b"The pool is open now.\nYour room is ready.\n",
        **dict.fromkeys(["gold/deu.csv", "gold/eng.csv", "gold/hin.csv"], EMOTIONS),
        "run.zip": File.zipped(
            "run.zip", {f"track_a/pred_{name}.csv": EMOTIONS for name in ("deu", "eng")}
        ).data,
        "gold.tsv": b"u1\tthe pool is open\nu2\tthe room is ready\n",
        "entry.tsv": b"u1\tthe pool is open\nu2\tthe groom is ready\n",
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
    shutil.copytree(PROJECT / "examples", folder / "examples")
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
        "curl ": "curl --fail --noproxy 127.0.0.1 ",
        "goldboard backup": f"GOLDBOARD_DATA={site.data} goldboard backup",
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
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in find_anchors(target), (path, anchor)


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", (PROJECT / "README.md").read_text()))
    assert listed == {page.name for page in PROJECT.glob("docs/*.md")}
