"""What holds for every request: a size limit, no shared caching, and refusals as pages or JSON."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from leaderboard.services.refusals import Refusal, TooLarge
from scoring.problems import InputError

FORM_BYTES = 2**16


def refused(request: HttpRequest, error: Refusal | InputError) -> HttpResponse:
    status = getattr(error, "status", 400)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": str(error)}, status=status)
    return render(request, "refused.html", {"message": str(error)}, status=status)


def _limit(request: HttpRequest) -> int:
    user = request.user
    if (
        request.path.startswith("/panel/")
        and user.is_authenticated
        and (user.creates_challenges or user.organized.exists())
    ):
        return settings.MAX_BUNDLE_BYTES
    return settings.MAX_ENTRY_BYTES


class Guard:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Django reads no more than the declared length, so this refuses a large upload before any of it is
        # read.
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > (limit := _limit(request)) + FORM_BYTES:
            return refused(
                request,
                TooLarge(f"The upload is over the limit of {limit // 2**20} MB. Try it as gzip or zip."),
            )
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refused(request, Refusal("The address holds a null character."))
        response = self.get_response(request)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refused(request, error) if isinstance(error, Refusal | InputError) else None
