"""Challenges, boards and downloads."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema

from leaderboard.api.auth import find_access, find_viewer
from leaderboard.api.paging import Paging
from leaderboard.http import download, json
from leaderboard.models import Challenge, Track
from leaderboard.page_cache import for_visitors
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, visible_challenges
from leaderboard.services.entries import submission
from leaderboard.services.errors import UserError
from leaderboard.services.gold import downloads
from leaderboard.services.results import board_table
from leaderboard.services.results.overall_table import OverallRow, OverallTable

router = Router(tags=["Challenges"])
TRACK = "/challenges/{challenge}/tracks/{track}"


class TrackOut(Schema):
    slug: str
    title: str
    task: str
    role: str
    options: dict[str, str | int | float | bool]
    rank_by: str
    live: bool
    retired: bool

    @staticmethod
    def resolve_role(track: Track) -> str:
        return track.options.get("role", "")


class PhaseOut(Schema):
    slug: str
    title: str
    kind: str
    state: str
    opens: datetime
    closes: datetime | None
    max_entries: int | None
    max_daily: int | None
    final_entries: int | None
    scores: str


class AnnouncementOut(Schema):
    title: str
    text: str
    created: datetime


class PageOut(Schema):
    slug: str
    title: str
    text: str


class ChallengeOut(Schema):
    slug: str
    title: str
    summary: str
    anonymous: bool
    registration: str
    tracks: list[TrackOut]
    phases: list[PhaseOut]


class OverallName(Schema):
    slug: str
    title: str


class ChallengeDetail(ChallengeOut):
    overall: list[OverallName] = Field(alias="overall_rankings")
    description: str
    rules: str
    entry_fields: dict[str, list[str]]
    pages: list[PageOut]
    announcements: list[AnnouncementOut]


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


@router.get("/challenges", response=list[ChallengeOut], summary="The public challenges")
def challenges(request: HttpRequest, paging: Query[Paging]) -> QuerySet[Challenge]:
    return visible_challenges(None).prefetch_related("tracks", "phases")[paging.rows]


@router.get("/challenges/{challenge}", response=ChallengeDetail, summary="One challenge")
def challenge(request: HttpRequest, challenge: str) -> Challenge:
    return find_viewer(request, challenge).challenge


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
    fields = submission.clean_fields(board.challenge, asked)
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
    table = OverallTable.find(find_viewer(request, challenge), slug, phase, None, boards.default)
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


class OfferOut(Schema):
    key: str
    title: str
    name: str
    size: int = Field(alias="file.size")


@router.get(f"{TRACK}/files", response=list[OfferOut], summary="The data that you may download")
def files(
    request: HttpRequest, challenge: str, track: str, phase: str | None = None
) -> list[downloads.DownloadFile]:
    return downloads.list_files(find_access(request, challenge, track, phase))


@router.get(f"{TRACK}/files/{{key}}", summary="One of those files")
def file(
    request: HttpRequest, challenge: str, track: str, key: str, phase: str | None = None
) -> HttpResponse:
    return download(downloads.download_file(find_access(request, challenge, track, phase), key))
