"""Submitting entries, and following them."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Header, Query, Router, Schema, UploadedFile
from pydantic import Json

from leaderboard.api.auth import find_access, find_entry, find_viewer, team_of, team_only
from leaderboard.api.challenges import TRACK
from leaderboard.api.paging import Paging
from leaderboard.http import download, json, uploaded
from leaderboard.middleware import received
from leaderboard.models import Entry, Job
from leaderboard.services.access import lookups, quotas
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.entries import changes, detail, format_check, submission
from leaderboard.services.entries.detail import EntryDetail
from leaderboard.services.entries.team_input import Details

router = Router(tags=["Entries"])


class CheckForm(Schema):
    columns: Json[dict[str, str]] | None = Field(
        None, description="The column to read for each role, as a JSON object. It answers `questions`."
    )


class DetailsForm(CheckForm):
    again: bool = Field(True, description="If false, a file that your team has sent before makes no entry.")
    name: str = ""
    description: str = ""
    fields: Json[dict[str, str]] | None = Field(
        None, description="The organizers' required fields, as a JSON object."
    )


class Changes(Schema):
    name: str | None = None
    description: str | None = None
    fields: dict[str, str] | None = None
    chosen: bool | None = Field(None, description="Whether this is one of your final entries.")


@dataclass
class Entries:
    count: int
    entries: list[EntryDetail]


class QuotaOut(Schema):
    total_left: int | None
    daily_left: int | None
    resets: datetime
    closes: datetime | None
    refusal: str | None = Field(description="Why an entry would be refused now.")

    @staticmethod
    def resolve_refusal(quota: quotas.Quota) -> str | None:
        return str(quota.refusal) if quota.refusal else None


class CheckOut(Schema):
    id: str
    status: str = Field(description="waiting, running, done or failed")
    errors: list[str] = []
    warnings: list[str] = []
    notes: list[str] = []
    questions: list[dict[str, Any]] = Field(
        [], description="Each role whose column is unclear, with the candidates and their first values."
    )


@router.post(f"{TRACK}/entries", response={202: EntryDetail}, auth=team_only, summary="Submit an entry")
def submit(
    request: HttpRequest,
    challenge: str,
    track: str,
    file: File[UploadedFile],
    details: Form[DetailsForm],
    phase: str | None = None,
    key: str = Header(
        "", alias="Idempotency-Key", description="Repeat it to retry without spending a second entry."
    ),
) -> HttpResponse:
    """A file that will fail its check is accepted too. 403: closed. 413: too large. 429: over quota."""
    access = find_access(request, challenge, track, phase or request.POST.get("phase"))
    given = Details(details.name, details.description, details.fields or {})
    team, arrival = team_of(access.viewer), received(request)
    entry = submission.submit(
        team,
        access.board,
        uploaded(file),
        given,
        user=access.viewer.user,
        received=arrival,
        request_key=key,
        columns=details.columns,
        again=details.again,
    )
    return json(replace(detail.get_detail(access, entry), repeated=entry.received != arrival), 202)


@router.get(f"{TRACK}/entries", response=Entries, auth=team_only, summary="Your team's entries")
def own_entries(
    request: HttpRequest, challenge: str, track: str, paging: Query[Paging], phase: str | None = None
) -> HttpResponse:
    found = detail.list_own_entries(find_access(request, challenge, track, phase))
    return json(Entries(len(found), found[paging.rows]))


@router.get(f"{TRACK}/quota", response=QuotaOut, auth=team_only, summary="What your team has left")
def quota(request: HttpRequest, challenge: str, track: str, phase: str | None = None) -> quotas.Quota:
    access = find_access(request, challenge, track, phase)
    return quotas.get_quota(team_of(access.viewer), access.board)


@router.post(f"{TRACK}/checks", response={202: CheckOut}, auth=team_only, summary="Check a file, at no cost")
def start_check(
    request: HttpRequest,
    challenge: str,
    track: str,
    file: File[UploadedFile],
    choice: Form[CheckForm],
    phase: str | None = None,
) -> HttpResponse:
    access = find_access(request, challenge, track, phase)
    return _check(format_check.start(access, uploaded(file), choice.columns), 202)


@router.get("/checks/{check}", response=CheckOut, auth=team_only, summary="A check's findings")
def check(request: HttpRequest, check: str) -> HttpResponse:
    job = get_object_or_404(Job, public_id=check)
    if job.challenge is None or not format_check.belongs_to(job, find_viewer(request, job.challenge.slug)):
        raise Http404
    return _check(job)


def _check(job: Job, status: int = 200) -> HttpResponse:
    found = CheckOut(id=job.public_id, status=job.state, **(job.result or {})).model_dump()
    return json(found | {"questions": format_check.list_questions(job)}, status)


@router.get("/entries/{entry}", response=EntryDetail, summary="An entry's status, scores and messages")
def entry(request: HttpRequest, entry: str) -> HttpResponse:
    return json(detail.get_detail(*find_entry(request, entry)))


@router.get(
    "/entries/{entry}/breakdowns", response=dict[str, list[dict[str, Any]]], summary="Its scores in detail"
)
def breakdowns(request: HttpRequest, entry: str) -> HttpResponse:
    return json(detail.get_breakdowns(*find_entry(request, entry)))


@router.get("/entries/{entry}/file", summary="Its file")
def entry_file(request: HttpRequest, entry: str) -> HttpResponse:
    return download(detail.download_entry(*find_entry(request, entry)))


def _own(request: HttpRequest, public_id: str) -> tuple[BoardAccess, Entry]:
    return lookups.require_owner(*find_entry(request, public_id))


@router.patch(
    "/entries/{entry}", response=EntryDetail, auth=team_only, summary="Describe it, or choose it as final"
)
def change(request: HttpRequest, entry: str, body: Changes) -> HttpResponse:
    found = _own(request, entry)[1]
    before = Details(found.name, found.description, found.fields)
    with transaction.atomic():  # A refusal changes nothing.
        if given := body.model_dump(exclude_none=True, exclude={"chosen"}):
            changes.describe(found, replace(before, **given))
        if body.chosen is not None:
            changes.choose(found, body.chosen)
    return json(detail.get_detail(*_own(request, entry)))


@router.post("/entries/{entry}/withdraw", response=EntryDetail, auth=team_only, summary="Withdraw it")
def withdraw(request: HttpRequest, entry: str) -> HttpResponse:
    changes.withdraw(_own(request, entry)[1])
    return json(detail.get_detail(*_own(request, entry)))
