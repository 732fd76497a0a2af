"""Square heat maps. Rows have names and numbers; columns have the numbers alone, to fit a phone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure

from scoring.figures.theme import GRID, INK, PALETTE, Spec, plain, scale_of, themed

BLUES = [[0, "rgba(0,114,178,0.1)"], [1, "rgba(0,114,178,0.7)"]]
"""See-through, so that a small value is faint and a large one strong, on light and dark pages alike."""
RIGHT_AND_WRONG = [
    [0, "rgba(213,94,0,0.75)"],
    [0.5, "rgba(213,94,0,0.15)"],
    [0.5, "rgba(0,114,178,0.15)"],
    [1, "rgba(0,114,178,0.7)"],
]
LEVELS = {
    0.05: ("p > 0.05", PALETTE[1]),
    0.01: ("≤ 0.05", "#C4E3F6"),
    0.001: ("≤ 0.01", PALETTE[4]),
    -1: ("≤ 0.001", PALETTE[0]),
}
"""The name and colour of p-values above each bound."""
MAX_CLASSES = 30
MAX_WRITTEN = 30
"""Cells have room for a number in a map of up to this many rows."""


@dataclass(frozen=True)
class Cell:
    value: float
    hover: str
    link: Mapping[str, str]
    text: str = ""


def all_pairs(table: pd.DataFrame) -> Figure:
    """A cell's `customdata` names its pair, as a and b."""
    cells, scores = {}, scale_of(table, "difference")
    for a, b, difference, p_value in table[["a", "b", "difference", "p_value"]].itertuples(index=False):
        level = next(level for level, bound in enumerate(LEVELS) if p_value > bound)
        for first, second, sign in ((a, b, 1), (b, a, -1)):
            gap = scores.format(sign * difference, signed=True)
            hover = f"{plain(first)} − {plain(second)} = {gap}<br>p = {p_value:.2g}"
            cells[first, second] = Cell(
                level, hover, {"a": first, "b": second, **table.attrs.get("link", {})}
            )
    names, colours = zip(*LEVELS.values(), strict=True)
    scale = [[(at + edge) / len(LEVELS), colour] for at, colour in enumerate(colours) for edge in (0, 1)]
    colouring = {"colorscale": scale, "zmin": -0.5, "zmax": len(LEVELS) - 0.5}
    figure = _heat_map(_entries(table), cells, colouring | {"showscale": False}, "Entry")
    for name, colour in zip(names, colours, strict=True):  # Points that show only in the legend.
        square = {"color": colour, "symbol": "square", "size": 12}
        figure.add_scatter(x=[None], y=[None], mode="markers", name=plain(name), marker=square)
    return figure.update_layout(
        showlegend=True, margin_t=16, legend_itemclick=False, legend_itemdoubleclick=False
    )


def error_overlap(table: pd.DataFrame) -> Figure:
    cells = {}
    for a, b, both, either, overlap in table[["a", "b", "both", "either", "overlap"]].itertuples(index=False):
        hover = f"{plain(a)} and {plain(b)}<br>share {both:,} of {either:,} errors"
        text = f"{overlap:.2f}".removeprefix("0") if either else ""
        cells[a, b] = cells[b, a] = Cell(overlap, hover, {"a": a, "b": b}, text)
    return _heat_map(_entries(table), cells, {"colorscale": BLUES, "zmin": 0, "zmax": 1}, "Entry")


def confusion(table: pd.DataFrame) -> Figure:
    """Of many classes, only those in the most common confusions."""
    kind = table.columns[1]
    names = list(dict.fromkeys([*table[kind], *table["predicted"]]))
    axis = "Predicted"
    if len(names) > MAX_CLASSES:
        wrong = table[table[kind] != table["predicted"]].sort_values("items", ascending=False, kind="stable")
        confused = dict.fromkeys([*wrong[[kind, "predicted"]].to_numpy().ravel(), *names])
        axis = f"Predicted<br>({MAX_CLASSES} of {len(names):,})"
        names = sorted(list(confused)[:MAX_CLASSES])
    cells = {
        (gold, given): Cell(
            share if gold == given else -share,
            f"Gold: {plain(gold)}<br>Predicted: {plain(given)}<br>{items:,} items, {share:.1%}",
            {"entry": entry, kind: gold, "predicted": given},
            str(items),
        )
        for entry, gold, given, items, share in table.itertuples(index=False)
    }
    return _heat_map(
        names, cells, {"colorscale": RIGHT_AND_WRONG, "zmin": -1, "zmax": 1, "showscale": False}, axis
    )


def _entries(pairs: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*pairs["a"], *pairs["b"]]))


def _heat_map(
    names: Sequence[str],
    cells: Mapping[tuple[str, str], Cell],
    colouring: Spec,
    columns: str,
) -> Figure:
    size = len(names)
    numbers = list(range(1, size + 1))

    def grid(part: str) -> list[list[Any]]:
        return [[getattr(cells.get((row, column)), part, None) for column in names] for row in names]

    bar = {
        "orientation": "h",
        "thickness": 10,
        "outlinewidth": 0,
        "ypad": 4,
        "y": 1,
        "yanchor": "bottom",
        "dtick": 0.5,
        "tickangle": 0,
    }
    trace = {
        "type": "heatmap",
        "x": numbers,
        "y": numbers,
        "z": grid("value"),
        "customdata": grid("link"),
        "hovertext": grid("hover"),
        "hovertemplate": "%{hovertext}<extra></extra>",
        "hoverongaps": False,
        "xgap": 1,
        "ygap": 1,
        "colorbar": bar,
        **colouring,
    }
    if size <= MAX_WRITTEN and any(cell.text for cell in cells.values()):
        trace |= {"text": [[text or "" for text in row] for row in grid("text")], "texttemplate": "%{text}"}
        trace["textfont"] = {"color": INK}
    pitch = max(16 if size <= MAX_WRITTEN else 12, min(32, 480 // size))
    step = 1 if size <= 12 else 5 * math.ceil(size / 40)
    frame: Spec = {
        "showgrid": False,
        "ticks": "",
        "tickfont": {"size": 12 if pitch > 16 and max(map(len, names)) <= 16 else 10},
    }
    if len(cells) < size * (size - 1):  # Lines lead the eye across empty cells.
        frame["minor"] = {
            "tickvals": [number + 0.5 for number in numbers],
            "showgrid": True,
            "gridcolor": GRID,
        }
    rows = [f"{plain(name, 28)}  {number}" for number, name in enumerate(names, 1)]
    layout = {
        "height": size * pitch + 110,
        "margin": {"t": 52 if colouring.get("showscale", True) else 16},
        "xaxis": frame
        | {
            "title": {"text": columns, "standoff": 20},
            "tickvals": sorted({1, *numbers[step - 1 :: step]}),
            "tickangle": 0,
            "range": [0.5, size + 0.5],
        },
        "yaxis": frame
        | {"tickvals": numbers, "ticktext": rows, "range": [size + 0.5, 0.5], "ticklabelstandoff": 4},
    }
    return themed([trace], layout)
