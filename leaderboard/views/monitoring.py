"""What a monitoring system asks."""

from django.conf import settings
from django.core.cache import caches
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from leaderboard.services.operations import health


def ready(request: HttpRequest) -> HttpResponse:
    # Anyone may ask, so the parts are asked in turn only once a second.
    checks = caches["pages"].get_or_set("ready", health.check_parts, 1) or {}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(health.Metrics()), content_type=CONTENT_TYPE_LATEST)
