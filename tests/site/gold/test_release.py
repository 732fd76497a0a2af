"""Released labels have no private column, and still give the official score."""

import csv
import io
import json
import zipfile

import pytest

from leaderboard.models import Entry, Phase, Release, TestSet
from scoring.files import File
from tests.site.teams.test_kit import run, unpack_kit
from tests.support import class_tasks, factories, outputs, routes


def annotated(data):
    header, *rows = csv.reader(io.StringIO(data.decode()))
    noted = [[*header, "annotator"], *([*row, f"Secret {n // 2}"] for n, row in enumerate(rows))]
    csv.writer(text := io.StringIO()).writerows(noted)
    return text.getvalue().encode()


def table(header, row, label):
    return "\n".join([header, *(row.format(n, n // 3, label(n)) for n in range(60))]).encode()


def gold_and_entry(header, row):
    return table(header, row, lambda n: "abc"[n % 3]), table(header, row, lambda n: "abc"[n % 4 % 3])


def small(task):
    gold, entries = (outputs if task in outputs.LABELS else class_tasks).small(task)
    return task, annotated(gold.data), entries[1].data, {}


def in_groups(data):
    return File.zipped("", {"de.csv": data, "fr.csv": data.replace(b"words", b"mots")}).data


FLAT, FLAT_ENTRY = gold_and_entry("qid,sentence,label", "k{0},words {0},{2}")
SESSIONS, SESSIONS_ENTRY = gold_and_entry("session,text,label", "d{1},words {0},{2}")
CASES = {task: small(task) for task in (*outputs.LABELS, *class_tasks.TASKS)} | {
    "shuffled": ("classification", annotated(FLAT), None, {"inputs": "site"}),
    "sessions": ("classification", annotated(SESSIONS), SESSIONS_ENTRY, {}),
    "groups": ("classification", in_groups(annotated(FLAT)), in_groups(FLAT_ENTRY), {}),
    "block": ("classification", annotated(FLAT), FLAT_ENTRY, {"block": "annotator"}),
    "format 1": ("intent", annotated(FLAT), FLAT_ENTRY, {"format": 1}),
}


def released(task, gold, entry, track):
    tracks = [{"slug": "main", "task": task, "inputs": "published"} | track]
    made = factories.challenge(tracks=tracks, files={"gold.txt": gold}, phase={"private_share": 0.5})
    player = factories.player(made)
    entry = entry or factories.board(made).current.sample.read().data.replace(b",\r\n", b",a\r\n")
    assert player.submit(entry).status == "scored"
    Phase.objects.update(published=factories.PAST)
    TestSet.objects.update(labels_released=Release.TEAMS)
    return player, entry


@pytest.mark.parametrize("case", CASES)
def test_the_kit_gives_the_official_score_without_a_private_column(case, tmp_path, monkeypatch):
    player, entry = released(*CASES[case])
    assert "Secret" not in routes.text(player.web.get("/challenges/c/main/start.zip"))
    monkeypatch.chdir(tmp_path)
    command = unpack_kit(player, tmp_path)[-1]
    (tmp_path / command.split()[-1]).write_bytes(entry)
    official = Entry.objects.select_related("result").get()
    metric = official.board.metric
    (offline,) = json.loads(run(command + " --json"))
    assert offline["metrics"][metric] == pytest.approx(official.result.metrics["private"][metric], abs=1e-12)


def test_gold_without_private_columns_is_released_as_it_was_uploaded():
    player, _ = released("classification", FLAT, FLAT_ENTRY, {})
    kit = zipfile.ZipFile(io.BytesIO(player.web.get("/challenges/c/main/start.zip").content))
    assert kit.read("gold.txt") == FLAT
