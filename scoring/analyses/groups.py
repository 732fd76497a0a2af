"""Scores per group: by the task's own breakdowns, by any field of the gold, and by position."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.breakdowns import Breakdown
from scoring.counts import Metric
from scoring.findings import input_error, quote
from scoring.items import Column, occurrences, per_items

FEW = 4
"""How many entries' bars can share a row and still be read."""
MIN_SUPPORT = 10
MIN_RANGE = 50
MAX_GROUPS = 200
BOOKKEEPING = ("session", "segment", "turn", "ends_segment")
"""Attributes that say where an item is, not what kind it is."""
POSITIONS = (1, 2, 3, 4, 5, 6, 11, 21, 51, 101, 201, 501)
"""Where each range of positions starts."""


@per_items
def breakdowns(study: Study) -> dict[str, Breakdown]:
    """The task's breakdowns for which the gold has rows."""
    items, counts = study.test_set.items, study.gold_counts
    return {b.name: b for b in study.task.breakdowns if any(row["support"] for row in b.rows(items, counts))}


def breakdown_named(study: Study, name: str | None) -> Breakdown:
    known = breakdowns(study)
    if (name := name or next(iter(known), "")) not in known:
        raise input_error("", f"There is no breakdown {quote(name)}", f"Choose from: {', '.join(known)}.")
    return known[name]


def rows_of(study: Study, system: System, spec: Breakdown) -> pd.DataFrame:
    """Rows and their support can depend on the entry, as where slots count only under a right class."""
    parts = [spec.attribute, spec.key] if spec.attribute and spec.key else []
    rows = spec.rows(study.test_set.items, study.counts(system))
    table = pd.DataFrame(rows, columns=[spec.name, *parts, "support", *spec.columns])
    return table.astype({"support": int, **dict.fromkeys(spec.columns, float)})


def matching_column(metric: Metric, spec: Breakdown) -> str | None:
    """The column that holds the metric, or what it is the average of, as precision for macro precision."""
    if metric.name in spec.columns:
        return metric.name
    alike = {name: formula for name, (tally, formula) in spec.columns.items() if tally == metric.tally}
    same = (name for name, formula in alike.items() if formula is metric.formula)
    return next(chain(same, (name for name in alike if name in metric.name.split("_"))), None)


def default_column(study: Study, spec: Breakdown, name: str | None = None, metric: str | None = None) -> str:
    """The first that the breakdown has of `name`, the metric's column and F1."""
    if name and name not in {*spec.columns, *column_titles(study)}:
        raise input_error(
            "", f"The breakdown has no {quote(name)}", f"Choose from: {', '.join(spec.columns)}."
        )
    wanted = (name, matching_column(study.metric(metric), spec), "f1", *spec.columns)
    return next(column for column in wanted if column and column in spec.columns)


def column_title(study: Study, name: str) -> str:
    return study.task.metrics[name].title if name in study.task.metrics else title_of(name)


def column_titles(study: Study) -> dict[str, str]:
    return {name: column_title(study, name) for spec in breakdowns(study).values() for name in spec.columns}


def explain_lacking(study: Study, spec: Breakdown, names: Sequence[str]) -> str:
    """A form offers the scores of all breakdowns, since it chooses the breakdown at the same time."""
    lacking = [column_title(study, name) for name in names if name not in spec.columns]
    return " ".join(f"{title} is not counted for these groups." for title in lacking)


def breakdown(
    study: Study,
    by: str | None = None,
    entry: Sequence[str] = (),
    column: Sequence[str] = (),
    min_support: int = 1,
) -> pd.DataFrame:
    """One of the task's breakdowns, a row per name and entry, the largest sample first.

    `column` says which scores the figure shows. Without a choice, entries and scores are those that
    overview papers show: by topic each team's best entry, by class the best few, else the winner.
    """
    columns = [column] if isinstance(column, str) else column
    fitting = (name for name, each in breakdowns(study).items() if each.columns.keys() >= set(columns))
    spec = breakdown_named(study, by or next(fitting, None))
    teams = None if not spec.key else FEW if spec.key == study.task.class_kind else 1
    systems = study.chosen(entry, study.best_of_teams[:teams])
    counted = [name for name in columns if default_column(study, spec, name) == name]
    plotted = counted or _plotted(study, spec, len(systems))
    table = pd.concat(
        [rows_of(study, system, spec).assign(entry=system.name) for system in systems], ignore_index=True
    )
    table = table[table["support"] >= max(min_support, 1)]
    table = table.assign(size=table.groupby(spec.name)["support"].transform("max"))
    table = table.sort_values(["size", spec.name], ascending=[False, True], kind="stable")
    names = list(table.columns[: list(table.columns).index("support")])
    titles = {name: title_of(name) for name in (*names, "support", "entry")}
    who = f"Entry: {systems[0].name}." if len(systems) == 1 else ""
    limit = f"Only samples of at least {min_support:,}." if min_support > 1 else ""
    lowered = spec.title[:1].lower() + spec.title[1:]
    return table_of(
        table,
        titles | {name: column_title(study, name) for name in spec.columns},
        note=" ".join(filter(None, [who, spec.note, limit, explain_lacking(study, spec, columns)])),
        printed=[*(names[1:] or names), "support", *(["entry"] if len(systems) > 1 else []), *spec.columns],
        grouped=not (spec.key and spec.attribute),
        metrics={name: study.task.metrics[name] for name in spec.columns if name in study.task.metrics},
        plotted=plotted,
        title=f"Scores {lowered}" if lowered.startswith("by ") else f"Scores for {lowered}",
    )


def _plotted(study: Study, spec: Breakdown, entries: int) -> list[str]:
    main = default_column(study, spec)
    if spec.key and entries > 1:
        return [main]
    beside = ("precision", "recall") if spec.key else ("accuracy",)
    others = [main.replace("f1", measure) for measure in beside]
    return list(dict.fromkeys(name for name in (*others, main) if name in spec.columns))


def fields(study: Study) -> list[str]:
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
    if (field := field or next(iter(fields(study) or attributes), "")) not in attributes:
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
    table = _by_group(study, column, order[:MAX_GROUPS], entry, metric, f"Field: {field}. {note}")
    table.attrs["titles"]["value"] = title_of(field)
    table.attrs |= {"field": field, "title": f"Scores by {field}"}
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
    table = _by_group(study, column, list(range(len(names))), entry, metric, "")
    table.attrs["titles"]["value"] = f"Position in the {study.task.words.session}"
    return table


def _by_group(
    study: Study, groups: Column[str], kept: list[int], entry: Sequence[str], name: str | None, note: str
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
        "value": "Value",
        "support": title_of(study.task.words.items),
        "entry": "Entry",
        "score": metric.title,
    }
    return table_of(rows, titles, note=note, metrics={"score": metric}, plotted=["score"])
