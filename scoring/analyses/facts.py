"""What labels say about classes and slots, and how an entry's label differs from the gold."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from scoring.items import Column, Label, Labels, Mask
from scoring.tasks.base import Task
from scoring.testset import TestSet

ERROR_TYPES = {
    "missing": "Missing",
    "extraneous": "Extraneous",
    "false": "False",
    "partial": "Partial",
}


def class_of(task: Task, label: Label) -> str:
    return next((fact[1] for fact in label if fact[0] == task.class_kind), None) or outside_class(task)


def outside_class(task: Task) -> str:
    return task.outside_class or "(none)"


def slot_errors(task: Task, gold: Label, predicted: Label) -> Iterator[tuple[str, str]]:
    """Each wrong slot, with its error type."""
    wanted, given = _slot_values(task, gold), _slot_values(task, predicted)
    for slot in wanted.keys() | given.keys():
        if slot not in given:
            yield slot, "missing"
        elif slot not in wanted:
            yield slot, "extraneous"
        elif given[slot] - wanted[slot]:
            yield slot, "false"
        elif given[slot] != wanted[slot]:
            yield slot, "partial"


def _slot_values(task: Task, label: Label) -> dict[str, set[str]]:
    values = defaultdict(set)
    for fact in label:
        if fact[0] == task.slot_kind:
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


def claims(task: Task, label: Label) -> Label:
    """Without the facts that are never errors."""
    unscored = task.unscored_kinds and [fact for fact in label if fact[0] in task.unscored_kinds]
    return label.difference(unscored) if unscored else label


def written(test_set: TestSet, row: int, label: object) -> set[str]:
    """A label as people read it, fact by fact. The outside class, which is no fact, is among them."""
    if not isinstance(label, frozenset):
        return {test_set.task.write_label(label)}
    task, text = test_set.task, test_set.items.texts[row] if test_set.items.texts else ""
    facts = {task.write_fact(fact, text) for fact in claims(task, label)}
    return facts | {class_of(task, label)} if task.class_kind else facts


def listed(facts: set[str]) -> str:
    return "; ".join(sorted(facts))
