"""What holds for every request: limits on size and rate, no shared caching, and refusals as pages or JSON."""

import hashlib
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from ipaddress import ip_address, ip_network

from django.conf import settings
from django.core.cache import cache
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone

from leaderboard.server import logs
from leaderboard.server.storage import StorageFailure
from leaderboard.services.errors import TooLarge, TooMany, Unavailable, UserError
from scoring.problems import InputError

FORM_BYTES = 2**16
RECEIVED = "goldboard.received"
# A university or a conference may put many teams behind one address.
SENDERS_PER_ADDRESS = 5

log = logging.getLogger(__name__)


def received(request: HttpRequest) -> datetime:
    """When its last byte arrived. In a rush before a deadline, a request may then wait for its turn."""
    return request.META.get(RECEIVED) or timezone.now()


def refused(request: HttpRequest, error: UserError | InputError) -> HttpResponse:
    status = getattr(error, "status", 400)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": str(error)}, status=status)
    return render(request, "refused.html", {"message": str(error)}, status=status)


def _unavailable(request: HttpRequest) -> HttpResponse:
    error = Unavailable("The site cannot reach its data just now. Please try again in a moment.")
    if request.path.startswith("/api/"):
        return refused(request, error)
    # Without the request, since a page's menu would ask the database who is logged in.
    return render(None, "500.html", status=error.status)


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


def _minute() -> int:
    return int(time.time() // 60)


def _within_rate(sender: str, limit: int) -> bool:
    key, minute = f"rate/{hashlib.sha256(sender.encode()).hexdigest()}", _minute()
    count = cache.get(key, {}).get(minute, 0)
    if count < limit:
        cache.set(key, {minute: count + 1}, 60)
    return count < limit


def _too_fast(request: HttpRequest) -> bool:
    """Reading is not limited, so that a whole room can follow a board."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return False
    # A live run answers as fast as it can, and each of its turns takes only one answer.
    if request.path.startswith("/api/v1/runs/") and request.path.endswith("/answers"):
        return False
    address = ip_address(request.META["REMOTE_ADDR"])
    # One IPv6 connection commonly has a /64 to choose from.
    network = ip_network((address, min(64, address.max_prefixlen)), strict=False)
    sender = request.headers.get("Authorization") or request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    return not (
        _within_rate(f"address {network}", SENDERS_PER_ADDRESS * settings.POSTS_PER_MINUTE)
        and _within_rate(f"sender {sender or network}", settings.POSTS_PER_MINUTE)
    )


class RequestLimitMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Django reads no more than the declared length, so this refuses a large upload before any of it is
        # read.
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > (limit := upload_limit(request)) + FORM_BYTES:
            return refused(
                request,
                TooLarge(f"The upload is over the limit of {limit // 2**20} MB. Try it as gzip or zip."),
            )
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refused(request, UserError("The address holds a null character."))
        if _too_fast(request):
            response = refused(request, TooMany("You are sending too fast. Wait a minute, and try again."))
            response["Retry-After"] = "60"
            return response
        response = self.get_response(request)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, StorageFailure | OperationalError):
            log.error("The database or the storage failed", exc_info=error, extra={"request": request})
            return _unavailable(request)
        return refused(request, error) if isinstance(error, UserError | InputError) else None
