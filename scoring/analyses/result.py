"""What running an analysis gives: a table, and from it a figure, CSV and LaTeX."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd
from plotly.graph_objects import Figure

from scoring import exports
from scoring.analyses.tables import csv_text, list_rows
from scoring.figures.theme import scale_of

if TYPE_CHECKING:
    from scoring.analyses.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Result:
    analysis: "Analysis[Any]"
    title: str
    explanation: str
    table: pd.DataFrame
    part: str
    """Which items it is about, such as "the public part of the test set"."""
    selection: str
    """Sentences that say which entries or rows were left out, if any."""

    @property
    def caption(self) -> str:
        sentences = [self.explanation, self.table.attrs["note"], self.selection, f"From {self.part}."]
        return " ".join(filter(None, sentences))

    def figure(self) -> Figure | None:
        return self.analysis.figure(self.table) if self.analysis.figure and len(self.table) else None

    def csv(self) -> str:
        """A CSV file has no caption, so its last two columns say what the numbers cover."""
        return csv_text(self.table.assign(measured_on=self.part, filtered_by=self.selection))

    def columns(self) -> list[exports.PrintedColumn]:
        """The table as pages and LaTeX show it."""
        table, attrs = self.table, self.table.attrs
        rows = list_rows(table)
        values = {name: [row[at] for row in rows] for at, name in enumerate(table.columns)}
        return [
            exports.printed_column(
                values[name],
                attrs["titles"][name],
                bold_best=name in attrs["best"],
                marks=values[attrs["marks"][name]] if name in attrs["marks"] else None,
                scale=scale_of(table, name),
                groups=attrs["grouped"] and name == attrs["printed"][0],
            )
            for name in attrs["printed"]
            if name in table
        ]

    def latex(self, label: str = "") -> str:
        return exports.latex_table(self.columns(), f"{self.title}. {self.caption}", label)

    def link(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """What names a row, as its bar or cell in the figure is named."""
        attrs = self.table.attrs
        names = {
            attrs.get("field", name) if name == "value" else name: value
            for name, value in row.items()
            if isinstance(value, str) and name not in self.analysis.text_columns
        }
        return names | attrs.get("link", {})
