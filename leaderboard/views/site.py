"""Routes that belong to no challenge."""

import gzip
from functools import cache
from importlib.resources import files

from django.contrib import messages
from django.contrib.auth import login
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_GET
from django.views.decorators.vary import vary_on_headers

from leaderboard.models import Challenge, Team
from leaderboard.services.access.visibility import visible_challenges
from leaderboard.services.errors import Forbidden
from leaderboard.services.teams import accounts
from leaderboard.views.base import user_of


def home(request: HttpRequest) -> HttpResponse:
    competing = Team.objects.without_baselines().filter(status=Team.Status.APPROVED)
    teams = Count("teams", filter=Q(teams__in=competing))
    challenges = (
        visible_challenges(user_of(request)).annotate(team_count=teams).prefetch_related("phases", "tracks")
    )
    return render(request, "home.html", {"challenges": challenges.order_by("-created")})


def health(request: HttpRequest) -> HttpResponse:
    Challenge.objects.exists()
    return HttpResponse("ok", content_type="text/plain")


@require_GET
def login_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = accounts.user_of_link(user_id, token)
    if user is None:
        raise Forbidden("This link was used already, or has expired. Ask for a new one.")
    login(request, user)
    if user.has_usable_password():
        return redirect("home")
    messages.info(request, "You are logged in. Choose a password for next time.")
    return redirect("account_set_password")


@cache
def _plotly(compressed: bool) -> bytes:
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return gzip.compress(script, 6) if compressed else script


@cache_control(public=True, max_age=365 * 24 * 3600, immutable=True)
@vary_on_headers("Accept-Encoding")
def plotly(request: HttpRequest, version: str) -> HttpResponse:
    """The copy in the plotly package. The version is in the address only to outdate browsers' caches."""
    compressed = "gzip" in request.headers.get("Accept-Encoding", "")
    headers = {"Content-Encoding": "gzip"} if compressed else {}
    return HttpResponse(_plotly(compressed), content_type="text/javascript; charset=utf-8", headers=headers)
