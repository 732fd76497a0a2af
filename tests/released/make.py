"""Writes the files in this folder. It runs on the released code, and no test needs it:

mkdir /tmp/released && git archive 19e0498 | tar -x -C /tmp/released
PYTHONPATH=/tmp/released GOLDBOARD_DATA=/tmp/released/data python tests/released/make.py
"""

import json
import os
import random
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from leaderboard.cli.site import prepare

os.environ["GOLDBOARD_SECRET_KEY"] = "only for simulated data, so that the files hold no key of their own"
prepare()

import boards  # noqa: E402
from django.db import connection  # noqa: E402
from leaderboard.services.queue import Queue  # noqa: E402

from leaderboard.models import Board  # noqa: E402
from leaderboard.services import entries, golds, publishing, teams, versions, working  # noqa: E402
from leaderboard.services.bundles import load, source  # noqa: E402
from leaderboard.services.demo import assistant, tour  # noqa: E402
from scoring.files import File  # noqa: E402

HERE = Path(__file__).parent
chance = random.Random(1)
INTENTS = ["alarm", "music", "news", "weather"]
LABELS = sorted(chance.choices(INTENTS, [8, 4, 2, 1], k=60))
SLOTS = assistant.corpus(chance, range(100, 125))
DIALOGUES = tour.corpus(chance, range(1, 3))


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows]).encode()


def guess(label, errors):
    return chance.choice([*INTENTS, "invented"]) if chance.random() < errors else label


def texts(word, labels=LABELS):
    return [(f"{word} number {row}", label) for row, label in enumerate(labels)]


def work():
    while claim := next(filter(None, map(working.claim_next, Queue)), None):
        working.run(claim)


def answer_inputs(board, errors, ids=True):
    """For the file that teams get, in its secret order."""
    truth = dict(texts("plain"))
    rows = [line.split(",") for line in board.gold.inputs.read().data.decode().splitlines()[1:]]
    if not ids:
        return table(["intent"], [[guess(truth[text], errors)] for _, text in rows])
    return table(["id", "intent"], [(name, guess(truth[text], errors)) for name, text in rows])


def with_invented_slots(errors):
    rows = assistant.predictions(chance, SLOTS, errors)
    return assistant.file(
        [
            assistant.Row(r.session, r.query, r.intent, f"<made{n}>{r.query}</made{n}>")
            for n, r in enumerate(rows)
        ]
    )


# Nearly every session of `single` has one row, and `ids` has no texts. Both are sorted by label.
SINGLE = [(max(row, 1), *pair) for row, pair in enumerate(texts("single"))]
IDS = [(f"k{chance.getrandbits(24):x}", label) for label in LABELS]
FILES = {
    "plain.csv": table(["text", "intent"], texts("plain")),
    "single.csv": table(["session", "text", "intent"], SINGLE),
    "ids.csv": table(["id", "intent"], IDS),
    "slots.txt": assistant.file(SLOTS),
    "tour.json": tour.ontology(),
    **tour.folder("tour", DIALOGUES),
}
TRACKS = [
    {"slug": "plain", "task": "intent", "rank_by": "f1_macro"},
    {"slug": "single", "task": "intent", "rank_by": "f1_mean"},
    {"slug": "ids", "task": "intent", "rank_by": "accuracy"},
    {"slug": "slots", "task": "intent-slots"},
    {"slug": "slu", "task": "slu", "role": "guide", "ontology": "tour.json"},
    {"slug": "sap", "task": "sap", "role": "guide", "ontology": "tour.json"},
    {"slug": "state", "task": "dst-segments", "ontology": "tour.json"},
]
FILES |= tour.folder("other", OTHER := tour.corpus(chance, range(11, 12)))
PHASE = {"opens": datetime(2020, 1, 1, tzinfo=UTC), "max_daily": "unlimited", "scores": "public"}
PHASES = [
    PHASE | {"slug": "over", "private_share": 0.5, "final_entries": 1, "gold": {"plain": "plain.csv"}},
    PHASE | {"slug": "open", "private_share": 0.4, "gold": {"slots": "slots.txt", "single": "single.csv"}},
    PHASE | {"slug": "whole", "gold": {"slu": "tour", "state": "tour", "sap": "other", "ids": "ids.csv"}},
]
SYSTEMS = {
    "plain": answer_inputs,
    "single": lambda _, e: table(["session", "text", "intent"], [(*r[:2], guess(r[2], e)) for r in SINGLE]),
    "ids": lambda _, errors: table(["intent"], [[guess(label, errors)] for _, label in IDS]),
    "slots": lambda _, errors: assistant.file(assistant.predictions(chance, SLOTS, errors)),
    "slu": lambda _, errors: tour.understander(chance, DIALOGUES, errors),
    "sap": lambda _, errors: tour.understander(chance, OTHER, errors),
    "state": lambda _, errors: tour.tracker(chance, DIALOGUES, errors),
}


def submit(team, board, name, data):
    entry = entries.submit(team, board, File("entry.txt", data), entries.Details(name), user=None)
    work()
    entry.refresh_from_db()
    return entry


def correct(board, name, data):
    versions.switch(golds.add(board.track, board.phase, File(name, data), None), None)
    work()


manifest = {"slug": "released", "title": "Simulated", "tracks": TRACKS, "phases": PHASES}
challenge = load.load(source.in_memory(FILES | {"challenge.toml": msgspec.toml.encode(manifest)}))
owls, larks = teams.add(challenge, "Owls"), teams.add(challenge, "Larks")
found = {board.track.slug: board for board in Board.objects.all()}
made = {
    (slug, name): submit(team, board, name, SYSTEMS[slug](board, errors))
    for slug, board in found.items()
    for team, name, errors in [(owls, "first", 0.3), (owls, "second", 0.1), (larks, "only", 0.2)]
}
submit(larks, found["plain"], "by position", answer_inputs(found["plain"], 0.15, ids=False))
submit(larks, found["slots"], "invented", with_invented_slots(0.2))
submit(larks, found["slots"], "refused", b"nothing\n")
entries.choose(made["plain", "first"], True)
entries.withdraw(made["state", "first"])
# One label is corrected and one item dropped; of the other gold, one session is dropped.
correct(found["plain"], "plain.csv", table(["text", "intent"], texts("plain", ["news", *LABELS[1:-1]])))
correct(found["slots"], "slots.txt", assistant.file([row for row in SLOTS if row.session != 100]))
publishing.publish(found["plain"].phase, None)
work()

(HERE / "boards.json").write_text(json.dumps(boards.describe(), sort_keys=True) + "\n")
connection.close()
for words in (["backup", HERE / "backup.zip"], ["export", "released", HERE / "export.zip"]):
    subprocess.run(
        [sys.executable, "-P", "-c", "from leaderboard.cli import main; main()", *words], check=True
    )
shutil.make_archive(str(HERE / "data-folder"), "zip", os.environ["GOLDBOARD_DATA"])
