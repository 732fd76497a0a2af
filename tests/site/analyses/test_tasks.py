"""Every analysis that a task offers runs in a worker, and its page and links work."""

import html
import random
import re

import pytest
from django.test import Client

from leaderboard.services.demo import tour
from scoring.tasks import BUILT_IN, task_class
from tests.support import analyses, class_tasks, dialogues, factories, outputs, schema_guided

TEAMS = range(3)


def assistant():
    return {"ontology": "ontology.json"}, {}, [factories.prediction(0.1 + 0.2 * n, n) for n in TEAMS]


def tracking():
    chance = random.Random(1)
    gold = tour.corpus(chance, range(1, 3))
    files = {"ontology.json": tour.ontology(), **tour.folder("gold", gold)}
    return {"ontology": "ontology.json"}, files, [tour.tracker(chance, gold, 0.1 + 0.2 * n) for n in TEAMS]


def states():
    def file(errors):
        chance = random.Random(errors)
        turns = [
            {"dialogue_id": f"d{n // 3}", "turn_id": n % 3, "user": f"turn {n}"}
            | {"state": {"hotel": {"area": ["south" if chance.random() < errors else "north"]}}}
            for n in range(30)
        ]
        return dialogues.as_file(turns).data

    return {}, {"gold": file(0)}, [file(0.2 + 0.2 * n) for n in TEAMS]


def frames():
    def file(wrong):
        right = schema_guided.STATES
        swapped = [
            {service: other.get(service, schema_guided.state()) for service in own}
            for own, other in zip(right, right[::-1], strict=True)
        ]
        given = [schema_guided.dialogue(*(swapped if n < wrong else right), name=f"d{n}") for n in range(6)]
        return dialogues.as_file(given).data

    files = {"gold": file(0), "schema": dialogues.as_file(schema_guided.SCHEMA).data}
    return {"ontology": "schema"}, files, [file(1 + n) for n in TEAMS]


def pilot():
    gold = dialogues.simulated()
    files = {
        "gold": dialogues.gold_file(*gold).data,
        "train": dialogues.gold_file(*dialogues.simulated(9)).data,
    }
    entries = []
    for n in TEAMS:
        answers = dialogues.answers([*gold[: 2 - n % 2], *dialogues.simulated(n + 1)[2 - n % 2 :]])
        entries.append(dialogues.entry_file(*answers).data)
    return {"role": "guide", "train": "train"}, files, entries


def tables(task):
    gold, entries = (outputs if task in outputs.LABELS else class_tasks).small(task)
    return {}, {"gold": gold.data}, [entry.data for entry in entries]


@pytest.mark.parametrize("task", BUILT_IN)
def test_every_analysis_runs(task):
    plain = {"dst-segments": tracking, "dst-turns": states, "dst-frames": frames}.get(task, assistant)
    make = pilot if any(option.name == "role" for option in task_class(task).declared_options) else plain
    options, files, predictions = tables(task) if task in outputs.LABELS | class_tasks.TASKS else make()
    entries = [
        {"team": f"Team{n}", "track": "main", "phase": "test", "file": f"entry{n}"}
        | {"received": factories.PAST.replace(day=n + 1)}
        for n in TEAMS
    ]
    challenge = factories.challenge(
        files=files | {f"entry{n}": predictions[n] for n in TEAMS},
        tracks=[{"slug": "main", "task": task, **options}],
        phase={"gold": {"main": "gold" if files else "gold.txt"}},
        entries=entries,
    )
    factories.work()
    analyses.release(challenge)
    names = analyses.offered(Client())
    assert {"comparison", "all_pairs", "results", "over_time", "dialogues"} <= set(names)
    assert ("oracle" in names) == bool(task_class(task).has_facts or task_class(task).ensemble_rules)
    pages = [analyses.text(Client(), page) for page in ("compare/", "ensembles/", "analyses/")]
    for name in names:
        assert analyses.answer(Client(), name)["columns"]
        pages.append(analyses.text(Client(), f"analyses/{name}/"))
        assert Client().get(f"{analyses.PAGES}/analyses/{name}.tex").text.startswith(r"\begin{table}")
    for page in pages:
        assert 'class="notice' not in page
        if link := re.search(r'<td><a href="([^"]+dialogues[^"]+)"', page):
            assert re.search(
                r"<h2>[1-9][\d,]* matching", analyses.settled(Client(), html.unescape(link[1])).text
            )
