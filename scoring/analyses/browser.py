"""The browser: gold and chosen entries turn by turn, with the differences marked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from scoring.analyses.errors import UNKNOWN
from scoring.analyses.facts import (
    ERROR_TYPES,
    claims,
    class_of,
    final_turns,
    listed,
    outside_class,
    paired,
    slot_errors,
    written,
)
from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.counts import Floats
from scoring.findings import input_error, quote
from scoring.items import Label, Mask
from scoring.tasks.base import Turn

PAGE = 50
CONTEXT = 2
OWN_NAMES = ("entry", "error", "predicted", "item", "page", "page_size", "context", "progress", "study")
"""The browser's own parameters. A field of the gold that has one of these names is no filter."""
EITHER_SIDE = (
    "An item is listed once if the gold or the entry has what is asked for. A sample size n counts only the "
    "gold's, and each time that it occurs, so the two numbers can differ."
)
EVERY_ITEM = "This lists items. A sample size n can count other things, such as the facts in them."
PLACE = ("session", "item", "speaker", "text", "matches", "gold")
TITLES = {
    name: title_of(name) for name in (*PLACE, "entry", "predicted", "agreed", "missed", "added", "errors")
}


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


def dialogues(
    study: Study,
    entry: Sequence[str] = (),
    error: str | None = None,
    predicted: str | None = None,
    item: str | None = None,
    page: int = 1,
    page_size: int = PAGE,
    context: int = CONTEXT,
    **where: str,
) -> pd.DataFrame:
    """A row per turn and entry, for one page of the items that match for any of the entries.

    `where` takes any of `filter_names`. A class or slot matches on either side; with `predicted`, the
    class is the gold's. The `context` turns before a match come with it. An entry's facts are split into
    `agreed`, `missed` (only the gold has them) and `added`. `attrs` has `matches`, `page` and `pages`.
    """
    systems = study.chosen(entry, study.ranked[:1])
    if unknown := sorted(set(where) - set(filter_names(study))):
        hint = f"Choose from: {', '.join(filter_names(study))}."
        raise input_error("", f"There is no filter {quote(unknown[0])}", hint)
    matching = np.logical_or.reduce([_matching(study, s, error, predicted, where) for s in systems])
    if item:
        matching = matching & np.array([item == other for other in study.test_set.items.ids])
    turns = list(study.test_set.turns())
    places = [at for at, turn in enumerate(turns) if turn.row is not None and matching[turn.row]]
    pages = max(1, -(-len(places) // page_size))
    page = min(page, pages)
    on_page = set(places[(page - 1) * page_size : page * page_size])
    shown = {
        before
        for at in on_page
        for before in range(max(0, at - context), at + 1)
        if turns[before].session == turns[at].session
    }
    rows = [row for at in sorted(shown) for row in _rows(study, systems, turns[at], at in on_page)]
    note = f"{len(places):,} {study.task.words.items} match. Page {page:,} of {pages:,}."
    keys = {study.task.class_kind, *(breakdown.key for breakdown in study.task.breakdowns)}
    if not predicted and keys.intersection(where):
        note += f" {EITHER_SIDE}"
    elif where and not (error or predicted) and study.task.breakdowns:
        note += f" {EVERY_ITEM}"
    printed = ["item", "text", "entry", "agreed", "missed", "added"]
    return table_of(rows, TITLES, note=note, printed=printed, matches=len(places), page=page, pages=pages)


def _matching(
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
        losses = _losses(study, system)
        found &= (losses > 1e-9) & (losses >= np.quantile(losses, 0.9 if error == "worst" else 0))
    if error in ERROR_TYPES:  # The very items that the table of error types counts.
        found &= final_turns(test_set)
    settled = {kind: bool(chosen), "slot": has_values and error not in (None, kind)}
    for name, value in where.items():
        if not settled.get(name):
            found &= _having(study, system, name, value)
    return found


def _losses(study: Study, system: System) -> Floats:
    """How far each item is from the best score."""
    metric = study.task.metrics[study.task.item_metric]
    scores = np.nan_to_num(metric(metric.tally_of(study.counts(system)).dense()))
    return np.abs(scores - metric.bounds[not metric.lower_is_better])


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


def _rows(study: Study, systems: Sequence[System], turn: Turn, matches: bool) -> Iterator[dict[str, Any]]:
    task, items, row = study.task, study.test_set.items, turn.row
    place = dict.fromkeys(TITLES, "") | {"session": turn.session, "item": turn.id, "matches": matches}
    place |= {"speaker": turn.inputs.get("speaker", ""), "text": turn.inputs.get("transcript", "")}
    if row is None:  # A turn that is not scored.
        yield place
        return
    gold = study.test_set.gold[row]
    wanted = written(study.test_set, row, gold)
    place |= {"gold": listed(wanted)} | ({"text": items.texts[row]} if items.texts else {})
    for system in systems:
        given = written(study.test_set, row, system.labels[row])
        wrong_slots = slot_errors(task, gold, system.labels[row]) if task.slot_kind else ()
        errors = {f"{slot}: {kind}" for slot, kind in wrong_slots}
        if task.class_kind and class_of(task, gold) != class_of(task, system.labels[row]):
            errors.add(task.class_kind)
        marked = {"agreed": wanted & given, "missed": wanted - given, "added": given - wanted}
        facts = {"predicted": given, **marked, "errors": errors}
        yield place | {"entry": system.name} | {name: listed(found) for name, found in facts.items()}
