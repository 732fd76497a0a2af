"""Entries set against each other: one pair closely, or all pairs at once."""

import math
from itertools import pairwise

import pandas as pd

from scoring.analyses.captions import (
    describe_limit,
    describe_metric,
    name_draws,
    name_test,
)
from scoring.analyses.groups import (
    breakdown_named,
    breakdowns,
    column_title,
    default_column,
    explain_lacking,
    matching_column,
    rows_of,
)
from scoring.analyses.study import Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.exports import format_value
from scoring.findings import input_error, quote
from scoring.progress import Progress
from scoring.statistics import ALPHA, PairedTest, compare_pair, too_few_blocks


def comparison(
    study: Study, a: str | None = None, b: str | None = None, metric: str | None = None
) -> pd.DataFrame:
    """One row. By default, for the best entries of the two best teams."""
    (first, second), chosen = _pair(study, a, b), study.metric(metric)
    test = _test(study, first, second, metric)
    ahead = test.gain > 0
    printed = {
        "a": ("A", first.name),
        "b": ("B", second.name),
        "metric": ("Metric", describe_metric(chosen)),
        "score_a": ("Score of A", test.score_a),
        "score_b": ("Score of B", test.score_b),
        "difference": ("A − B", test.difference),
        "low": ("From", test.interval.low),
        "high": ("To", test.interval.high),
        "p_value": ("p", test.p_value),
    }
    cells = printed | {
        "significant": ("Significant", bool(test.p_value <= ALPHA)),
        "a_is_better": ("A is better", ahead),
        "too_few_blocks": ("Too few blocks", too_few_blocks(test.blocks)),
        "block": ("Block", test.block),
        "blocks": ("Blocks", test.blocks),
        "test": ("Test", name_test(chosen)),
    }
    how = (
        f"all {test.shuffles:,} possible shuffles"
        if test.exact
        else f"{test.shuffles:,} {name_draws(chosen)}"
    )
    return table_of(
        [{name: value for name, (_, value) in cells.items()}],
        {name: title for name, (title, _) in cells.items()},
        note=f"It is a {name_test(chosen)} over {study.blocks}, with {how}.",
        printed=list(printed),
        metrics=dict.fromkeys(("score_a", "score_b", "difference", "low", "high"), chosen),
    )


def all_pairs(study: Study, metric: str | None = None, progress: Progress | None = None) -> pd.DataFrame:
    """A row per pair, with the better entry as a."""
    chosen = study.metric(metric)
    rows = [
        {
            "a": a.name,
            "b": b.name,
            "difference": study.score(a, metric) - study.score(b, metric),
            "p_value": p,
        }
        for (a, b), p in study.p_values(progress, metric).items()
    ]
    note = f"{describe_metric(chosen)}: {name_test(chosen)}s over {study.blocks}, "
    note += f"{study.pair_shuffles:,} {name_draws(chosen)}."
    return table_of(
        rows,
        {"a": "A", "b": "B", "difference": "A − B", "p_value": "p"},
        note=note + describe_limit(study),
        metrics={"difference": chosen},
        link={} if chosen is study.metric() else {"metric": chosen.name},
    )


def null_distribution(
    study: Study, a: str | None = None, b: str | None = None, metric: str | None = None
) -> pd.DataFrame:
    """The histogram of a − b over the shuffles. By default, the best entries of the two best teams."""
    first, second = _pair(study, a, b)
    chosen = study.metric(metric)
    draws = name_draws(chosen)
    test = _test(study, first, second, metric, histogram=True)
    assert test.null is not None
    rows = [
        {"low": low, "high": high, "shuffles": count, "observed": test.difference}
        for (low, high), count in zip(pairwise(test.null.edges), test.null.counts, strict=True)
    ]
    titles = {
        "low": "From",
        "high": "To",
        "shuffles": title_of(draws),
        "observed": f"{chosen.title}: difference",
    }
    difference, low, high = (
        format_value(v, chosen.decimals) for v in (test.difference, test.interval.low, test.interval.high)
    )
    note = (
        f"{first.name} − {second.name} = {difference} (95% interval {low} to {high}), "
        f"p = {test.p_value:.2g} in a {name_test(chosen)} over {study.blocks}, "
        f"with {test.shuffles:,} {draws}."
    )
    return table_of(rows, titles, note=note, metrics=dict.fromkeys(("low", "high", "observed"), chosen))


def _test(study: Study, a: System, b: System, metric: str | None, histogram: bool = False) -> PairedTest:
    for system in (a, b):
        if math.isnan(study.score(system, metric)):
            cause = f"{quote(system.name)} has no {study.metric(metric).title}, so it cannot be compared"
            raise input_error("", cause, "Choose another entry or metric.")
    sums = study.sums(a, metric), study.sums(b, metric)
    return compare_pair(*sums, shuffles=study.shuffles, seed=study.seed, histogram=histogram)


def gains(
    study: Study,
    a: str | None = None,
    b: str | None = None,
    by: str | None = None,
    column: str | None = None,
    metric: str | None = None,
) -> pd.DataFrame:
    """a − b in each row of a breakdown, by default the first with the metric in which they differ."""
    (first, second), chosen = _pair(study, a, b), study.metric(metric)
    specs = sorted(breakdowns(study).values(), key=lambda spec: not matching_column(chosen, spec))
    specs = [spec for spec in specs if column in spec.columns] or specs
    differing = (s.name for s in specs if not rows_of(study, first, s).equals(rows_of(study, second, s)))
    spec = breakdown_named(study, by or next(differing, specs[0].name))
    lacking = explain_lacking(study, spec, [column or matching_column(chosen, spec) or chosen.name])
    column = default_column(study, spec, column, metric)
    tables = [rows_of(study, system, spec) for system in (first, second)]
    names = list(tables[0].columns[: list(tables[0].columns).index("support")])
    sides = [side.loc[side["support"] > 0, [*names, "support", column]] for side in tables]
    both = sides[0].merge(sides[1], on=names, suffixes=("_a", "_b"))
    both = both.assign(a=both[f"{column}_a"].astype(float), b=both[f"{column}_b"].astype(float))
    # Where a row's support depends on the entry, it is the smaller of the two.
    both["support"] = both[["support_a", "support_b"]].min(axis=1)
    # A precision over no predictions gains nothing, like one of 0.
    both["difference"] = both["a"].fillna(0) - both["b"].fillna(0)
    title = column_title(study, column)
    titles = {name: title_of(name) for name in (*names, "support")} | {"a": first.name, "b": second.name}
    note = f"{title}: {first.name} − {second.name}, by {spec.name.replace('_', ' ')}."
    return table_of(
        both.sort_values("difference", ascending=False, kind="stable"),
        titles | {"difference": f"{title}: difference"},
        note=f"{note} {lacking}".strip(),
        metrics={
            name: study.metric(column) for name in ("a", "b", "difference") if column in study.task.metrics
        },
        link={"entry": [first.name, second.name]},
    )


def _pair(study: Study, a: str | None, b: str | None) -> tuple[System, System]:
    candidates = [*study.best_of_teams, *study.ranked]
    given = [study.named(name) if name else None for name in (a, b)]
    first = given[0] or next((s for s in candidates if s is not given[1]), candidates[0])
    return first, given[1] or next((s for s in candidates if s is not first), first)
