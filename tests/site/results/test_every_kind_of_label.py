"""A track whose labels are numbers, clusters, lists or texts, from its kit to its report."""

import io
import json

import pytest
from django.test import Client

import scoring
from leaderboard.services.bundles import export, load, source
from scoring.files import File
from scoring.scores import part_rows
from tests.support import analyses, factories, live_runs, outputs
from tests.support.outputs import LABELS


def challenge(task, gold, phase=None, **track):
    return factories.challenge(
        files={"gold.txt": gold.data}, tracks=[{"slug": "main", "task": task, **track}], phase=phase
    )


def download(player, key):
    response = player.api.get(f"/api/v1/challenges/c/tracks/main/files/{key}")
    return File(key, response.content)


def errors(player, data):
    started = player.post(data, path="checks").json()
    factories.work()
    return player.api.get(f"/api/v1/checks/{started['id']}").json()["errors"]


def answers(test_set, entry):
    """By the text of each item."""
    return dict(zip(test_set.items.texts, test_set.read(entry).labels, strict=True))


def by_handed_out_ids(inputs, known):
    labels = [known[fields["text"]] for fields in inputs.items.inputs]
    labels = [list(label) if isinstance(label, tuple) else label for label in labels]
    return outputs.table("entry.csv", id=inputs.items.ids, prediction=labels).data


@pytest.mark.parametrize("task", LABELS)
def test_a_task_runs_from_its_kit_to_its_export(task):
    gold, entries = outputs.small(task)
    made, offline = challenge(task, gold, {"private_share": 0.5}), scoring.load(task, gold)
    players = [factories.player(made, f"Team{n}") for n in range(3)]
    inputs = scoring.load(task, inputs=download(players[0], "inputs"))
    sample = download(players[0], "sample-entry")
    assert not scoring.check(inputs, sample)[0].errors
    assert not errors(players[0], sample.data)
    assert "not in the test set" in errors(players[0], b"id,label\nnowhere,1\n")[0]

    written = [by_handed_out_ids(inputs, answers(offline, entry)) for entry in entries]
    first, *_ = [player.submit(data) for player, data in zip(players, written, strict=True)]
    before = first.result.metrics
    assert [row["team"] for row in factories.rows(Client(), made)] == ["Team0", "Team1", "Team2"]

    values = LABELS[task](*outputs.chances(seed=1))[0]
    corrected = outputs.table("gold.csv", id=offline.items.ids, text=offline.items.texts, label=values)
    factories.correct(made, corrected.data)
    first.refresh_from_db()
    assert first.result.metrics != before

    analyses.release(made)
    released = scoring.load(task, download(players[0], "gold"))
    assert sorted(map(repr, released.gold)) == sorted(map(repr, scoring.load(task, corrected).gold))
    for part in ("public", "private"):
        rows = part_rows(released, download(players[0], "split"), part)
        [score] = scoring.score(released, File("entry.csv", written[0]), rows)
        assert first.result.metrics[part] == pytest.approx(score.metrics)
    for page in ("", "start/", "compare/", "analyses/"):
        assert not {"intent", "intents", "utterances", "dialogues"} & set(
            analyses.text(Client(), page).split()
        )

    export.write(made, archive := io.BytesIO())
    with source.opened(archive) as files:
        copy = load.load(files, slug="copy")
    factories.work()
    boards = [
        [(row["team"], row["metrics"]) for row in factories.rows(Client(), one)] for one in (made, copy)
    ]
    assert boards[0] == boards[1]


@pytest.mark.parametrize("task", LABELS)
def test_a_live_run_scores_as_the_file_does(task):
    gold, [entry, *_] = outputs.small(task, size=8)
    offline, player = scoring.load(task, gold), factories.player(challenge(task, gold, live=True))
    known, run = answers(offline, entry), live_runs.start(player)
    step = live_runs.act(player, run, "turn")
    while request := step["request"]:
        [label] = [label for text, label in known.items() if json.dumps(text) in json.dumps(request)]
        step = live_runs.act(player, run, "answers", turn=request["turn"], answer={"label": label})
    assert live_runs.outcome(player, run)["metrics"] == pytest.approx(
        scoring.score(offline, entry)[0].metrics
    )


@pytest.mark.parametrize("task", LABELS)
def test_the_report_has_the_tasks_figure_and_words(task):
    gold, entries = outputs.small(task, size=20)
    study = scoring.study(scoring.load(task, gold), entries, shuffles=100)
    [own] = study.task.own_analyses()
    files = scoring.report(study, text=own.lists_items)
    names = {name.rpartition("/")[2] for name in files}
    assert f"{own.name}.csv" in names
    assert ("top_k.csv" in names) == bool(study.task.ensemble_rules)
    tex = b"".join(body for name, body in files.items() if name.endswith(".tex")).lower()
    assert not any(word in tex for word in (b"intent", b"utterance", b"slot", b"facts"))
