"""Challenges and their downloads."""

from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema

from leaderboard.api.auth import find_access, find_viewer
from leaderboard.api.paging import Paging
from leaderboard.http import download
from leaderboard.models import Challenge, Track
from leaderboard.services.access.visibility import visible_challenges
from leaderboard.services.gold import downloads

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


@router.get("/challenges", response=list[ChallengeOut], summary="The public challenges")
def challenges(request: HttpRequest, paging: Query[Paging]) -> QuerySet[Challenge]:
    return visible_challenges(None).prefetch_related("tracks", "phases")[paging.rows]


@router.get("/challenges/{challenge}", response=ChallengeDetail, summary="One challenge")
def challenge(request: HttpRequest, challenge: str) -> Challenge:
    return find_viewer(request, challenge).challenge


class FileOut(Schema):
    key: str
    title: str
    name: str
    size: int = Field(alias="file.size")


@router.get(f"{TRACK}/files", response=list[FileOut], summary="The data that you may download")
def files(
    request: HttpRequest, challenge: str, track: str, phase: str | None = None
) -> list[downloads.DownloadFile]:
    return downloads.list_files(find_access(request, challenge, track, phase))


@router.get(f"{TRACK}/files/{{key}}", summary="One of those files")
def file(
    request: HttpRequest, challenge: str, track: str, key: str, phase: str | None = None
) -> HttpResponse:
    return download(downloads.download_file(find_access(request, challenge, track, phase), key))
