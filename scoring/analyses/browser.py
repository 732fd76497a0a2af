"""The dialogue browser: gold and chosen entries turn by turn, with the differences marked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from scoring.analyses.errors import UNKNOWN
from scoring.analyses.facts import (
    ERROR_TYPES,
    claims,
    final_turns,
    has_intents,
    has_slots,
    intent_of,
    listed,
    outside_intent,
    paired,
    slot_errors,
    written,
)
from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.findings import input_error, quote
from scoring.items import Label, Mask
from scoring.tasks.base import Turn

PAGE = 50
CONTEXT = 2
OWN_NAMES = ("entry", "error", "predicted", "item", "page", "page_size", "context", "progress", "study")
"""The browser's own parameters. A field of the gold that has one of these names is no filter."""
PLACE = ("session", "item", "speaker", "text", "matches", "gold")
TITLES = {
    name: title_of(name) for name in (*PLACE, "entry", "predicted", "agreed", "missed", "added", "errors")
}


def error_choices(study: Study) -> dict[str, str]:
    return {
        "any": "Any difference",
        **({"intent": "Wrong intent"} if has_intents(study.task) else {}),
        **({kind: f"{title} slot" for kind, title in ERROR_TYPES.items()} if has_slots(study.task) else {}),
    }


def filter_names(study: Study) -> list[str]:
    """What the task's breakdowns are keyed by, such as intent or slot, and the fields of the gold."""
    keys = [breakdown.key for breakdown in study.task.breakdowns if breakdown.key]
    intents = ["intent"] if has_intents(study.task) else []
    names = dict.fromkeys([*intents, *keys, *study.test_set.items.attributes])
    return [name for name in names if name not in OWN_NAMES]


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

    `where` takes any of `filter_names`. An intent or slot matches on either side; with `predicted`, the
    intent is the gold's. The `context` turns before a match come with it. An entry's facts are split into
    `agreed`, `missed` (only the gold has them) and `added`. `attrs` has `matches`, `page` and `pages`.
    """
    systems = study.chosen(entry, study.ranked[:1])
    if unknown := sorted(set(where) - set(filter_names(study))):
        hint = f"Choose from: {', '.join(filter_names(study))}."
        raise input_error("", f"Dialogues have no filter {quote(unknown[0])}", hint)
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
    note = f"{len(places):,} items match. Page {page:,} of {pages:,}."
    printed = ["item", "text", "entry", "agreed", "missed", "added"]
    return table_of(rows, TITLES, note=note, printed=printed, matches=len(places), page=page, pages=pages)


def _matching(
    study: Study, system: System, error: str | None, predicted: str | None, where: Mapping[str, str]
) -> Mask:
    test_set, task = study.test_set, study.task
    pairs = paired(test_set.gold, system.labels)
    intent = where.get("intent") if has_intents(task) else None
    has_values = has_slots(task)
    known = {outside_intent(task), *(intent_of(task, label) for label in test_set.gold.values)}

    def fits(gold: Label, given: Label) -> bool:
        wanted, said = intent_of(task, gold), intent_of(task, given)
        if predicted and predicted not in (said, said if said in known else UNKNOWN):
            return False
        if intent and intent != wanted and (predicted or intent != said):
            return False
        if error == "intent":
            return wanted != said
        if error == "any" and not ("slot" in where and has_values):
            return claims(gold) != claims(given)
        return not error or any(
            error in (kind, "any") and where.get("slot", slot) == slot
            for slot, kind in slot_errors(gold, given)
        )

    found = np.array([fits(*pair) for pair in pairs.values])[pairs.codes]
    if error in ERROR_TYPES:  # The very items that the table of error types counts.
        found &= final_turns(test_set)
    settled = {"intent": bool(intent), "slot": has_values and error not in (None, "intent")}
    for name, value in where.items():
        if not settled.get(name):
            found &= _having(study, system, name, value)
    return found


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
    items, row = study.test_set.items, turn.row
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
        errors = {f"{slot}: {kind}" for slot, kind in slot_errors(gold, system.labels[row])}
        if intent_of(study.task, gold) != intent_of(study.task, system.labels[row]):
            errors.add("intent")
        marked = {"agreed": wanted & given, "missed": wanted - given, "added": given - wanted}
        facts = {"predicted": given, **marked, "errors": errors}
        yield place | {"entry": system.name} | {name: listed(found) for name, found in facts.items()}
