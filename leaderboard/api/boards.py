"""Boards and overall rankings."""

from dataclasses import dataclass
from typing import Annotated, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from leaderboard.api.auth import find_access, find_viewer
from leaderboard.api.challenges import TRACK
from leaderboard.api.paging import Paging
from leaderboard.http import json
from leaderboard.page_cache import for_visitors
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.entries import team_input
from leaderboard.services.errors import UserError
from leaderboard.services.results import board_table
from leaderboard.services.results.overall_table import OverallRow, OverallTable

router = Router(tags=["Challenges"])


class BoardQuery(Paging):
    phase: str | None = None
    entries: Literal["best", "all"] = "best"
    sort: str = ""
    group: Annotated[str, Field(description="The board of one group, such as a language.")] = ""
    field: Annotated[list[str], Field(description="NAME=VALUE, to keep the entries that state this.")] = []


@dataclass
class BoardOut:
    phase: str
    metric: str
    group: str | None
    groups: list[str]
    part: str
    filter: str
    lower_is_better: bool
    block: str
    blocks: int
    statistics_pending: bool
    too_few_blocks: bool
    count: int
    rows: list[board_table.BoardRow]


@router.get(f"{TRACK}/leaderboard", response=BoardOut, summary="A track's board")
def leaderboard(request: HttpRequest, challenge: str, track: str, query: Query[BoardQuery]) -> HttpResponse:
    access = find_access(request, challenge, track, query.phase)
    if access.viewer.team:
        return _board(access, query)
    return for_visitors(request, access, lambda: _board(access, query))


def _board(access: BoardAccess, query: BoardQuery) -> HttpResponse:
    board, asked = access.board, dict(each.partition("=")[::2] for each in query.field)
    if asked and not access.filters_by_field:
        raise UserError("An anonymous board cannot be filtered by what teams stated.")
    fields = team_input.clean_fields(board.challenge, asked)
    table = board_table.BoardTable(
        access, board_table.Query(query.entries == "all", fields, query.sort, query.group)
    )
    if query.sort and query.sort not in (orders := [*table.metrics, "team", "date"]):
        raise UserError(f"This board can be sorted by: {', '.join(orders)}.")
    size = table.size
    return json(
        BoardOut(
            phase=board.phase.slug,
            metric=table.metric.name,
            group=query.group or None,
            groups=table.groups,
            part=access.part_name,
            filter=table.filter_title,
            lower_is_better=table.metric.lower_is_better,
            block=size["block"],
            blocks=size["blocks"],
            statistics_pending=table.tests.pending,
            too_few_blocks=table.tests.too_few_blocks,
            count=len(table),
            rows=table[query.rows],
        )
    )


@dataclass
class OverallOut:
    phase: str
    by: str
    part: str
    weights: dict[str, float]
    lower_is_better: bool
    statistics_pending: bool
    too_few_blocks: bool
    rows: list[OverallRow]


@router.get("/challenges/{challenge}/overall/{slug}", response=OverallOut, summary="An overall ranking")
def overall(request: HttpRequest, challenge: str, slug: str, phase: str | None = None) -> HttpResponse:
    table = OverallTable.find(find_viewer(request, challenge), slug, phase, None, boards.pick_default)
    return json(
        OverallOut(
            phase=table.phase.slug,
            by=table.ranking.by,
            part=table.part_name,
            weights={b.track.slug: weight for b, weight in zip(table.boards, table.weights, strict=True)},
            lower_is_better=bool(table.scale and table.scale.lower_is_better),
            statistics_pending=table.tests.pending,
            too_few_blocks=table.tests.too_few_blocks,
            rows=table.rows,
        )
    )
