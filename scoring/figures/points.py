"""A point per entry."""

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from scoring.figures.bars import Rows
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

MAX_TEAMS = 12
"""More teams than this are not told apart by their markers."""


def intervals(table: pd.DataFrame) -> Figure:
    """Scores with their intervals. Those with no significant difference from the leader stand out."""
    rows = Rows([(entry, "") for entry in table["entry"]], 10)
    table = table.assign(y=rows.at(5))
    kinds = {"Score": table}
    if "like_leader" in table:
        like = table["like_leader"]
        kinds = {
            "The leader, or no significant difference": table[like],
            "Significantly behind": table[~like],
        }
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": part["score"].tolist(),
            "y": part["y"].tolist(),
            "marker": marker(index),
            "error_x": {
                "array": (part["high"] - part["score"]).tolist(),
                "arrayminus": (part["score"] - part["low"]).tolist(),
                "thickness": 1.5,
                "width": 3,
            },
            "customdata": [{"entry": entry} for entry in part["entry"]],
            "hovertext": list(map(plain, part["entry"])),
            "hovertemplate": f"%{{hovertext}}: %{{x:{number_format(table, 'score')}}}<extra></extra>",
        }
        for index, (name, part) in enumerate(kinds.items())
    ]
    low, high = table["low"].min(), table["high"].max()
    margin = 0.04 * (high - low) or 0.01
    x = titled(title(table, "score"), range=[low - margin, high + margin])
    layout = {"xaxis": x, "yaxis": rows.axis() | {"showgrid": rows.beside}}
    return themed(traces, with_legend(rows.height + 66, list(kinds)) | layout)


def precision_recall(table: pd.DataFrame) -> Figure:
    table = table.dropna()  # An entry that leaves out a group has no score.
    values = table[["precision", "recall"]]
    low, high = np.floor(values.min().min() * 10) / 10, np.ceil(values.max().max() * 10) / 10
    low, high = (low, high) if high > low else (0, 1)
    teams = (
        dict(list(table.groupby("team", sort=False))) if table["team"].nunique() <= MAX_TEAMS else {"": table}
    )
    spots = table.groupby([table["recall"].round(4), table["precision"].round(4)])["entry"]
    names = spots.transform(lambda entries: "<br>".join(map(plain, entries)))
    traces = _equal_f1(low, high) + [
        {
            "type": "scatter",
            "mode": "markers",
            "name": plain(team, LEGEND),
            "x": part["recall"].tolist(),
            "y": part["precision"].tolist(),
            "marker": marker(index) | {"size": 9},
            "customdata": [{"entry": entry} for entry in part["entry"]],
            "hovertext": names[part.index].tolist(),
            "hovertemplate": "%{hovertext}<br>Precision %{y:.4f}, recall %{x:.4f}<extra></extra>",
        }
        for index, (team, part) in enumerate(teams.items())
    ]
    counts = [
        {
            "x": x,
            "y": y,
            "text": f"×{len(entries)}",
            "showarrow": False,
            "xanchor": "left",
            "xshift": 5,
            "yshift": 8,
        }
        for (x, y), entries in spots
        if len(entries) > 1
    ]
    margin = (high - low) * 0.04
    axis = {"range": [low - margin, high + margin], "constrain": "domain"}
    layout = {
        "xaxis": titled(title(table, "recall"), **axis),
        "yaxis": titled(title(table, "precision"), **axis, scaleanchor="x"),
        "annotations": counts,
    }
    return themed(traces, with_legend(380, list(map(str, teams))) | layout)


def _equal_f1(low: float, high: float) -> list[Spec]:
    curves = []
    for f1 in np.arange(round(low * 10) + 1, round(high * 10)) / 10:
        recall = np.geomspace(f1 / (2 - f1), 1, 40)
        curves.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": recall.tolist(),
                "y": (f1 * recall / (2 * recall - f1)).tolist(),
            }
            | {"line": {"color": RULE, "width": 0.6, "dash": "dot", "shape": "spline"}}
            | {"showlegend": False, "hoverinfo": "skip"}
        )
    return curves


def over_time(table: pd.DataFrame) -> Figure:
    number = number_format(table, "score")
    times = [time.strftime("%Y-%m-%d %H:%M:%S") for time in table["received"]]
    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": "Best so far",
            "x": times,
            "y": table["best"].tolist(),
            "line": {"shape": "hv", "color": PALETTE[1]},
            "hoverinfo": "skip",
        },
        {
            "type": "scatter",
            "mode": "markers",
            "name": "Entry",
            "x": times,
            "y": table["score"].tolist(),
            "marker": marker(0),
            "customdata": [{"entry": entry} for entry in table["entry"]],
            "hovertext": list(map(plain, table["entry"])),
            "hovertemplate": f"%{{hovertext}}: %{{y:{number}}}<br>%{{x}}<extra></extra>",
        },
    ]
    layout = {"xaxis": titled(title(table, "received"), type="date"), "yaxis": titled(title(table, "score"))}
    return themed(traces, with_legend(320, [trace["name"] for trace in traces]) | layout)
