"""A track's "Get started" page and its downloads."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag, require_safe

from leaderboard.http import download
from leaderboard.server import wheel
from leaderboard.services.gold import downloads
from leaderboard.views.base import find_access, page


def start(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    access = find_access(request, challenge, track)
    return page(
        request,
        "tracks/start.html",
        access,
        guide=downloads.describe_kit(access, downloads.list_files(access)),
    )


def kit(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    return download(downloads.build_kit(find_access(request, challenge, track)))


@require_safe
@cache_control(public=True, max_age=600)
@etag(lambda _request: wheel.build().sha256)
def package(request: HttpRequest) -> HttpResponse:
    return download(wheel.build())


def download_file(request: HttpRequest, challenge: str, track: str, key: str) -> HttpResponse:
    return download(downloads.download_file(find_access(request, challenge, track), key))
