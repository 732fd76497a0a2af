"""Scores and errors as bars."""

from collections.abc import Mapping

import pandas as pd
from plotly.graph_objects import Figure

from scoring.figures.bars import MAX_ROWS, RowLabel, Series, bars
from scoring.figures.theme import Spec, number_format, scale_of, title, titled
from scoring.scales import Scale


def breakdown(table: pd.DataFrame, columns: Mapping[str, str]) -> Figure:
    """One entry's breakdown, with sample sizes. `columns` gives the title of each score to plot."""
    table = _put_smallest_last(table)
    filters = _filters(table)
    series = [Series(text, table[name].astype(float).tolist(), filters) for name, text in columns.items()]
    scales = [scale_of(table, name) for name in columns]
    axis = _score_axis(series[0].title if len(series) == 1 else "Score", scales)
    return bars(_labels(table), [(axis, series)], number=number_format(table, next(iter(columns))))


def groups(table: pd.DataFrame) -> Figure:
    """Scores per group and entry. Several entries get a bar each, and a panel per score."""
    columns = {name: title(table, name) for name in table.attrs["plotted"]}
    entries = table["entry"].unique()
    if len(entries) == 1:
        return breakdown(table, columns)
    # An entry may lack a row, or have a smaller sample in it.
    name = table.columns[0]
    sizes = table.groupby(name, sort=False)["support"].agg(["min", "max"])
    labels = [
        (str(row), f" (n {'=' if low == high else '≤'} {high:,})") for row, low, high in sizes.itertuples()
    ]
    names = table.drop_duplicates(name).drop(columns=list(columns))
    parts = [
        names.assign(entry=entry).merge(table[[name, "entry", *columns]], how="left", on=[name, "entry"])
        for entry in entries
    ]
    panels = [
        (
            _score_axis(text, [scale_of(table, column)]) if len(columns) == 1 else titled(text, nticks=5),
            [
                Series(e, part[column].tolist(), _filters(part))
                for e, part in zip(entries, parts, strict=True)
            ],
        )
        for column, text in columns.items()
    ]
    return bars(labels, panels, number=number_format(table, next(iter(columns))))


def gains(table: pd.DataFrame) -> Figure:
    """Bars of a − b, coloured by which of them is ahead."""
    table = _put_smallest_last(table)
    names, differences = [title(table, "a"), title(table, "b")], table["difference"]
    filters, scale = [row | {"entry": names} for row in _filters(table)], scale_of(table, "difference")
    series = [
        Series(f"{name} ahead", differences.where(ahead).tolist(), filters)
        for name, ahead in zip(
            names, (scale.sign * differences >= 0, scale.sign * differences < 0), strict=True
        )
    ]
    reach = 1.7 * differences[:MAX_ROWS].abs().max() or 0.01  # With room for the numbers.
    axis = titled(title(table, "difference"), range=[-reach, reach], nticks=5)
    figure = bars(_labels(table), [(axis, series)], stacked=True, number=f"+.{scale.decimals}f")
    for trace in figure.data:
        numbers = [
            "" if pd.isna(x) else scale.format(x, signed=True).replace("-", "−") if x else "0"
            for x in trace.x
        ]
        trace.update(
            text=numbers, textposition="outside", constraintext="none", cliponaxis=False, textfont_size=10
        )
    return figure.update_layout(barmode="overlay")


def error_types(table: pd.DataFrame) -> Figure:
    series = [
        Series(
            title(table, kind), table[kind].tolist(), [{"entry": e, "error": kind} for e in table["entry"]]
        )
        for kind in table.columns.drop(["entry", "total"])
    ]
    labels = [(entry, "") for entry in table["entry"]]
    return bars(labels, [(titled("Wrong slots", rangemode="nonnegative"), series)], stacked=True, number=",")


def outcomes(table: pd.DataFrame) -> Figure:
    series = [Series(title(table, name), table[name].tolist()) for name in table.columns[1:]]
    labels = [(name, "") for name in table["name"]]
    return bars(labels, [(titled("Count", rangemode="nonnegative"), series)], stacked=True, number=",")


def _put_smallest_last(table: pd.DataFrame) -> pd.DataFrame:
    """The samples for which a figure has room keep their order."""
    is_cut = table["support"].rank(method="first", ascending=False) > MAX_ROWS
    return table.iloc[is_cut.argsort(kind="stable")]


def _score_axis(text: str, scales: list[Scale]) -> Spec:
    """The whole range of the scores, if it has ends."""
    if not all(scale.is_bounded for scale in scales):
        return titled(text, rangemode="tozero")
    low, high = min(scale.bounds[0] for scale in scales), max(scale.bounds[1] for scale in scales)
    return titled(text, range=[low, high], tick0=0, dtick=(high - low) / (5 if low == 0 else 4))


def _labels(table: pd.DataFrame) -> list[RowLabel]:
    names = table.iloc[:, 0]
    return [(str(name), f" (n = {n:,})") for name, n in zip(names, table["support"], strict=True)]


def _filters(table: pd.DataFrame) -> list[dict[str, object]]:
    """What names each row: its first column or, as for a topic and slot, the parts that follow it."""
    names = list(table.columns[: list(table.columns).index("support")])
    names = [*(names[1:] or names), *(["entry"] if "entry" in table else [])]
    keys = [table.attrs.get("field", name) if name == "value" else name for name in names]
    return [dict(zip(keys, map(str, row), strict=True)) for row in table[names].itertuples(index=False)]
