"""The compare page, the ensemble page, and a page for each analysis."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from leaderboard.http import download
from leaderboard.services.analyses.available import AvailableAnalyses
from leaderboard.services.analyses.request import AnalysisRequest
from leaderboard.views.analysis import turns
from leaderboard.views.analysis.sections import Section, asked, controls, remember, started_here
from leaderboard.views.base import action, find_access, page
from leaderboard.views.figures import address


def _available(request: HttpRequest, challenge: str, track: str) -> AvailableAnalyses:
    return AvailableAnalyses(find_access(request, challenge, track))


def _page(
    request: HttpRequest, template: str, available: AvailableAnalyses, status: int = 200, **context: Any
) -> HttpResponse:
    return page(
        request, f"analysis/{template}.html", available.access, status, available=available, **context
    )


def collection(request: HttpRequest, challenge: str, track: str, title: str) -> HttpResponse:
    """Several analyses on a page. Each takes those of the form's choices that it knows."""
    from scoring.analyses.catalogue import COLLECTIONS

    available, given = _available(request, challenge, track), asked(request)
    leading, *others = map(available.of_track.get, COLLECTIONS[title])
    if leading is None:
        return _page(request, title, available)
    first = Section.of(request, available, leading, given)
    shown = others if first.wanted or first.mistaken else []
    sections = [
        Section.of(request, available, info, given)
        for info in shown
        if info and not available.forbidden(info.analysis)
    ]
    form = controls(available, first, given)
    form += [each for one in sections for each in controls(available, one, given) if each.field.name == "by"]
    return _page(request, title, available, first.status, first=first, sections=sections, controls=form)


def index(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    available = _available(request, challenge, track)
    groups: dict[str, list[dict[str, str]]] = {"Scores": []}
    for name, info in available.all.items():
        link, reason = address(available.access, "analysis", name), available.unavailable(info.analysis)
        groups.setdefault(info.analysis.group, []).append(
            {"title": info.title, "link": link, "unavailable": reason}
        )
    return _page(request, "index", available, groups=groups)


def analysis(request: HttpRequest, challenge: str, track: str, name: str) -> HttpResponse:
    from scoring.analyses import CATALOGUE, OVERVIEWS

    available, given = _available(request, challenge, track), asked(request)
    if (info := available.get(name)) is None:
        # It may suit another phase, from whose page a link leads here.
        if available.entries.all and name not in CATALOGUE | OVERVIEWS:
            raise Http404
        return _page(request, "analysis", available)
    section = Section.of(request, available, info, given)
    context: dict[str, Any] = {"section": section, "controls": controls(available, section, given)}
    if info.analysis.layout == "turns":
        return _page(request, "browser", available, section.status, **context, **turns.regroup(section))
    return _page(request, "analysis", available, section.status, **context)


def download_file(request: HttpRequest, challenge: str, track: str, name: str, kind: str) -> HttpResponse:
    """A file that is not ready leads to its analysis's page, which has it worked out."""
    available = _available(request, challenge, track)
    if available.entries.all and (found := AnalysisRequest(available, name, asked(request)).file(kind)):
        return download(found)
    return redirect(address(available.access, "analysis", name, given=asked(request)))


@action
def start(request: HttpRequest, challenge: str, track: str, name: str) -> str:
    wanted = AnalysisRequest(_available(request, challenge, track), name, asked(request))
    wanted.start()
    remember(request, wanted)
    return f"Started: {wanted.info.title}."


@action
def cancel(request: HttpRequest, challenge: str, track: str, name: str) -> str:
    wanted = AnalysisRequest(_available(request, challenge, track), name, asked(request))
    wanted.cancel(started_it=started_here(request, wanted))
    return f"Cancelled: {wanted.info.title}."
