"""The compare page, the ensemble page, and a page for each analysis."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.http import download
from leaderboard.services.analyses.menus import ABOUT_THE_DATA, Menu
from leaderboard.services.analyses.questions import Question
from leaderboard.views.analysis import dialogues
from leaderboard.views.analysis.sections import Panel, asked, controls, remember, started_here
from leaderboard.views.base import action, find_access, page
from leaderboard.views.figures import address

GROUPS = {
    "Scores": (),
    "Differences": ("comparison", "ranking", "all_pairs", "null_distribution", "gains"),
    "Errors": ("confusion", "error_types", "turn_offsets", "likely_label_errors", "dialogues"),
    "Ensembles": ("ensemble", "error_overlap", "top_k", "score_against_k", "oracle"),
    "The data": ABOUT_THE_DATA,
    "All tracks": ("tracks", "by_role"),
}
"""The list of analyses. One that is not named here goes under the first heading."""


def _menu(request: HttpRequest, challenge: str, track: str) -> Menu:
    return Menu(find_access(request, challenge, track))


def _page(request: HttpRequest, template: str, menu: Menu, status: int = 200, **context: Any) -> HttpResponse:
    return page(request, f"analysis/{template}.html", menu.access, status, menu=menu, **context)


def compare(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    menu, given = _menu(request, challenge, track), asked(request)
    if not menu.ready:
        return _page(request, "compare", menu)
    first = Panel.of(request, menu, "comparison", given)
    form, panels = controls(menu, first, given), []
    if first.question:
        names = ["gains", "null_distribution"] if menu.sees_labels else ["gains"]
        panels = [
            Panel.of(request, menu, name, given) for name in (*names, "all_pairs") if name in menu.offers
        ]
        form += controls(menu, panels[0], given, only=["by"])
    return _page(request, "compare", menu, first.status, first=first, panels=panels, controls=form)


def ensembles(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    menu, given = _menu(request, challenge, track), asked(request)
    if "ensemble" not in menu.offers:
        return _page(request, "ensembles", menu)
    first = Panel.of(request, menu, "ensemble", given)
    names = ("top_k", "score_against_k", "oracle") if first.question or first.mistaken else ()
    panels = [Panel.of(request, menu, name, {}) for name in names]
    form = controls(menu, first, given)
    return _page(request, "ensembles", menu, first.status, first=first, panels=panels, controls=form)


def index(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    menu = _menu(request, challenge, track)
    groups: dict[str, list[dict[str, str]]] = {title: [] for title in GROUPS}
    for each in menu.listed():
        title = next((title for title, names in GROUPS.items() if each["name"] in names), "Scores")
        groups[title].append(each | {"link": address(menu.access, "analysis", each["name"])})
    return _page(request, "index", menu, groups={title: found for title, found in groups.items() if found})


def analysis(request: HttpRequest, challenge: str, track: str, name: str) -> HttpResponse:
    menu, given = _menu(request, challenge, track), asked(request)
    if not menu.ready:
        return _page(request, "analysis", menu)
    if name not in menu.offers:
        raise Http404
    panel = Panel.of(request, menu, name, given)
    context: dict[str, Any] = {"panel": panel, "controls": controls(menu, panel, given)}
    if name == "dialogues":
        return _page(request, "dialogues", menu, panel.status, **context, **dialogues.of(panel))
    return _page(request, "analysis", menu, panel.status, **context)


def file(request: HttpRequest, challenge: str, track: str, name: str, kind: str) -> HttpResponse:
    """A file that is not ready leads to its analysis's page, which has it worked out."""
    menu = _menu(request, challenge, track)
    if menu.ready and (found := Question(menu, name, asked(request)).file(kind)):
        return download(found)
    return redirect(address(menu.access, "analysis", name, given=asked(request)))


@action
def start(request: HttpRequest, challenge: str, track: str, name: str) -> str:
    question = Question(_menu(request, challenge, track), name, asked(request))
    question.start()
    remember(request, question)
    return f"Started: {question.offer.title}."


@action
def cancel(request: HttpRequest, challenge: str, track: str, name: str) -> str:
    question = Question(_menu(request, challenge, track), name, asked(request))
    question.cancel(started_it=started_here(request, question))
    return f"Cancelled: {question.offer.title}."
