"""Figures and their tables, as `parts/figure.html` takes them."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.models import Board, Entry
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.analyses.answers import Shown
from leaderboard.services.analyses.orders import Given
from scoring.tasks import task_class

# Past this many rows, a breakdown of one thing within another is easier to read as a table.
PLOTTED_ROWS = 300
WORDS = {"f1": "F1", "bleu": "BLEU", "am": "AM", "fm": "FM", "amfm": "AM-FM", "support": "Sample size"}


@dataclass(frozen=True)
class Linked:
    shown: Shown
    link: str = ""
    """The address to which rows, bars and cells add their queries. Empty if the viewer may not go there."""
    link_title: str = "Dialogues"


def address(access: BoardAccess, view: str, *args: str, given: Given | None = None) -> str:
    """A page of this board, on the same part of the test set."""
    board = access.board
    query = {"phase": [board.phase.slug]}
    if access.viewer.organizer and board.test_set.private_share:
        query["part"] = [access.part]
    path = reverse(view, args=[board.challenge.slug, board.track.slug, *args])
    return f"{path}?{urlencode(query | (given or {}), doseq=True)}"


def breakdowns(access: BoardAccess, entry: Entry, tables: dict[str, list[dict[str, Any]]]) -> list[Linked]:
    if not tables:
        return []
    import pandas as pd

    from leaderboard.services.analyses import showing
    from scoring import exports, figures

    board, link = access.board, ""
    if access.sees_labels and (access.viewer.owns(entry.team_id) or access.sees_entry_files):
        link = address(access, "analysis", "dialogues", given={"entry": [entry.public_id]})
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
        links = showing.Links(
            [each for each in (about.key, about.attribute) if each] if about else [name], {}
        )
        columns = [exports.printed_column(table[column], title) for column, title in headings.items()]
        shown = Shown(
            name=name,
            title=about.title if about else f"By {headings[name].lower()}",
            caption=about.note if about else "",
            figure=showing.drawing(figure, links),
            columns=showing.headings(columns),
            rows=showing.rows(columns, list(map(links.query, rows))),
            count=len(rows),
        )
        found.append(Linked(shown, link))
    return found


def _plotted(board: Board, columns: list[str]) -> list[str]:
    """F1 and accuracy where the table has them, under the board's schedule; else the ranking metric."""
    schedule = board.metric[-3:] if board.metric.endswith(("_s1", "_s2")) else ""
    wanted = [column for column in (f"accuracy{schedule}", f"f1{schedule}") if column in columns]
    return wanted or [board.metric if board.metric in columns else columns[-1]]
