"""Scores and counts along an axis."""

import math
from collections.abc import Sequence

import pandas as pd
from plotly.graph_objects import Figure

from scoring.figures.theme import (
    LEGEND,
    PALETTE,
    RULE,
    Spec,
    marker,
    number_format,
    plain,
    themed,
    title,
    titled,
    with_legend,
)

HEIGHT = 320
LAST_OFFSET = 15
"""Later offsets are few each, and share one point."""


def score_against_k(table: pd.DataFrame) -> Figure:
    traces = lines(table, "rule", "k", "score", number_format(table, "score"))
    best, last = table["best_single"].iloc[0], int(table["k"].max())
    traces.append(guide("best single entry", [1, last], [best, best]))
    step = next((step for step in (1, 2, 5) if last <= 12 * step), 10 * math.ceil(last / 120))
    return line_figure(traces, titled(title(table, "k"), dtick=step), titled(title(table, "score")))


def turn_offsets(table: pd.DataFrame) -> Figure:
    late = table["offset"].max() > LAST_OFFSET
    pooled = table.assign(offset=table["offset"].clip(upper=LAST_OFFSET))
    pooled = pooled.groupby(["entry", "offset"], sort=False)["pairs"].sum().reset_index()
    ticks = list(range(0, LAST_OFFSET + 1, 3 if pooled["offset"].max() > 9 else 1))
    names = [f"{tick}+" if late and tick == LAST_OFFSET else str(tick) for tick in ticks]
    x = titled(title(table, "offset"), tickvals=ticks, ticktext=names)
    return line_figure(
        lines(pooled, "entry", "offset", "pairs", ","), x, titled(title(table, "pairs"), rangemode="tozero")
    )


def by_position(table: pd.DataFrame) -> Figure:
    named = table.assign(
        value=[f"{v} (n = {n:,})" for v, n in zip(table["value"], table["support"], strict=True)]
    )
    x = titled(title(table, "value"), type="category", tickangle=-45)
    return line_figure(
        lines(named, "entry", "value", "score", number_format(table, "score")),
        x,
        titled(title(table, "score")),
        HEIGHT + 60,
    )


def calibration(table: pd.DataFrame) -> Figure:
    traces = lines(table, "entry", "confidence", "accuracy", ".3f")
    for trace, (_, rows) in zip(traces, table.groupby("entry", sort=False), strict=True):
        trace |= {"text": rows["items"].tolist(), "cliponaxis": False}
        trace["hovertemplate"] = "%{y:.3f} right at %{x:.3f}, of %{text}"
    x, y = (titled(title(table, name), range=[0, 1], dtick=0.2) for name in ("confidence", "accuracy"))
    return line_figure([*traces, guide("well calibrated", [0, 1], [0, 1])], x, y, HEIGHT + 60)


def null_distribution(table: pd.DataFrame) -> Figure:
    """The observed difference is a line. The test is two-sided, so its mirror image is one too."""
    observed, top = float(table["observed"].iloc[0]), 1.05 * int(table["shuffles"].max())
    near = f"%{{x:+{number_format(table, 'observed')}}}<extra></extra>"
    bars = {
        "type": "bar",
        "name": "By chance",
        "x": ((table["low"] + table["high"]) / 2).tolist(),
        "width": ((table["high"] - table["low"]) * 0.9).tolist(),
        "y": table["shuffles"].tolist(),
        "marker": {"color": PALETTE[0], "line": {"width": 0}},
        "hovertemplate": f"%{{y:,}} near {near}",
    }
    marks = [
        {"type": "scatter", "mode": "lines", "name": name, "x": [at, at], "y": [0, top]}
        | {"line": {"color": PALETTE[5], "dash": dash}, "hovertemplate": near}
        for name, at, dash in (("Observed", observed, "solid"), ("Mirrored", -observed, "dot"))
    ]
    reach = 1.08 * max(abs(observed), -table["low"].min(), table["high"].max())
    x = titled(title(table, "observed"), range=[-reach, reach], exponentformat="none")
    return line_figure([bars, *marks], x, titled(title(table, "shuffles"), range=[0, top]))


def lines(table: pd.DataFrame, by: str, x: str, y: str, number: str) -> list[Spec]:
    return [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": plain(name, LEGEND),
            "x": part[x].tolist(),
            "y": part[y].tolist(),
            "marker": marker(index) | {"size": 6},
            "line": {"width": 1.5},
            "hovertemplate": f"{plain(name)}<br>%{{x}}: %{{y:{number}}}<extra></extra>",
        }
        for index, (name, part) in enumerate(table.groupby(by, sort=False))
    ]


def guide(name: str, x: Sequence[float], y: Sequence[float]) -> Spec:
    """A dashed line to compare with."""
    look = {"line": {"color": RULE, "dash": "dash"}, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, **look}


def line_figure(traces: list[Spec], x: Spec, y: Spec, height: int = HEIGHT) -> Figure:
    return themed(traces, with_legend(height, [trace["name"] for trace in traces]) | {"xaxis": x, "yaxis": y})
