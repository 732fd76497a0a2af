"""Scores by any field of the gold, and by position."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scoring.analyses.groups import FEW
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of, title_of
from scoring.findings import input_error, quote
from scoring.items import Column, occurrences

MIN_SUPPORT = 10
MIN_RANGE = 50
MAX_GROUPS = 200
BOOKKEEPING = ("session", "segment", "turn", "ends_segment")
"""Attributes that say where an item is, not what kind it is."""
POSITIONS = (1, 2, 3, 4, 5, 6, 11, 21, 51, 101, 201, 501)
"""Where each range of positions starts."""


def list_fields(study: Study) -> list[str]:
    """Fields that sort items into a few kinds and have no breakdown. None of them repeats what was said."""
    items = study.test_set.items

    def is_kind(column: Column[str]) -> bool:
        if not 1 < len(column.values) <= min(MAX_GROUPS, len(items) / MIN_SUPPORT):
            return False
        quoting = sum(
            bool(text) and text in value for text, value in zip(items.texts or (), column, strict=False)
        )
        return quoting < len(items) / 10

    covered = {*BOOKKEEPING, *(spec.attribute for spec in study.task.breakdowns)}
    return [name for name, column in items.attributes.items() if name not in covered and is_kind(column)]


def by_field(
    study: Study,
    field: str | None = None,
    entry: Sequence[str] = (),
    metric: str | None = None,
    min_support: int = MIN_SUPPORT,
) -> pd.DataFrame:
    """A metric within each value of any field of the gold, the largest sample first."""
    attributes = study.test_set.items.attributes
    if (field := field or next(iter(list_fields(study) or attributes), "")) not in attributes:
        raise input_error(
            "", f"The gold has no field {quote(field)}", f"Choose from: {', '.join(attributes)}."
        )
    column = attributes[field]
    sizes = np.bincount(column.codes)
    order = sorted(np.flatnonzero(sizes >= min_support).tolist(), key=lambda g: (-sizes[g], column.values[g]))
    note = f"Only values with at least {min_support:,} items."
    if len(order) > MAX_GROUPS:
        note = f"Only the {MAX_GROUPS} most common values."
    if field in BOOKKEEPING:
        note += f" Each row is one {field}, under its id in the gold."
    table = by_group(study, column, title_of(field), entry, metric, order[:MAX_GROUPS])
    table.attrs |= {"note": f"Field: {field}. {note}", "field": field, "title": f"Scores by {field}"}
    return table


def by_position(
    study: Study, entry: Sequence[str] = (), metric: str | None = None, min_support: int = MIN_RANGE
) -> pd.DataFrame:
    """A metric by an item's position, from 1, among the scored items of its session.

    A range of positions with fewer than `min_support` items is joined to its neighbour.
    """
    positions = np.array([number for _, number in occurrences(study.test_set.items.attributes["session"])])
    starts = [1]
    for start in POSITIONS[1:]:
        before, after = ((positions >= starts[-1]) & (positions < start)).sum(), (positions >= start).sum()
        if min(before, after) >= max(min_support, 1):
            starts.append(start)
    ends = [*(start - 1 for start in starts[1:]), int(positions.max())]
    names = [
        str(start) if start == end else f"{start}–{end}" for start, end in zip(starts, ends, strict=True)
    ]
    column = Column(np.searchsorted(starts, positions, side="right") - 1, names)
    return by_group(
        study, column, f"Position in the {study.task.words.session}", entry, metric, range(len(names))
    )


def by_group(
    study: Study, groups: Column[str], title: str, entry: Sequence[str], name: str | None, kept: Sequence[int]
) -> pd.DataFrame:
    metric, sizes = study.metric(name), np.bincount(groups.codes)
    # The groups that are left out are pooled, since there may be as many as items.
    places = {group: at for at, group in enumerate(kept)}
    codes = np.array([places.get(group, len(kept)) for group in range(len(groups.values))], np.intp)
    shown, scores = Column(codes[groups.codes], [*(groups.values[group] for group in kept), ""]), {}
    for system in study.chosen(entry, study.best_of_teams[:FEW]):
        scores[system.name] = metric.scores_by_group(study.counts(system), shown)
    rows = [
        {"value": groups.values[group], "support": sizes[group], "entry": system, "score": values[at]}
        for at, group in enumerate(kept)
        for system, values in scores.items()
    ]
    titles = {
        "value": title,
        "support": title_of(study.task.words.items),
        "entry": "Entry",
        "score": metric.title,
    }
    return table_of(rows, titles, metrics={"score": metric}, plotted=["score"])
