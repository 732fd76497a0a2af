"""Scores by the task's own breakdowns, such as by class or by topic."""

from collections.abc import Sequence
from itertools import chain

import pandas as pd

from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.breakdowns import Breakdown
from scoring.counts import Metric
from scoring.findings import input_error, quote
from scoring.items import per_items

FEW = 4
"""How many entries' bars can share a row and still be read."""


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
