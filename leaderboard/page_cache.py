"""Answers about a board that all its visitors share."""

import hashlib
from collections.abc import Callable

from django.core.cache import caches
from django.http import HttpRequest, HttpResponse

from leaderboard.services.access.visibility import BoardAccess

# A board's version covers its rows. This bounds the age of the rest of a visitor's page, such as the menu.
VISITOR_SECONDS = 5


def for_visitors(
    request: HttpRequest, access: BoardAccess, respond: Callable[[], HttpResponse]
) -> HttpResponse:
    """The caller has decided what this request may see: that is the `access`, and the key is made from it."""
    board = access.board
    seen = f"{access.audience}/{board.challenge.anonymous}/{board.phase.state}/{request.get_full_path()}"
    key = hashlib.sha256(seen.encode()).hexdigest()
    if (kept := caches["pages"].get(key)) is None:
        response = respond()
        kept = response.content, response["Content-Type"]
        caches["pages"].set(key, kept, VISITOR_SECONDS)
    return HttpResponse(*kept)
