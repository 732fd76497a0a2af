"""For each task, a simulated population of items with entries for it. A new task adds a line here.

A simulator takes a random generator and `slips`, the chance of a mistake shaped (entries, items). It returns
a test set with that many items, and each entry's labels.
"""

import numpy as np

from scoring.items import Column
from tests.scoring import small
from tests.support import class_tasks, dialogues, outputs, schema_guided, value_tasks

RARE_INTENTS = "id,text,intent\n" + "".join(
    f"{intent}{n},text {intent} {n},{intent}\n"
    for intent, size in zip("abcdef", (40, 25, 15, 10, 6, 4), strict=True)
    for n in range(size)
)
TAGGED = """text,intent,slots
fly to port elm,go,O O B-city I-city
go on friday,go,O O B-day
friday to york town,go,B-day O B-city O
play blue harbour now,play,O B-song I-song O
stop that,stop,O O
"""
STATES = [
    {"dialogue_id": "d", "turn_id": turn, "state": state}
    for turn, state in enumerate(
        [{"inn": {"area": "north"}}, {"inn": {"area": "west", "day": "friday"}}, {"taxi": {"to": "quay"}}, {}]
    )
]


def confusing(load):
    """Items are drawn from a small test set. A mistake gives an item the label of any other."""

    def simulate(rng, slips):
        source = load()
        rows = rng.integers(len(source.items), size=slips.shape[1])
        others = rng.integers(len(source.items), size=slips.shape)
        given = np.where(rng.random(slips.shape) < slips, others, rows)
        return source.take(rows), [Column(source.gold.codes[own], source.gold.values) for own in given]

    return simulate


def pilot(task, *, trained=False):
    options = {"train": dialogues.gold_file(*dialogues.simulated(7))} if trained else {}
    return confusing(lambda: dialogues.load(task, *dialogues.simulated(), **options))


def frames():
    gold = dialogues.as_file([schema_guided.dialogue(*schema_guided.STATES)])
    return small.load("dst-frames", gold, ontology=dialogues.as_file(schema_guided.SCHEMA, "schema.json"))


def from_files(task, files):
    def simulate(rng, slips):
        gold, entries = files(task, rng, slips)
        test_set = small.load(task, gold)
        return test_set, [test_set.read(entry).labels for entry in entries]

    return simulate


SIMULATORS = {
    "intent": confusing(lambda: small.load("intent", RARE_INTENTS)),
    "intent-slots": confusing(lambda: small.load("intent-slots", small.SESSIONS, ontology=small.ONTOLOGY)),
    "dst-segments": confusing(small.tracking),
    "dst-turns": confusing(lambda: small.load("dst-turns", dialogues.as_file(STATES))),
    "dst-frames": confusing(frames),
    "slu": pilot("slu"),
    "sap": pilot("sap"),
    "slg": pilot("slg", trained=True),
    "ees": pilot("ees", trained=True),
    "slot spans": confusing(lambda: small.load("intent-slots", TAGGED)),
    **{task: from_files(task, outputs.files) for task in outputs.LABELS},
    **{task: from_files(task, class_tasks.files) for task in class_tasks.TASKS},
    "probabilities": value_tasks.probabilities,
}
