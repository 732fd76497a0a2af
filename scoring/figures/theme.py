"""The look that every figure shares. It suits light and dark pages, which set `layout.font.color`."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from scoring.scales import Scale

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777", "#AAAAAA", "#555555")
"""Okabe and Ito's colours, which colour-blind readers can tell apart, then greys."""
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")
LEGEND = 40
"""The longest name in a legend."""
INK = "#222222"
GRID = "rgba(128,128,128,0.25)"
RULE = "rgba(128,128,128,0.7)"
CLEAR = "rgba(0,0,0,0)"

Spec = dict[str, Any]
"""A trace, or a part of a layout, as plotly.js takes it."""

# Fixed ranges let a finger scroll the page across a figure.
_AXIS = {
    "gridcolor": GRID,
    "linecolor": RULE,
    "zerolinecolor": RULE,
    "zeroline": False,
    "automargin": True,
    "fixedrange": True,
    "title": {"standoff": 8, "font": {"size": 13}},
}
_TEMPLATE = {
    "layout": {
        "colorway": PALETTE,
        "font": {"family": "system-ui, Helvetica, Arial, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 8, "r": 16, "t": 16, "b": 50},
        "legend": {
            "orientation": "h",
            "x": 0,
            "xref": "container",
            "y": 1,
            "yref": "container",
            "yanchor": "top",
        },
        "modebar": {"bgcolor": CLEAR, "color": RULE, "activecolor": PALETTE[0]},
        "minreducedheight": 10,
        "hovermode": "closest",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def themed(traces: Sequence[Spec], layout: Mapping[str, Any]) -> Figure:
    return Figure({"data": list(traces), "layout": {"template": _TEMPLATE, **layout}})


def with_legend(height: int, titles: Sequence[str]) -> Spec:
    """A layout with room for the rows that a legend takes on a phone. One title needs no legend."""
    if len(titles) < 2:
        return {"height": height, "showlegend": False}
    widest = 48 + 7 * min(LEGEND, max(map(len, titles)))
    return {"height": height + 10 + 19 * -(-len(titles) // max(1, 344 // widest)), "showlegend": True}


def title(table: pd.DataFrame, column: str) -> str:
    """A column's title, as the analysis gave it."""
    return table.attrs.get("titles", {}).get(column, column)


def scale_of(table: pd.DataFrame, column: str) -> Scale:
    return Scale.from_json(table.attrs.get("scales", {}).get(column, {}))


def number_format(table: pd.DataFrame, column: str) -> str:
    return f".{scale_of(table, column).decimals}f"


def titled(text: str, **axis: Any) -> Spec:
    return {"title": {"text": plain(text)}, "showline": True, **axis}


def marker(index: int) -> Spec:
    """Shapes differ as well as colours, for print in grey."""
    return {"color": colour(index), "symbol": SYMBOLS[index % len(SYMBOLS)], "size": 7}


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def plain(text: object, limit: int = 200) -> str:
    """Text that Plotly shows as typed, though it reads tags, entities, `%{...}` and `$...$`."""
    line = " ".join(str(text).split())
    if len(line) > limit:  # Names that are alike tend to differ at the end.
        line = f"{line[: limit - limit // 3 - 1]}…{line[-(limit // 3) :]}"
    return html.escape(line, quote=False).replace("%", "&#37;").replace("$", "&#36;")
