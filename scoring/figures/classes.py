"""The figures of the tasks with classes."""

import pandas as pd
from plotly.graph_objects import Figure

from scoring.figures.theme import (
    LEGEND,
    PALETTE,
    RULE,
    Spec,
    marker,
    plain,
    themed,
    title,
    titled,
    with_legend,
)

MOST_BARS = 30
COLOURS = dict(zip(("right", "missed", "wrong_type", "added", "wrong_ends"), PALETTE, strict=False))


def calibration_curves(table: pd.DataFrame) -> Figure:
    traces: list[Spec] = [
        {"type": "scatter", "mode": "lines+markers", "name": plain(entry, LEGEND), "marker": marker(at)}
        | {
            "x": rows["confidence"].tolist(),
            "y": rows["accuracy"].tolist(),
            "text": rows["items"].tolist(),
        }
        | {"hovertemplate": "%{y:.3f} right at %{x:.3f}, of %{text}", "cliponaxis": False}
        for at, (entry, rows) in enumerate(table.groupby("entry", sort=False))
    ]
    traces.append(
        {"type": "scatter", "mode": "lines", "name": "well calibrated", "x": [0, 1], "y": [0, 1]}
        | {"line": {"color": RULE, "dash": "dash"}, "hoverinfo": "skip"}
    )
    axes = {
        axis: titled(title(table, column), range=[0, 1], dtick=0.2)
        for axis, column in (("xaxis", "confidence"), ("yaxis", "accuracy"))
    }
    return themed(traces, with_legend(380, [trace["name"] for trace in traces]) | axes)


def outcome_bars(table: pd.DataFrame) -> Figure:
    shown, outcomes = table.head(MOST_BARS), list(table.columns[1:])
    names = [plain(name, LEGEND) for name in shown["name"]]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": title(table, outcome),
            "marker": {"color": COLOURS[outcome]},
        }
        | {"x": shown[outcome].tolist(), "y": list(range(len(names))), "hovertemplate": "%{x:,}"}
        for outcome in outcomes
    ]
    layout = with_legend(90 + 24 * len(shown), [title(table, outcome) for outcome in outcomes])
    counted = "Count" if len(shown) == len(table) else f"Count, for the {MOST_BARS} most frequent"
    rows = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "autorange": "reversed",
        "showgrid": False,
    }
    layout |= {
        "barmode": "stack",
        "legend": {"traceorder": "normal"},
        "xaxis": titled(counted),
        "yaxis": rows,
    }
    return themed(traces, layout)
