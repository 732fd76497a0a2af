"""What labels say about intents and slots, and how an entry's label differs from the gold."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from scoring.items import Column, Fact, Label, Labels, Mask
from scoring.tasks.base import Task
from scoring.tasks.intent import Intent
from scoring.testset import TestSet

SLOT_KINDS = ("slot", "pair")
"""Kinds of fact that end with a slot and its value."""
ERROR_TYPES = {
    "missing": "Missing",
    "extraneous": "Extraneous",
    "false": "False",
    "partial": "Partial",
}


def has_intents(task: Task) -> bool:
    return "intent" in task.fact_kinds


def has_slots(task: Task) -> bool:
    return any(task.fact_kinds.get(kind, 0) >= 2 for kind in SLOT_KINDS)


def intent_of(task: Task, label: Label) -> str:
    return next((fact[1] for fact in label if fact[0] == "intent"), None) or outside_intent(task)


def outside_intent(task: Task) -> str:
    return (task.ontology.outside if isinstance(task, Intent) else None) or "(none)"


def slot_errors(gold: Label, predicted: Label) -> Iterator[tuple[str, str]]:
    """Each wrong slot, with its error type."""
    wanted, given = _slot_values(gold), _slot_values(predicted)
    for slot in wanted.keys() | given.keys():
        if slot not in given:
            yield slot, "missing"
        elif slot not in wanted:
            yield slot, "extraneous"
        elif given[slot] - wanted[slot]:
            yield slot, "false"
        elif given[slot] != wanted[slot]:
            yield slot, "partial"


def _slot_values(label: Label) -> dict[str, set[str]]:
    values = defaultdict(set)
    for fact in label:
        if fact[0] in SLOT_KINDS and len(fact) > 2:
            values[fact[-2]].add(fact[-1])
    return values


def final_turns(test_set: TestSet) -> Mask:
    """Where a segment has one gold frame, its last turn, so that an error counts once. Else every item."""
    ends = test_set.items.attributes.get("ends_segment")
    return ends.where("yes") if ends else np.ones(len(test_set.items), dtype=bool)


def paired(gold: Labels, predicted: Labels) -> Column[tuple[Label, Label]]:
    """Each item's two labels, so that work is done once per distinct pair."""
    stride = len(predicted.values)
    pairs, codes = np.unique(gold.codes * stride + predicted.codes, return_inverse=True)
    return Column(
        codes, [(gold.values[at // stride], predicted.values[at % stride]) for at in pairs.tolist()]
    )


def claims(label: Label) -> Label:
    """Without the facts that only record where an entry put spaces."""
    spaces = [fact for fact in label if fact[0] == "space"]
    return label.difference(spaces) if spaces else label


def written(test_set: TestSet, row: int, label: Label) -> set[str]:
    """A label's facts as people read them. The outside intent, which is no fact, is among them."""
    text = test_set.items.texts[row] if test_set.items.texts else ""
    facts = {_written(fact, text) for fact in claims(label)}
    return facts | {intent_of(test_set.task, label)} if has_intents(test_set.task) else facts


def _written(fact: Fact, text: str) -> str:
    match fact:
        case ("intent" | "text" | "act", name):
            return name
        case ("attribute", act, attribute):
            return f"{act}/{attribute}"
        case ("slot" | "pair", *_, slot, value):
            return f"{slot} = {value}"
        case ("correction", _, slot, heard, meant):
            return f"{slot}: {heard} → {meant}"
        case ("span", slot, start, end) if (start + end).isdecimal():
            return f"{slot} at words {int(start) + 1}–{end}"
        case ("tag", start, end, name, attributes) if (start + end).isdecimal():
            places = [at for at, char in enumerate(text) if not char.isspace()][int(start) : int(end)]
            words = text[places[0] : places[-1] + 1] if places else f"{start}–{end}"
            return f"{name} {attributes}".strip() + f": {words}"
    return f"{fact[0]}: {' '.join(fact[1:])}"


def listed(facts: set[str]) -> str:
    return "; ".join(sorted(facts))
