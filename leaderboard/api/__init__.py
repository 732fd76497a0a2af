"""The HTTP API, for what teams and readers do on the site."""

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError

from leaderboard.api import analyses, boards, challenges, entries, runs, scorers, teams
from leaderboard.api.auth import anyone
from leaderboard.middleware import refused
from leaderboard.services.errors import UserError
from scoring.problems import InputError

api = NinjaAPI(
    title="Goldboard",
    version="1",
    description="Readers need no token. Teams make one on their team page, and send it as a bearer token.",
    urls_namespace="api",
    auth=anyone,
)
api.add_router("", challenges.router)
api.add_router("", boards.router)
api.add_router("", teams.router)
api.add_router("", entries.router)
api.add_router("", runs.router)
api.add_router("", analyses.router)
api.add_router("/scorer", scorers.router)
for kind in (UserError, InputError):
    api.add_exception_handler(kind, refused)  # type: ignore[arg-type]


@api.exception_handler(AuthenticationError)
def unauthorized(request: HttpRequest, error: Exception) -> HttpResponse:
    detail = "This needs a valid token, sent as “Authorization: Bearer TOKEN”. Make one on your team's page."
    if request.path.startswith("/api/v1/scorer/"):
        detail = "This needs a scorer's token that is not revoked. Make one in the panel, under Scorers."
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Exception) -> HttpResponse:
    return JsonResponse({"detail": "There is nothing at this address that you may see."}, status=404)
