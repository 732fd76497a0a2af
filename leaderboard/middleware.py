"""What holds for every request: limits on size and rate, no shared caching, and refusals as pages or JSON."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from ipaddress import ip_address

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from leaderboard.server import logs, rate_limits
from leaderboard.server.storage import StorageFailure, is_disk_full
from leaderboard.services.errors import TooLarge, TooMany, Unavailable, UserError
from scoring.problems import InputError

FORM_BYTES = 2**16
RECEIVED = "goldboard.received"
# Set by the server, if it had no room for a request's body.
NO_ROOM = "goldboard.no_room"
MONITORING_PATHS = ("/healthz", "/readyz", "/metrics")

log = logging.getLogger(__name__)


def received(request: HttpRequest) -> datetime:
    """When its last byte arrived. In a rush before a deadline, a request may then wait for its turn."""
    return request.META.get(RECEIVED) or timezone.now()


def refused(request: HttpRequest, error: UserError | InputError) -> HttpResponse:
    status = getattr(error, "status", 400)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": str(error)}, status=status)
    return render(request, "refused.html", {"message": str(error)}, status=status)


def _unavailable(request: HttpRequest, error: BaseException) -> HttpResponse:
    log.error("The database or the storage failed", exc_info=error, extra={"request": request})
    message = "The site cannot reach its data just now. Please try again in a moment."
    if is_disk_full(error):
        message = "The site's disk is full, so nothing was saved. Tell the organizers, and try again later."
    if request.path.startswith("/api/"):
        return refused(request, Unavailable(message))
    # Without the request, since a page's menu would ask the database who is logged in.
    return render(None, "503.html", {"message": message}, status=Unavailable.status)


def upload_limit(request: HttpRequest) -> int:
    user = request.user
    if (
        request.path.startswith("/panel/")
        and user.is_authenticated
        and (user.creates_challenges or user.organized.exists())
    ):
        return settings.MAX_BUNDLE_BYTES
    return settings.MAX_ENTRY_BYTES


def _client(request: HttpRequest) -> str:
    """Anyone can send X-Forwarded-For, so only what the site's own proxies have added to it counts."""
    peer = request.META.get("REMOTE_ADDR", "")
    with suppress(ValueError, IndexError):
        if settings.PROXIES and not ip_address(peer).is_global:
            added = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")[-settings.PROXIES]
            return str(ip_address(added.strip()))
    return peer


class ClientAddressMiddleware:
    """Sets REMOTE_ADDR to the real client's, which is where all rate limits look, and logs the request."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        start = time.monotonic()
        request.META["REMOTE_ADDR"] = _client(request)
        request.META.pop("HTTP_X_FORWARDED_FOR", None)  # So that no library comes to another conclusion.
        if request.path in MONITORING_PATHS:
            # Monitors call a machine by its address, and these answers hold no link that a host could forge.
            request.META["HTTP_HOST"] = "localhost"
        response = self.get_response(request)
        fields = {
            "method": request.method,
            "route": logs.route(request),
            "status": response.status_code,
            "ms": round(1000 * (time.monotonic() - start)),
            "client": request.META["REMOTE_ADDR"],
        }
        log.info("Request", extra={"fields": fields})
        return response


def _length(request: HttpRequest) -> int:
    declared = request.META.get("CONTENT_LENGTH") or ""
    return int(declared) if declared.isdecimal() else 0


def _spool_failure(request: HttpRequest) -> OSError | None:
    """A large form goes to temporary files. Left to the CSRF check, a failure there would be a bare 500."""
    if NO_ROOM in request.META:
        return request.META[NO_ROOM]
    if (
        request.content_type == "multipart/form-data"
        and _length(request) > settings.FILE_UPLOAD_MAX_MEMORY_SIZE
    ):
        try:
            _ = request.FILES
        except OSError as error:
            return error
    return None


class RequestLimitMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Django reads no more than the declared length, so this refuses a large upload before any of it is
        # read.
        if (length := _length(request)) and length > (limit := upload_limit(request)) + FORM_BYTES:
            return refused(
                request,
                TooLarge(f"The upload is over the limit of {limit // 2**20} MB. Try it as gzip or zip."),
            )
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refused(request, UserError("The address holds a null character."))
        if rate_limits.is_too_fast(request):
            response = refused(request, TooMany("You are sending too fast. Wait a minute, and try again."))
            response["Retry-After"] = "60"
            return response
        if error := _spool_failure(request):
            return _unavailable(request, error)
        response = self.get_response(request)
        if request.headers.get("HX-Target") == "live" and response.status_code in (302, 403, 404):
            # The page that is refreshing itself is no longer there for its reader, as when a login has ended.
            response = HttpResponseClientRefresh()
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, StorageFailure | OperationalError) or is_disk_full(error):
            return _unavailable(request, error)
        return refused(request, error) if isinstance(error, UserError | InputError) else None
