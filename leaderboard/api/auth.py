"""Who sends an API request. Only tokens count here, never a browser's session."""

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest
from ninja.security import HttpBearer

from leaderboard.middleware import received
from leaderboard.models import Challenge, Entry, Team, Token
from leaderboard.services.access import lookups
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.errors import Forbidden
from leaderboard.services.teams import membership


class TeamToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        return membership.authenticate_token(token.strip())


def _visitor(request: HttpRequest) -> bool:
    """A wrong token is an error, not a visitor, so that nobody mistakes the public's view for their own."""
    return "Authorization" not in request.headers


team_only = TeamToken()
anyone: list[Callable[[HttpRequest], object]] = [team_only, _visitor]


def identify(request: HttpRequest, challenge: Challenge) -> Viewer:
    token = getattr(request, "auth", None)
    if isinstance(token, Token) and token.team.challenge_id == challenge.pk:
        return Viewer(challenge, token.team, user=token.user)
    return Viewer(challenge)


def find_viewer(request: HttpRequest, challenge: str) -> Viewer:
    return lookups.get_viewer(partial(identify, request), challenge)


def find_access(request: HttpRequest, challenge: str, track: str, phase: str | None) -> BoardAccess:
    return lookups.get_access(partial(identify, request), challenge, track, phase, at=received(request))


def find_entry(request: HttpRequest, entry: str) -> tuple[BoardAccess, Entry]:
    return lookups.get_entry(partial(identify, request), entry)


def team_of(viewer: Viewer) -> Team:
    if viewer.team is None:
        raise Forbidden("This token belongs to a team of another challenge.")
    return viewer.team
