"""What the panel's views share: who may come in, the menu, and the life of a form."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from leaderboard.models import Challenge
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges.checklist import panel_url
from leaderboard.services.errors import UserError
from leaderboard.views.base import VIEW_AS, action, page, user_of
from leaderboard.views.forms import errors_shown
from leaderboard.views.panel.double_clicks import View, once
from leaderboard.views.panel.forms.base import Form
from scoring.problems import InputError

F = TypeVar("F", bound=Form)


MENU = {
    "setup": "Tracks and phases",
    "teams": "Teams",
    "entries": "Entries",
    "ratings": "Ratings",
    "questions": "Questions",
    "results": "Results",
    "pages": "Pages and dates",
    "settings": "Settings",
    "organizers": "Organizers",
    "scorers": "Scorers",
    "queue": "Queue",
    "log": "Log",
}


def panel(view: View) -> View:
    """The view gets the organizer as `viewer`, also while they view the rest of the site as someone else."""

    @once
    @wraps(view)
    def respond(request: HttpRequest, challenge: str, **names: Any) -> HttpResponseBase:
        viewer = Viewer.of(get_object_or_404(Challenge, slug=challenge), user_of(request))
        if not viewer.organizer:
            raise Http404
        try:
            response = view(request, viewer=viewer, **names)
        except Http404:
            return _refused(request, viewer, "This does not exist. It may have been deleted.", 404)
        except (UserError, InputError) as error:
            return _refused(request, viewer, str(error), getattr(error, "status", 400))
        if response.status_code == 405:
            return _refused(
                request, viewer, "Nothing was done: this address works only from its button.", 405
            )
        return response

    return respond


def _refused(request: HttpRequest, viewer: Viewer, message: str, status: int) -> HttpResponse:
    return show(request, "refused", viewer, status=status, message=message)


def button(view: Callable[..., str]) -> View:
    return panel(action(view))


def link(viewer: Viewer, route: str, *names: object) -> str:
    return panel_url(route, viewer.challenge, *names)


def show(request: HttpRequest, template: str, viewer: Viewer, **context: Any) -> HttpResponse:
    """The address of each page begins with that of its place in the menu."""
    menu = [(link(viewer, "home"), "To do", False)]
    menu += [
        (url := link(viewer, route), title, request.path.startswith(url)) for route, title in MENU.items()
    ]
    team = request.session.get(VIEW_AS, {}).get(viewer.challenge.slug)
    viewed_as = team is not None and (viewer.challenge.teams.filter(public_id=team).first() or "the public")
    return page(request, f"panel/{template}.html", viewer, panel_menu=menu, viewed_as=viewed_as, **context)


def bound(request: HttpRequest, form: type[F], *args: Any) -> F:
    return form(*args, data=request.POST, files=request.FILES) if request.method == "POST" else form(*args)


def saved(request: HttpRequest, form: Form, save: Callable[[], tuple[str, str]]) -> HttpResponse | None:
    """`save` returns what to tell the user and where to send them. None means: show the form."""
    if form.is_valid():
        with errors_shown(form):
            message, onward = save()
            messages.success(request, message)
            return redirect(onward)
    return None
