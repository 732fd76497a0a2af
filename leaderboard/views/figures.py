"""Figures and their tables, as `parts/figure.html` takes them."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.models import Board, Entry
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.analyses.output import Links, RenderedTable, render
from leaderboard.services.analyses.spec import QueryParams
from leaderboard.services.results.metrics import get_metrics
from scoring.exports import printed_column
from scoring.tasks import task_class


@dataclass(frozen=True)
class Linked:
    shown: RenderedTable
    link: str = ""
    """The address to which rows, bars and cells add their queries. Empty if the viewer may not go there."""
    link_title: str = ""


def address(access: BoardAccess, view: str, *args: str, given: QueryParams | None = None) -> str:
    """A page of this board, on the same part of the test set."""
    board = access.board
    query = {"phase": [board.phase.slug]}
    if access.viewer.organizer and board.test_set.private_share:
        query["part"] = [access.part]
    path = reverse(view, args=[board.challenge.slug, board.track.slug, *args])
    return f"{path}?{urlencode(query | (given or {}), doseq=True)}"


def link_to_items(access: BoardAccess, table: RenderedTable, given: QueryParams | None = None) -> Linked:
    from scoring.analyses.catalogue import BROWSER

    title = task_class(access.board.current.task).words.examples.capitalize()
    return Linked(table, address(access, "analysis", BROWSER, given=given), title)


def breakdowns(access: BoardAccess, entry: Entry, tables: dict[str, list[dict[str, Any]]]) -> list[Linked]:
    if not tables:
        return []
    from scoring import figures
    from scoring.analyses.captions import describe_part
    from scoring.analyses.tables import table_of, title_of

    board = access.board
    may_browse = access.sees_labels and (access.viewer.owns(entry.team_id) or access.sees_entry_files)
    declared = {each.name: each for each in task_class(board.current.task).breakdowns}
    metrics, part = (
        get_metrics(board.current),
        describe_part(access.part if board.test_set.private_share else "whole"),
    )
    titles = {"support": "Sample size"} | dict(board.current.metrics)
    found = []
    for name, rows in tables.items():
        if not rows:
            continue
        about = declared.get(name)
        headings = {column: titles.get(column, title_of(column)) for column in rows[0]}
        table = table_of(rows, headings, metrics=metrics)
        figure = None
        # One thing within another is easier to read as a table.
        if not (about and about.key and about.attribute):
            figure = figures.breakdown(
                table, {column: headings[column] for column in _plotted(board, list(headings))}
            )
        names = [each for each in (about.key, about.attribute) if each] if about else [name]
        columns = [
            printed_column([row[c] for row in rows], title, scale=figures.scale_of(table, c))
            for c, title in headings.items()
        ]
        title = about.title if about else f"By {headings[name].lower()}"
        caption = f"{about.note if about else ''} From {part}.".strip()
        shown = render(name, title, caption, part, figure, columns, rows, Links({each: {} for each in names}))
        found.append(
            link_to_items(access, shown, {"entry": [entry.public_id]}) if may_browse else Linked(shown)
        )
    return found


def _plotted(board: Board, columns: list[str]) -> list[str]:
    """F1 and accuracy where the table has them, in the ranking metric's variant; else that metric."""
    variant = next(filter(board.metric.endswith, task_class(board.current.task).metric_suffixes), "")
    wanted = [column for column in (f"accuracy{variant}", f"f1{variant}") if column in columns]
    return wanted or [board.metric if board.metric in columns else columns[-1]]
