"""Horizontal bars, which stay readable on a phone however many rows there are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from scoring.figures.theme import RULE, Spec, colour, plain, themed

BESIDE = 22
"""The longest label that leaves room for its bars on a phone. Longer ones go above them."""
ABOVE = 52
LINE, GAP = 16, 8
"""Pixels for a label, and between rows."""
SCORE_AXIS = {"range": [0, 1.0], "tick0": 0, "dtick": 0.2, "tickformat": ".1f"}


@dataclass(frozen=True)
class Series:
    title: str
    values: Sequence[float]
    filters: Sequence[Mapping[str, str]]
    """Per bar, what the dialogue browser takes to show the items behind it."""


def breakdown(table: pd.DataFrame, columns: Mapping[str, str]) -> Figure:
    """One entry's breakdown, with sample sizes. `columns` gives the title of each score to plot."""
    filters = row_filters(table)
    series = [Series(title, scores(table, name), filters) for name, title in columns.items()]
    title = plain(series[0].title) if len(series) == 1 else "Score"
    return bars(sized_names(table), series, {**SCORE_AXIS, "title": {"text": title}})


def scores(table: pd.DataFrame, column: str) -> list[float]:
    return table[column].astype(float).tolist() if len(table) else []


def sized_names(table: pd.DataFrame) -> list[tuple[str, str]]:
    """The first column's names, each with its sample size."""
    if table.empty:
        return []
    return [(str(name), f" (n = {n:,})") for name, n in zip(table.iloc[:, 0], table["support"], strict=True)]


def row_filters(table: pd.DataFrame) -> list[dict[str, str]]:
    """What names each row: its first column or, as for a topic and slot, the parts that follow it."""
    if table.empty:
        return []
    names = table.iloc[:, : list(table.columns).index("support")]
    names = names.iloc[:, 1:] if names.shape[1] > 1 else names
    return [dict(zip(names.columns, map(str, row), strict=True)) for row in names.itertuples(index=False)]


def bars(
    labels: Sequence[tuple[str, str]],
    series: Sequence[Series],
    axis: Spec,
    *,
    stacked: bool = False,
    number: str = ".4f",
) -> Figure:
    """A row per label, which is a name and a remark that is never cut. The y axis counts pixels."""
    lanes = 1 if stacked else len(series)
    thickness = 12 if lanes == 1 else 8 if lanes <= 3 else 6
    beside = all(len(name + remark) <= BESIDE for name, remark in labels)
    head = 0 if beside else LINE
    pitch = head + lanes * thickness + GAP
    tops = [row * pitch + GAP / 2 for row in range(len(labels))]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": plain(one.title, 40),
            "x": list(one.values),
            "y": [top + head + (0.5 if stacked else lane + 0.5) * thickness for top in tops],
            "width": thickness,
            "marker": {"color": colour(lane), "line": {"width": 0}},
            "customdata": list(one.filters),
            "hovertext": [plain(name + remark) for name, remark in labels],
            "hovertemplate": f"%{{hovertext}}<br>{plain(one.title)}: %{{x:{number}}}<extra></extra>",
        }
        for lane, one in enumerate(series)
    ]
    length = max(len(labels), 1) * pitch
    names = {
        "range": [length, 0],
        "tickvals": [top + (lanes * thickness if beside else LINE) / 2 for top in tops],
        "ticktext": [plain(name, ABOVE - len(remark)) + remark for name, remark in labels],
        "ticklabelposition": "outside" if beside else "inside",
        "ticklabeloverflow": "allow",
        "ticklabelstandoff": 4 if beside else 0,
        "showgrid": False,
    }
    legend = legend_height([one.title for one in series]) if len(series) > 1 else 0
    layout: dict[str, Any] = {
        "height": length + legend + 76,
        "margin": {"t": legend + 24, "b": 52},
        "barmode": "stack" if stacked else "overlay",
        "showlegend": len(series) > 1,
        "legend": {"traceorder": "normal"},
        "xaxis": {"showline": True, "zeroline": True, "zerolinecolor": RULE, **axis},
        "yaxis": names,
    }
    return themed(traces, layout)


def legend_height(titles: Sequence[str]) -> int:
    """Room for the rows that a legend takes on a phone."""
    widest = 44 + 7 * min(40, max(map(len, titles), default=0))
    return 20 * -(-len(titles) // max(1, 344 // widest))
