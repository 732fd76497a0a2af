"""Entries set against each other: one pair closely, or all pairs at once."""

import pandas as pd

from scoring.analyses.groups import breakdown_named, breakdowns, column_title, default_column, rows_of
from scoring.analyses.results import only_the_best
from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.exports import shown
from scoring.progress import Progress
from scoring.statistics import PairedTest, compare_pair


def all_pairs(study: Study, progress: Progress | None = None) -> pd.DataFrame:
    """A row per pair, with the better entry as a."""
    rows = [
        {"a": a.name, "b": b.name, "difference": study.score(a) - study.score(b), "p_value": p_value}
        for (a, b), p_value in study.p_values(progress).items()
    ]
    note = f"{study.metric().title}, {study.blocks}, {study.pair_shuffles:,} shuffles.{only_the_best(study)}"
    return table_of(rows, {"a": "A", "b": "B", "difference": "A − B", "p_value": "p"}, note=note)


def null_distribution(
    study: Study, a: str | None = None, b: str | None = None, metric: str | None = None
) -> pd.DataFrame:
    """The histogram of a − b over the shuffles. By default, the best entries of the two best teams."""
    first, second = _pair(study, a, b)
    sums = study.sums(first, metric), study.sums(second, metric)
    test = compare_pair(*sums, shuffles=study.shuffles, seed=study.seed, histogram=True)
    return null_table(test, f"{first.name} − {second.name}", study.metric(metric).title)


def null_table(test: PairedTest, pair: str, metric_title: str) -> pd.DataFrame:
    """The same table, from a comparison that was made with `histogram=True`."""
    if test.null is None:
        raise ValueError("The comparison has no histogram.")
    edges = test.null.edges
    rows = [
        {"low": low, "high": high, "shuffles": count, "observed": test.difference}
        for low, high, count in zip(edges, edges[1:], test.null.counts, strict=False)
    ]
    titles = {"low": "From", "high": "To", "shuffles": "Shuffles", "observed": f"{metric_title}: difference"}
    note = (
        f"{pair} = {shown(test.difference)} (95% interval {shown(test.interval.low)} to "
        f"{shown(test.interval.high)}), p = {test.p_value:.2g} over {test.shuffles:,} shuffles "
        f"(block: {test.block}, {test.blocks:,} in all)."
    )
    return table_of(rows, titles, note=note)


def gains(
    study: Study, a: str | None = None, b: str | None = None, by: str | None = None, column: str | None = None
) -> pd.DataFrame:
    """a − b in each row of a breakdown, by default the first in which they differ. Largest gain first."""
    first, second = _pair(study, a, b)
    differing = (
        name
        for name, spec in breakdowns(study).items()
        if not rows_of(study, first, spec).equals(rows_of(study, second, spec))
    )
    spec = breakdown_named(study, by or next(differing, None))
    column = default_column(study, spec, column)
    table = gains_table(
        rows_of(study, first, spec), rows_of(study, second, spec), column, (first.name, second.name)
    )
    table.attrs["titles"]["difference"] = f"{column_title(study, column)}: difference"
    table.attrs["note"] = f"{first.name} − {second.name}, by {spec.name.replace('_', ' ')}."
    return table


def gains_table(a: pd.DataFrame, b: pd.DataFrame, column: str, entries: tuple[str, str]) -> pd.DataFrame:
    """The same table, from two entries' rows of one breakdown, as `TestSet.breakdowns` gives them.

    Where a row's support depends on the entry, it is the smaller of the two.
    """
    names = list(a.columns[: list(a.columns).index("support")])
    sides = [side.loc[side["support"] > 0, [*names, "support", column]] for side in (a, b)]
    both = sides[0].merge(sides[1], on=names, suffixes=("_a", "_b"))
    both = both.assign(a=both[f"{column}_a"].astype(float), b=both[f"{column}_b"].astype(float))
    both["support"] = both[["support_a", "support_b"]].min(axis=1)
    # A precision over no predictions gains nothing, like one of 0.
    both["difference"] = both["a"].fillna(0) - both["b"].fillna(0)
    titles = {name: title_of(name) for name in (*names, "support")} | dict(zip("ab", entries, strict=True))
    return table_of(
        both.sort_values("difference", ascending=False, kind="stable"),
        titles | {"difference": "Difference"},
        note=f"{entries[0]} − {entries[1]}.",
    )


def _pair(study: Study, a: str | None, b: str | None) -> tuple[System, System]:
    candidates = [*study.best_of_teams, *study.ranked]
    given = [study.named(name) if name else None for name in (a, b)]
    first = given[0] or next((s for s in candidates if s is not given[1]), candidates[0])
    return first, given[1] or next((s for s in candidates if s is not first), first)
