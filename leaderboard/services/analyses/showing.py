"""From the library's tables and figures to what a page shows, with links to what is behind them."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from plotly.graph_objects import Figure

from leaderboard.services.analyses.answers import Cell, Row
from leaderboard.services.analyses.orders import ENTRY_PARAMETERS
from scoring.exports import PrintedColumn


@dataclass(frozen=True)
class Links:
    """Turns what names a row, a bar or a cell into the query of the page that shows more of it."""

    taken: Collection[str]
    """The parameters of that page."""
    ids: Mapping[str, str]
    """Entries' public ids, by name."""

    def query(self, named: Mapping[str, Any]) -> str:
        pairs = [
            (name, self.ids[value] if name in ENTRY_PARAMETERS else value)
            for name, values in named.items()
            if name in self.taken
            for value in (values if isinstance(values, list) else [values])
        ]
        return urlencode(pairs)

    def within(self, data: Any) -> Any:
        """A trace's `customdata`, which is a list or a grid."""
        if isinstance(data, list):
            return [self.within(each) for each in data]
        return self.query(data) if data else ""


def drawing(figure: Figure | None, links: Links) -> dict[str, Any] | None:
    if figure is None:
        return None
    drawn = json.loads(figure.to_json())
    for trace in drawn["data"]:
        if "customdata" in trace:
            trace["customdata"] = links.within(trace["customdata"])
    return drawn


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")  # type: ignore[return-value]


def headings(columns: Sequence[PrintedColumn]) -> list[Cell]:
    return [Cell(column.title, column.numeric) for column in columns]


def rows(columns: Sequence[PrintedColumn], links: Sequence[str]) -> list[Row]:
    """As many as there are links."""
    return [Row([_cell(column, at) for column in columns], link) for at, link in enumerate(links)]


def _cell(column: PrintedColumn, at: int) -> Cell:
    cell = column.cells[at]
    return Cell(cell.text, column.numeric, cell.bold, cell.mark)
