"""A challenge's dates, as a page and as a calendar feed."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from leaderboard.services.community import calendar_feed, timeline
from leaderboard.views.base import find_viewer, page


def dates(request: HttpRequest, challenge: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    return page(
        request,
        "challenges/timeline.html",
        viewer,
        events=timeline.list_events(viewer.challenge, viewer.team),
        feed=settings.PUBLIC_URL + reverse("calendar", args=[challenge]),
    )


def calendar(request: HttpRequest, challenge: str) -> HttpResponse:
    feed = calendar_feed.write(find_viewer(request, challenge).challenge)
    return HttpResponse(feed, content_type="text/calendar; charset=utf-8")
