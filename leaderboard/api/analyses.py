"""Comparisons, ensembles and analyses. Workers make them, so an answer may be 202: ask again."""

from dataclasses import dataclass
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Router

from leaderboard.api.auth import find_access
from leaderboard.api.challenges import TRACK
from leaderboard.http import download, json
from leaderboard.services.analyses import choices, ledger
from leaderboard.services.analyses.menus import Menu
from leaderboard.services.analyses.questions import Question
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


def _preparing(menu: Menu) -> bool:
    return menu.job is not None and menu.job.pending


def _question(request: HttpRequest, menu: Menu, name: str) -> Question:
    asked = dict(request.GET.lists())
    question = Question(menu, name, asked)
    known = [field.name for field in question.fields]
    if unknown := sorted(asked.keys() - {"phase", *known}):
        raise UserError(f"There is no parameter “{unknown[0]}”. Choose from: {', '.join(['phase', *known])}.")
    return question


def _work(question: Question | None) -> HttpResponse:
    """202 while asking again can help."""
    if question is None:
        return json(WorkOut("waiting"), 202)
    if (job := question.job) is None:
        return json(
            WorkOut("unstarted", detail="This takes long, so it starts only on a POST to this address.")
        )
    return json(WorkOut(job.state, job.progress, ledger.failure(job)), 202 if job.pending else 200)


@router.get(
    f"{TRACK}/analyses", response={200: list[AnalysisOut], 202: WorkOut}, summary="The analyses of a track"
)
def analyses(request: HttpRequest, challenge: str, track: str, phase: str | None = None) -> HttpResponse:
    menu = Menu(find_access(request, challenge, track, phase))
    if _preparing(menu):
        return _work(None)
    menu.check()
    return json(
        [
            each
            | {"parameters": [] if each["unavailable"] else choices.fields(menu, menu.offers[each["name"]])}
            for each in menu.listed()
        ]
    )


@router.get(f"{ANALYSIS}/files/{{kind}}", response={200: Any, 202: WorkOut}, summary="An analysis as a file")
def file(
    request: HttpRequest, challenge: str, track: str, name: str, kind: str, phase: str | None = None
) -> HttpResponse:
    """`kind` is csv or tex. For `ensemble`, jsonl is the ensemble as an entry."""
    menu = Menu(find_access(request, challenge, track, phase))
    if _preparing(menu):
        return _work(None)
    question = _question(request, menu, name)
    if found := question.file(kind):
        return download(found)
    question.ask()
    if question.job is None or ledger.stopped(question.job):
        raise Conflict(ledger.failure(question.job) or "This takes long, so start it with a POST first.")
    return _work(question)


@router.get(ANALYSIS, response={200: AnswerOut | WorkOut, 202: WorkOut}, summary="One analysis")
def analysis(
    request: HttpRequest, challenge: str, track: str, name: str, phase: str | None = None
) -> HttpResponse:
    """Its parameters go in the query, entries by id: `comparison?a=ID&b=ID`, `ensemble?entry=ID&entry=ID`."""
    menu = Menu(find_access(request, challenge, track, phase))
    if _preparing(menu):
        return _work(None)
    question = _question(request, menu, name)
    question.ask()
    if not question.done:
        return _work(question)
    data = question.data()
    return json(
        AnswerOut(
            status="done",
            title=data.title,
            caption=f"{data.caption} {question.note}".strip(),
            parameters=question.given,
            entries={m.id: m.name for subject in question.order.subjects for m in subject.members},
            columns=data.columns,
            rows=data.rows,
            paging=data.paging,
            figure=question.shown().figure,
        )
    )


@router.post(ANALYSIS, response={200: WorkOut, 202: WorkOut}, summary="Start the oracle, or try again")
def start(
    request: HttpRequest, challenge: str, track: str, name: str, phase: str | None = None
) -> HttpResponse:
    question = _question(request, Menu(find_access(request, challenge, track, phase)), name)
    question.start()
    return _work(question)


@router.delete(ANALYSIS, response=WorkOut, summary="Cancel an analysis that your team started")
def cancel(
    request: HttpRequest, challenge: str, track: str, name: str, phase: str | None = None
) -> HttpResponse:
    question = _question(request, Menu(find_access(request, challenge, track, phase)), name)
    question.cancel()
    return _work(question)
