"""Figures and their tables, as `figure.html` takes them."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from leaderboard.models import Board
from scoring.tasks import task_class

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure

# Past this many rows, a breakdown of one thing within another is easier to read as a table.
PLOTTED_ROWS = 300
WORDS = {"f1": "F1", "bleu": "BLEU", "am": "AM", "fm": "FM", "amfm": "AM-FM", "support": "Sample size"}


@dataclass(frozen=True)
class Shown:
    name: str
    title: str
    caption: str
    figure: dict[str, Any] | None
    columns: list[str]
    rows: list[list[Any]]


def shown(name: str, title: str, caption: str, table: "DataFrame", figure: "Figure | None") -> Shown:
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return Shown(
        name, title, caption, json.loads(figure.to_json()) if figure else None, list(table.columns), rows
    )


def breakdowns(board: Board, tables: dict[str, list[dict[str, Any]]]) -> list[Shown]:
    if not tables:
        return []
    import pandas as pd

    from scoring import figures

    declared = {each.name: each for each in task_class(board.current.task).breakdowns}
    titles = WORDS | dict(board.current.metrics)
    found = []
    for name, rows in tables.items():
        table, about = pd.DataFrame(rows), declared.get(name)
        headings = {
            column: titles.get(column, column.replace("_", " ").capitalize()) for column in table.columns
        }
        figure = None
        if len(rows) <= PLOTTED_ROWS and not (about and about.key and about.attribute):
            figure = figures.breakdown(
                table, {column: headings[column] for column in _plotted(board, list(headings))}
            )
        title = about.title if about else f"By {headings[name].lower()}"
        found.append(shown(name, title, about.note if about else "", table.rename(columns=headings), figure))
    return found


def _plotted(board: Board, columns: list[str]) -> list[str]:
    """F1 and accuracy where the table has them, under the board's schedule; else the ranking metric."""
    schedule = board.metric[-3:] if board.metric.endswith(("_s1", "_s2")) else ""
    wanted = [column for column in (f"accuracy{schedule}", f"f1{schedule}") if column in columns]
    return wanted or [board.metric if board.metric in columns else columns[-1]]
