"""Live runs: starting and following them, and the turns of those in which the team calls the site."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router, Schema
from pydantic import AwareDatetime

from leaderboard.api.auth import find_access, team_of, team_only
from leaderboard.api.challenges import TRACK
from leaderboard.api.paging import Paging
from leaderboard.http import download, json
from leaderboard.models import Run
from leaderboard.services.access import lookups
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.entries.team_input import Details
from leaderboard.services.live import pull, run_status, runs
from leaderboard.services.live.run_status import RunStatus

router = Router(tags=["Live runs"], auth=team_only)


class Start(Schema):
    url: str = Field(
        default="", description="Your server: http, https, ws or wss. Without it, you fetch the turns."
    )
    starts: AwareDatetime | None = Field(
        default=None, description="When the site is to call. At once, by default."
    )
    test: bool = Field(default=False, description="Use invented turns, and no quota.")
    name: str = ""
    description: str = ""
    fields: dict[str, str] = {}


class Resume(Schema):
    url: str | None = Field(default=None, description='Another address, or "" to fetch the turns yourself.')


class Answer(Schema):
    turn: str
    answer: Any = Field(
        default=None, description="A JSON object. It is ignored where the turn is not scored."
    )


AT_ONCE, AS_BEFORE = Start(), Resume()


def _find(request: HttpRequest, public_id: str) -> tuple[Viewer, Run]:
    token = request.auth  # type: ignore[attr-defined]
    viewer = Viewer(token.team.challenge, token.team, user=token.user)
    return viewer, lookups.get_run(viewer, public_id)


@router.post(f"{TRACK}/runs", response={202: RunStatus}, summary="Start a run, or a test")
def start(
    request: HttpRequest, challenge: str, track: str, asked: Start = AT_ONCE, phase: str | None = None
) -> HttpResponse:
    """Repeating it gives the run that is open. 403: closed. 409: another run is open. 429: over quota."""
    access = find_access(request, challenge, track, phase)
    if asked.test:
        made = runs.start_test(access.viewer, access.board, asked.url)
    else:
        details = Details(asked.name, asked.description, asked.fields)
        made = runs.start(access.viewer, access.board, asked.url, asked.starts, details)
    return json(run_status.get_status(access.viewer, made), 202)


@router.get(f"{TRACK}/runs", response=list[RunStatus], summary="Your team's runs, the latest first")
def own_runs(
    request: HttpRequest, challenge: str, track: str, paging: Query[Paging], phase: str | None = None
) -> HttpResponse:
    access = find_access(request, challenge, track, phase)
    return json([run_status.summarize(each) for each in run_status.list_runs(access)[paging.rows]])


@router.get("/runs/{run}", response=RunStatus, summary="A run's progress, latency and log")
def report(request: HttpRequest, run: str) -> HttpResponse:
    return json(run_status.get_status(*_find(request, run)))


@router.get("/runs/{run}/latency", summary="The seconds that each turn took, as JSON Lines")
def latency(request: HttpRequest, run: str) -> HttpResponse:
    return download(run_status.download_latencies(_find(request, run)[1]))


@router.post("/runs/{run}/turn", response=pull.Step, summary="Fetch the turn that awaits its answer")
def turn(request: HttpRequest, run: str) -> HttpResponse:
    """From the first turn on, the run counts against your quota."""
    return json(pull.fetch(_find(request, run)[1]))


@router.post("/runs/{run}/answers", response=pull.Step, summary="Answer it, and get the next")
def answer(request: HttpRequest, run: str, given: Answer) -> HttpResponse:
    """The same answer may be sent again. 400: not a valid answer. 409: a changed answer, or another turn."""
    pull.check_size(len(request.body))
    viewer, found = _find(request, run)
    return json(pull.answer(found, team_of(viewer), given.turn, given.answer))


@router.post("/runs/{run}/resume", response=RunStatus, summary="Resume a paused run")
def resume(request: HttpRequest, run: str, asked: Resume = AS_BEFORE) -> HttpResponse:
    viewer, found = _find(request, run)
    runs.resume(viewer, found, asked.url)
    return json(run_status.get_status(viewer, found))


@router.post("/runs/{run}/end", response=RunStatus, summary="End a run early")
def end(request: HttpRequest, run: str) -> HttpResponse:
    """Its answers so far are scored. Only a run that has seen no input is given back."""
    viewer, found = _find(request, run)
    runs.stop(found, viewer)
    return json(run_status.get_status(viewer, found))
