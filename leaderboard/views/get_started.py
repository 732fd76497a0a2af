"""A track's "Get started" page and its downloads."""

from django.http import HttpRequest, HttpResponse

from leaderboard.http import download
from leaderboard.services.gold import downloads
from leaderboard.views.base import find_sight, page


def start(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    sight = find_sight(request, challenge, track)
    return page(
        request, "tracks/start.html", sight, guide=downloads.guide(sight.board, downloads.offers(sight))
    )


def kit(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    return download(downloads.kit(find_sight(request, challenge, track)))


def file(request: HttpRequest, challenge: str, track: str, key: str) -> HttpResponse:
    return download(downloads.file(find_sight(request, challenge, track), key))
