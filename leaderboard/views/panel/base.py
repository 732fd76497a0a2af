"""What the panel's views share: who may come in, the menu, and the life of a form."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from leaderboard.models import Challenge
from leaderboard.services.access.visibility import Viewer
from leaderboard.views.base import action, page, user_of
from leaderboard.views.forms import errors_shown
from leaderboard.views.panel.double_clicks import View, once
from leaderboard.views.panel.forms.base import Form

F = TypeVar("F", bound=Form)


PAGE_ROWS = 50
MENU = {
    "setup": "Tracks and phases",
    "teams": "Teams",
    "entries": "Entries",
    "results": "Results",
    "pages": "Pages",
    "settings": "Settings",
    "organizers": "Organizers",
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
        return view(request, viewer=viewer, **names)

    return respond


def button(view: Callable[..., str]) -> View:
    return panel(action(view))


def link(viewer: Viewer, route: str, *names: object) -> str:
    return reverse(f"panel-{route}", args=[viewer.challenge.slug, *names])


def show(request: HttpRequest, template: str, viewer: Viewer, **context: Any) -> HttpResponse:
    """The address of each page begins with that of its place in the menu."""
    menu = [(link(viewer, "home"), "To do", False)]
    menu += [
        (url := link(viewer, route), title, request.path.startswith(url)) for route, title in MENU.items()
    ]
    return page(request, f"panel/{template}.html", viewer, panel_menu=menu, **context)


def paged(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any]) -> Page:
    return Paginator(rows, PAGE_ROWS).get_page(request.GET.get("page"))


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
