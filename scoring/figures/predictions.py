"""Predicted numbers, clusters and rankings, set against the gold."""

import pandas as pd
from plotly.graph_objects import Figure

from scoring.figures.curves import guide, line_figure, lines
from scoring.figures.matrices import BLUES
from scoring.figures.theme import INK, PALETTE, plain, themed, title, titled


def scatter(table: pd.DataFrame) -> Figure:
    ends = [table["gold"].min(), table["gold"].max()]
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": table["gold"].tolist(),
        "y": table["predicted"].tolist(),
        "text": list(map(plain, table["item"])),
        "marker": {"color": PALETTE[0], "size": 5, "opacity": 0.35 if len(table) > 300 else 0.8},
        "hovertemplate": "%{text}<br>Gold: %{x}<br>Predicted: %{y}<extra></extra>",
    }
    axes = {"xaxis": titled(title(table, "gold")), "yaxis": titled(title(table, "predicted"))}
    return themed([points, guide("right", ends, ends)], {"height": 420, "showlegend": False, **axes})


def clusters(table: pd.DataFrame) -> Figure:
    rows, columns = (table.attrs["order"][side] for side in ("gold", "predicted"))
    cells = {(gold, given): (size, share) for gold, given, size, share in table.itertuples(index=False)}
    grid = [[cells.get((row, column), ("", None)) for column in columns] for row in rows]
    trace = {
        "type": "heatmap",
        "z": [[share for _, share in row] for row in grid],
        "text": [[str(size) for size, _ in row] for row in grid],
        "hovertext": [
            [f"Gold: {plain(row)}<br>Entry: {plain(column)}" for column in columns] for row in rows
        ],
        "texttemplate": "%{text}",
        "textfont": {"color": INK},
        "hovertemplate": "%{hovertext}<br>%{text} items, %{z:.1%}<extra></extra>",
        "hoverongaps": False,
        "colorscale": BLUES,
        "showscale": False,
        "zmin": 0,
        "zmax": 1,
        "xgap": 1,
        "ygap": 1,
    }

    def axis(side: str, names: list[str], longest: int) -> dict:
        ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(name, longest) for name in names]}
        return titled(title(table, side), showgrid=False, tickfont={"size": 10}, **ticks)

    y = axis("gold", rows, 24) | {"autorange": "reversed"}
    return themed(
        [trace], {"height": 120 + 18 * len(rows), "xaxis": axis("predicted", columns, 12), "yaxis": y}
    )


def recall_by_depth(table: pd.DataFrame) -> Figure:
    x = titled(title(table, "depth"), type="log", tickvals=table["depth"].unique().tolist())
    return line_figure(lines(table, "entry", "depth", "recall", ".4f"), x, titled(title(table, "recall")))
