"""Horizontal bars, which stay readable on a phone however many rows there are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plotly.graph_objects import Figure

from scoring.figures.theme import GRID, LEGEND, PALETTE, Spec, colour, plain, themed, with_legend

BESIDE = 22
"""The longest label that leaves room for its bars on a phone. Longer ones go above them."""
ABOVE = 52
LINE, GAP = 16, 8
"""Pixels for a label, and between rows."""
MAX_ROWS = 200
"""Nobody reads more. The table has them all."""
PATTERNS = ("", "/", "x", ".")
"""What tells series apart once the colours run out."""

RowLabel = tuple[str, str]
"""A name, and a remark that is never cut."""


@dataclass(frozen=True)
class Series:
    title: str
    values: Sequence[float]
    filters: Sequence[Mapping[str, Any]] = ()
    """Per bar, what the browser takes to show the items behind it."""


@dataclass(frozen=True)
class Rows:
    """Labelled rows on a y axis that counts pixels, each with `depth` pixels to draw in."""

    labels: Sequence[RowLabel]
    depth: int

    @property
    def beside(self) -> bool:
        return all(len(name + remark) <= BESIDE for name, remark in self.labels)

    @property
    def pitch(self) -> int:
        return self.depth + GAP + (0 if self.beside else LINE)

    @property
    def height(self) -> int:
        return max(len(self.labels), 1) * self.pitch

    def at(self, offset: float) -> list[float]:
        """The place in each row that lies `offset` below the top of its room."""
        pitch = self.pitch
        return [(row + 1) * pitch - GAP / 2 - self.depth + offset for row in range(len(self.labels))]

    def axis(self) -> Spec:
        return {
            "range": [self.height, 0],
            "tickvals": self.at(self.depth / 2 if self.beside else -LINE / 2),
            "ticktext": [plain(name, ABOVE - len(remark)) + remark for name, remark in self.labels],
            "ticklabelposition": "outside" if self.beside else "inside",
            "ticklabeloverflow": "allow",
            "ticklabelstandoff": 4 if self.beside else 0,
            "showgrid": False,
            # Rules between rows say which bar a label above belongs to.
            "minor": {
                "tickvals": self.at(self.depth + GAP / 2),
                "showgrid": not self.beside,
                "gridcolor": GRID,
            },
        }


def bars(
    labels: Sequence[RowLabel],
    panels: Sequence[tuple[Spec, Sequence[Series]]],
    *,
    stacked: bool = False,
    number: str = ".4f",
) -> Figure:
    """Panels side by side, each with its x axis and the same series. Give the largest rows first."""
    if len(labels) > MAX_ROWS:
        labels = [*labels[:MAX_ROWS], ("", f"and {len(labels) - MAX_ROWS:,} smaller")]
    titles = [series.title for series in panels[0][1]]
    lanes = 1 if stacked else max(len(titles), 1)
    thickness = 12 if lanes == 1 else 8 if lanes <= 3 else 6
    rows = Rows(labels, lanes * thickness)
    names = [plain(name + remark) for name, remark in labels]
    layout = with_legend(rows.height + 66, titles) | {
        "barmode": "stack" if stacked else "overlay",
        "legend": {"traceorder": "normal"},
        "yaxis": rows.axis(),
    }
    traces, width = [], 1.08 / len(panels)
    for panel, (axis, all_series) in enumerate(panels):
        suffix = str(panel + 1) if panel else ""
        domain = [panel * width, min(1, (panel + 1) * width - 0.08)]
        layout[f"xaxis{suffix}"] = {"zeroline": True, "domain": domain, "tickangle": 0, **axis}
        traces += [
            {
                "type": "bar",
                "orientation": "h",
                "xaxis": f"x{suffix}",
                "name": plain(series.title, LEGEND),
                "legendgroup": str(lane),
                "showlegend": not panel,
                "x": list(series.values[:MAX_ROWS]),
                "y": rows.at((0.5 if stacked else lane + 0.5) * thickness),
                "width": thickness,
                "marker": _fill(lane),
                "customdata": list(series.filters[:MAX_ROWS]),
                "hovertext": names,
                "hovertemplate": f"%{{hovertext}}<br>{plain(series.title)}: %{{x:{number}}}<extra></extra>",
            }
            for lane, series in enumerate(all_series)
        ]
    return themed(traces, layout)


def _fill(lane: int) -> Spec:
    pattern = PATTERNS[lane // len(PALETTE) % len(PATTERNS)]
    return {"color": colour(lane), "line": {"width": 0}} | (
        {"pattern": {"shape": pattern, "size": 4}} if pattern else {}
    )
