"""Which items the browser lists."""

from collections.abc import Mapping

import numpy as np

from scoring.analyses.errors import UNKNOWN
from scoring.analyses.facts import (
    ERROR_TYPES,
    claims,
    class_of,
    final_turns,
    outside_class,
    paired,
    slot_errors,
)
from scoring.analyses.study import Study, System
from scoring.counts import Floats
from scoring.items import Label, Mask

OWN_NAMES = ("entry", "error", "predicted", "item", "page", "page_size", "context", "progress", "study")
"""The browser's own parameters. A field of the gold that has one of these names is no filter."""


def error_choices(study: Study) -> dict[str, str]:
    task = study.task
    return {
        "any": "Any difference",
        **({"worst": f"Worst tenth by {task.metrics[task.item_metric].title}"} if task.item_metric else {}),
        **({task.class_kind: f"Wrong {task.words.label}"} if task.class_kind else {}),
        **({kind: f"{title} slot" for kind, title in ERROR_TYPES.items()} if task.slot_kind else {}),
    }


def filter_names(study: Study) -> list[str]:
    """The class, what the task's breakdowns are keyed by, and the fields of the gold."""
    keys = [breakdown.key for breakdown in study.task.breakdowns]
    names = dict.fromkeys([study.task.class_kind, *keys, *study.test_set.items.attributes])
    return [name for name in names if name and name not in OWN_NAMES]


def find_matching(
    study: Study, system: System, error: str | None, predicted: str | None, where: Mapping[str, str]
) -> Mask:
    test_set, task = study.test_set, study.task
    pairs = paired(test_set.gold, task.align(test_set.gold, system.labels))
    kind, has_values = task.class_kind, bool(task.slot_kind)
    chosen = where.get(kind)
    known = {outside_class(task), *(class_of(task, label) for label in test_set.gold.values if kind)}

    def fits(gold: Label, given: Label) -> bool:
        wanted, said = (class_of(task, gold), class_of(task, given)) if kind else ("", "")
        if predicted and predicted not in (said, said if said in known else UNKNOWN):
            return False
        if chosen and chosen != wanted and (predicted or chosen != said):
            return False
        if task.item_metric and error in ("any", "worst"):
            return True
        if error == kind:
            return wanted != said
        if error == "any" and not ("slot" in where and has_values):
            return claims(task, gold) != claims(task, given)
        return not error or any(
            error in (error_type, "any") and where.get("slot", slot) == slot
            for slot, error_type in slot_errors(task, gold, given)
        )

    found = np.array([fits(*pair) for pair in pairs.values])[pairs.codes]
    if task.item_metric and error in ("any", "worst"):
        metric = study.metric(task.item_metric)
        losses = np.abs(score_items(study, system) - metric.bounds[not metric.lower_is_better])
        found &= (losses > 1e-9) & (losses >= np.quantile(losses, 0.9 if error == "worst" else 0))
    if error in ERROR_TYPES:  # The very items that the table of error types counts.
        found &= final_turns(test_set)
    settled = {kind: bool(chosen), "slot": has_values and error not in (None, kind)}
    for name, value in where.items():
        if not settled.get(name):
            found &= _having(study, system, name, value)
    return found


def score_items(study: Study, system: System) -> Floats:
    """In the task's `item_metric`."""
    metric = study.metric(study.task.item_metric)
    return np.nan_to_num(metric(metric.tally_of(study.counts(system)).dense()))


def _having(study: Study, system: System, name: str, value: str) -> Mask:
    """The items behind one row of a breakdown, or else those with this value in a field of the gold."""
    specs = [breakdown for breakdown in study.task.breakdowns if breakdown.key == name]
    if not specs:
        return study.test_set.items.attributes[name].where(value)
    found = np.zeros(len(study.test_set.items), dtype=bool)
    for tally in (study.counts(system).tallies[tally] for tally, _ in specs[0].columns.values()):
        if value in tally.keys:
            start = tally.keys.index(value) * tally.width
            found |= tally.matrix[:, start : start + tally.width].sum(axis=1) != 0
    return found
