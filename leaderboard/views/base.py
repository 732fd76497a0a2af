"""What every view starts from: who is asking, and the page frame that they get."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from leaderboard.models import Board, Challenge, Entry, Phase, Team, User
from leaderboard.services import boards
from leaderboard.services.access import lookups
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.errors import Forbidden, UserError
from leaderboard.services.results import overall_ranking
from scoring.problems import InputError

PAGE_ROWS = 50
VIEW_AS = "view_as"
"""The session's {challenge slug: a team's public id, or "" for the public}."""


def user_of(request: HttpRequest) -> User | None:
    return request.user if request.user.is_authenticated else None


def identify(request: HttpRequest, challenge: Challenge) -> Viewer:
    viewer = Viewer.of(challenge, user_of(request))
    if not viewer.organizer or (team := request.session.get(VIEW_AS, {}).get(challenge.slug)) is None:
        return viewer
    if request.method == "POST":
        raise Forbidden("You are viewing the challenge as someone else, so you can change nothing.")
    return Viewer(challenge, challenge.teams.filter(public_id=team).first(), impersonating=True)


def find_viewer(request: HttpRequest, challenge: str) -> Viewer:
    return lookups.get_viewer(partial(identify, request), challenge)


def find_access(
    request: HttpRequest, challenge: str, track: str, pick: lookups.Pick = boards.pick_default
) -> BoardAccess:
    phase, part = request.GET.get("phase"), request.GET.get("part")
    return lookups.get_access(partial(identify, request), challenge, track, phase, part, pick=pick)


def find_entry(request: HttpRequest, entry: str) -> tuple[BoardAccess, Entry]:
    return lookups.get_entry(partial(identify, request), entry, request.GET.get("part"))


def team_of(viewer: Viewer) -> Team:
    if viewer.team is None:
        raise Forbidden("You are not in a team of this challenge.")
    return viewer.team


def page(
    request: HttpRequest, template: str, seen: Viewer | BoardAccess, status: int = 200, **context: Any
) -> HttpResponse:
    """Render a page of a challenge or, given a `BoardAccess`, of one of its boards."""
    viewer = seen.viewer if isinstance(seen, BoardAccess) else seen
    every_board = boards.fetch(boards.for_challenge(viewer.challenge))
    context = {"viewer": viewer, "challenge": viewer.challenge, "track": None, **context}
    tabs = {each.track: reverse("board", args=[each.challenge.slug, each.track.slug]) for each in every_board}
    if isinstance(seen, BoardAccess):
        board = seen.board
        context |= {"access": seen, "board": board, "phase": board.phase, "track": board.track}
        context["phase_boards"] = [each for each in every_board if each.track == board.track]
        tabs |= {each.track: each.get_absolute_url() for each in every_board if each.phase == board.phase}
    context["track_tabs"] = tabs.items()
    context["overall_tabs"] = _list_overall_tabs(viewer.challenge, every_board, context.get("phase"))
    return render(request, template, context, status=status)


def _list_overall_tabs(
    challenge: Challenge, every_board: list[Board], phase: Phase | None
) -> list[tuple[str, str]]:
    tabs = []
    for each in challenge.overall_rankings.prefetch_related("terms"):
        if phases := overall_ranking.list_phases(each, every_board):
            tabs.append(
                (each.title, each.get_absolute_url() + (f"?phase={phase.slug}" if phase in phases else ""))
            )
    return tabs


def paged(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any]) -> Page:
    return Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))


def redirect_to_registration(request: HttpRequest, challenge: str) -> HttpResponse:
    """For a page that needs a team. Registering leads back to it."""
    return redirect(f"{reverse('team', args=[challenge])}?{urlencode({'next': request.get_full_path()})}")


def action(view: Callable[..., str]) -> Callable[..., HttpResponse]:
    """A button. The view returns what to tell the user, who is sent back to the page that they came from."""

    @wraps(view)
    def respond(request: HttpRequest, **names: Any) -> HttpResponse:
        try:
            messages.success(request, view(request, **names))
        except (UserError, InputError) as error:
            messages.error(request, str(error))
        origin = request.headers.get("Referer", "")
        return redirect(origin if url_has_allowed_host_and_scheme(origin, request.get_host()) else "home")

    return require_POST(respond)
