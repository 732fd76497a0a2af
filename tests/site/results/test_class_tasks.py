"""The tasks with classes, from a bundle to the report."""

import csv
import io
import re

import pytest

import scoring
from leaderboard.services.challenges import baselines
from scoring.analyses import Study, System
from scoring.files import File
from tests.support import class_tasks, factories, live_runs

FILES = "/api/v1/challenges/c/tracks/main/files"


def host(task, track=None, **phase):
    gold, entries = class_tasks.small(task)
    challenge = factories.challenge(
        files={"gold.txt": gold.data, "train.csv": class_tasks.small(task, 200, seed=1)[0].data},
        tracks=[{"slug": "main", "task": task, "train": "train.csv", **(track or {})}],
        phase=phase,
    )
    return challenge, gold, entries


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode())))


def under_fresh_ids(entry, gold, inputs):
    """The entry of a team that was given the site's inputs."""
    fresh = {row["text"]: row["id"] for row in rows_of(inputs)}
    pairs = zip(rows_of(entry.data), rows_of(gold.data), strict=True)
    rows = [given | {"id": fresh[own["text"]]} for given, own in pairs]
    csv.writer(text := io.StringIO()).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue().encode()


@pytest.mark.parametrize("task", class_tasks.TASKS)
def test_a_challenge_runs_from_its_kit_to_corrected_gold(task):
    challenge, gold, entries = host(task, private_share=0.5)
    team = factories.player(challenge)
    inputs, sample = (team.api.get(f"{FILES}/{name}").content for name in ("inputs", "sample-entry"))
    offline = scoring.load(task, inputs=File("inputs.csv", inputs))
    given = [under_fresh_ids(entry, gold, inputs) for entry in (gold, entries[1])]
    assert not any(
        check.errors for check in scoring.check(offline, [File("e.csv", e) for e in (sample, *given)])
    )

    best, worse, empty = (team.submit(data) for data in (*given, sample))
    board = factories.board(challenge)
    baselines.start(board, None)
    factories.work()
    scores = {entry: entry.result.metrics["private"][board.metric] for entry in board.entries.all()}
    assert scores[best] == 1 > scores[worse] > scores[empty] == 0
    assert scores[board.entries.get(baseline=True)] > 0.8
    assert worse.result.metrics["public"] != worse.result.metrics["private"]
    words = team.web.get(best.get_absolute_url()).text + team.web.get(board.get_absolute_url()).text
    assert not [word for word in ("intent", "utterance", "slot") if word in words.casefold()]

    swaps = {b"B-day": b"B-city", b",joy\r": b",fear\r", b",1,0,": b",0,1,"}
    factories.correct(challenge, re.sub(b"|".join(swaps), lambda found: swaps[found[0]], gold.data, count=15))
    best.refresh_from_db()
    assert min(part[board.metric] for part in best.result.metrics.values()) < 1


@pytest.mark.parametrize("task", class_tasks.TASKS)
def test_a_live_run_scores_as_its_file_does(task):
    challenge, gold, [entry, *_] = host(task, {"live": True})
    test_set, team = scoring.load(task, gold), factories.player(challenge)
    answers = {}
    for own, given in zip(rows_of(gold.data), rows_of(entry.data), strict=True):
        del given["id"]
        is_wide = len(given) > 1
        answers[own["text"]] = {"label": {name: float(p) for name, p in given.items()}} if is_wide else given
    run = live_runs.start(team)
    step = live_runs.act(team, run, "turn")
    while request := step["request"]:
        answer = answers[request["inputs"]["text"]]
        step = live_runs.act(team, run, "answers", turn=request["turn"], answer=answer)
    assert live_runs.outcome(team, run)["metrics"] == pytest.approx(scoring.score(test_set, entry)[0].metrics)


@pytest.mark.parametrize(
    ("task", "figure"),
    [("classification", "calibration"), ("multilabel", "outcomes"), ("tagging", "outcomes")],
)
def test_the_report_has_the_tasks_own_figure_and_words(task, figure):
    gold, entries = class_tasks.small(task)
    test_set = scoring.load(task, gold)
    files = scoring.report(
        Study(test_set, [System(e.name, e.name, test_set.read(e)) for e in entries], shuffles=200)
    )
    [rows] = [body.splitlines() for name, body in files.items() if name.endswith(f"/{figure}.csv")]
    assert len(rows) > 3
    tex = b"".join(body for name, body in files.items() if name.endswith(".tex")).lower()
    assert not [word for word in (b"intent", b"utterance", b"slot") if word in tex]
