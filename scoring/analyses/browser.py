"""The browser: gold and chosen entries turn by turn, with the differences marked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from scoring.analyses.facts import (
    class_of,
    listed,
    slot_errors,
    written,
)
from scoring.analyses.item_filters import filter_names, find_matching, score_items
from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.counts import Floats
from scoring.findings import input_error, quote
from scoring.tasks.base import Turn

PAGE = 50
CONTEXT = 2
EITHER_SIDE = (
    "An item is listed once if the gold or the entry has what is asked for. A sample size n counts only the "
    "gold's, and each time that it occurs, so the two numbers can differ."
)
EVERY_ITEM = "This lists items. A sample size n can count other things, such as the facts in them."
PLACE = ("session", "item", "speaker", "text", "matches", "gold")
TITLES = {
    name: title_of(name) for name in (*PLACE, "entry", "predicted", "agreed", "missed", "added", "errors")
}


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
    matching = np.logical_or.reduce([find_matching(study, s, error, predicted, where) for s in systems])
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
    metric = study.task.metrics.get(study.task.item_metric)
    scores = {system: score_items(study, system) if metric else None for system in systems}
    rows = [row for at in sorted(shown) for row in _rows(study, scores, turns[at], at in on_page)]
    note = f"{len(places):,} {study.task.words.items} match. Page {page:,} of {pages:,}."
    keys = {study.task.class_kind, *(breakdown.key for breakdown in study.task.breakdowns)}
    if not predicted and keys.intersection(where):
        note += f" {EITHER_SIDE}"
    elif where and not (error or predicted) and study.task.breakdowns:
        note += f" {EVERY_ITEM}"
    answer = ["agreed", "missed", "added"] if study.task.has_facts else ["gold", "predicted", "score"]
    return table_of(
        rows,
        TITLES | ({"score": metric.title} if metric else {}),
        note=note,
        printed=["item", "text", "entry", *answer],
        metrics={"score": metric} if metric else {},
        matches=len(places),
        page=page,
        pages=pages,
    )


def _rows(
    study: Study, scores: Mapping[System, Floats | None], turn: Turn, matches: bool
) -> Iterator[dict[str, Any]]:
    task, items, row = study.task, study.test_set.items, turn.row
    place = dict.fromkeys(TITLES, "") | {"session": turn.session, "item": turn.id, "matches": matches}
    place |= {"speaker": turn.inputs.get("speaker", ""), "text": turn.inputs.get("transcript", "")}
    if row is None:  # A turn that is not scored.
        yield place
        return
    gold = study.test_set.gold[row]
    wanted = written(study.test_set, row, gold)
    place |= {"gold": listed(wanted)} | ({"text": items.texts[row]} if items.texts else {})
    for system, own in scores.items():
        given = written(study.test_set, row, system.labels[row])
        wrong_slots = slot_errors(task, gold, system.labels[row]) if task.slot_kind else ()
        errors = {f"{slot}: {kind}" for slot, kind in wrong_slots}
        if task.class_kind and class_of(task, gold) != class_of(task, system.labels[row]):
            errors.add(task.class_kind)
        marked = {"agreed": wanted & given, "missed": wanted - given, "added": given - wanted}
        facts = {"predicted": given, **(marked if task.has_facts else {}), "errors": errors}
        answer = {"entry": system.name, "score": None if own is None else own[row]}
        yield place | answer | {name: listed(found) for name, found in facts.items()}
