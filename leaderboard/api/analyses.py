"""Comparisons, ensembles and analyses. Workers make them, so an answer may be 202: ask again."""

from dataclasses import dataclass
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Router

from leaderboard.api.auth import find_access
from leaderboard.api.challenges import TRACK
from leaderboard.http import download, json
from leaderboard.services.analyses import jobs, parameters
from leaderboard.services.analyses.available import AnalysisInfo, AvailableAnalyses
from leaderboard.services.analyses.request import AnalysisRequest
from leaderboard.services.errors import Conflict, UserError

router = Router(tags=["Analyses"])
ANALYSIS = f"{TRACK}/analyses/{{name}}"


@dataclass
class ParameterOut:
    name: str
    title: str
    kind: str
    choices: dict[str, str]
    low: int
    high: int


@dataclass
class AnalysisOut:
    name: str
    title: str
    caption: str
    unavailable: str
    parameters: list[ParameterOut]


@dataclass
class WorkOut:
    status: str
    """unstarted, waiting, running, done, failed or cancelled."""
    progress: float = 0
    detail: str = ""


@dataclass
class AnswerOut:
    status: Literal["done"]
    title: str
    caption: str
    parameters: dict[str, list[str]]
    entries: dict[str, str]
    columns: dict[str, str]
    rows: list[dict[str, Any]]
    paging: dict[str, int]
    figure: dict[str, Any] | None


def _requested(
    request: HttpRequest, challenge: str, track: str, name: str, phase: str | None
) -> AnalysisRequest:
    asked = dict(request.GET.lists())
    wanted = AnalysisRequest(AvailableAnalyses(find_access(request, challenge, track, phase)), name, asked)
    known = [one.name for one in wanted.parameters]
    if unknown := sorted(asked.keys() - {"phase", *known}):
        raise UserError(f"There is no parameter “{unknown[0]}”. Choose from: {', '.join(['phase', *known])}.")
    return wanted


def _work(wanted: AnalysisRequest) -> HttpResponse:
    """202 while asking again can help."""
    if (job := wanted.job) is None:
        return json(
            WorkOut("unstarted", detail="This takes long, so it starts only on a POST to this address.")
        )
    return json(WorkOut(job.state, job.progress, jobs.describe_failure(job)), 202 if job.pending else 200)


@router.get(f"{TRACK}/analyses", response=list[AnalysisOut], summary="The analyses of a track")
def analyses(request: HttpRequest, challenge: str, track: str, phase: str | None = None) -> HttpResponse:
    available = AvailableAnalyses(find_access(request, challenge, track, phase))
    available.check()
    return json([_describe(available, info) for info in available.all.values()])


def _describe(available: AvailableAnalyses, info: AnalysisInfo) -> AnalysisOut:
    reason = available.unavailable(info.analysis)
    known = [] if reason else parameters.for_viewer(available, info)
    listed = [ParameterOut(p.name, p.title, p.kind, dict(p.choices), p.low, p.high) for p in known]
    return AnalysisOut(info.analysis.name, info.title, info.caption, reason, listed)


@router.get(f"{ANALYSIS}/files/{{kind}}", response={200: Any, 202: WorkOut}, summary="An analysis as a file")
def file(
    request: HttpRequest, challenge: str, track: str, name: str, kind: str, phase: str | None = None
) -> HttpResponse:
    """`kind` is csv or tex. For `ensemble`, jsonl is the ensemble as an entry."""
    wanted = _requested(request, challenge, track, name, phase)
    if found := wanted.file(kind):
        return download(found)
    wanted.ask()
    if wanted.job is None or wanted.job.is_stopped:
        raise Conflict(jobs.describe_failure(wanted.job) or "This takes long, so start it with a POST first.")
    return _work(wanted)


@router.get(ANALYSIS, response={200: AnswerOut | WorkOut, 202: WorkOut}, summary="One analysis")
def analysis(
    request: HttpRequest, challenge: str, track: str, name: str, phase: str | None = None
) -> HttpResponse:
    """Its parameters go in the query, entries by id: `comparison?a=ID&b=ID`, `ensemble?entry=ID&entry=ID`."""
    wanted = _requested(request, challenge, track, name, phase)
    wanted.ask()
    if not wanted.done:
        return _work(wanted)
    data = wanted.data()
    return json(
        AnswerOut(
            status="done",
            title=data.title,
            caption=data.caption,
            parameters=wanted.given,
            entries={entry.id: entry.name for each in wanted.spec.tracks for entry in each.entries},
            columns=data.columns,
            rows=data.rows,
            paging=data.paging,
            figure=wanted.table().figure,
        )
    )


@router.post(ANALYSIS, response={200: WorkOut, 202: WorkOut}, summary="Start the oracle, or try again")
def start(
    request: HttpRequest, challenge: str, track: str, name: str, phase: str | None = None
) -> HttpResponse:
    wanted = _requested(request, challenge, track, name, phase)
    wanted.start()
    return _work(wanted)


@router.delete(ANALYSIS, response=WorkOut, summary="Cancel an analysis that your team started")
def cancel(
    request: HttpRequest, challenge: str, track: str, name: str, phase: str | None = None
) -> HttpResponse:
    wanted = _requested(request, challenge, track, name, phase)
    wanted.cancel()
    return _work(wanted)
