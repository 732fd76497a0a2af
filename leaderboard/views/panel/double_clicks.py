"""A form or a button that is sent twice from one page acts once.

Django masks the CSRF token anew for each page, so only a second click sends the very same fields again.
"""

import hashlib
import time
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.utils import timezone

from leaderboard.models import SentForm
from leaderboard.services.errors import Conflict

View = Callable[..., HttpResponseBase]

KEPT = timedelta(hours=1)
WAIT_SECONDS, POLL_SECONDS = 20, 0.1


def once(view: View) -> View:
    @wraps(view)
    def respond(request: HttpRequest, **names: Any) -> HttpResponseBase:
        if not (request.POST.get("csrfmiddlewaretoken") and request.user.is_authenticated):
            return view(request, **names)
        sent = _claim(_key(request))
        if sent.location:
            messages.info(request, f"You sent this twice, and it was done once. {sent.message}".strip())
            return HttpResponseRedirect(sent.location)
        try:
            response = view(request, **names)
            _remember(sent, request, response)
            return response
        finally:
            if not sent.location:  # It was refused, so sending it again is a new try.
                sent.delete()

    return respond


def _key(request: HttpRequest) -> str:
    digest = hashlib.sha256(ascii((request.user.pk, request.get_full_path(), *request.POST.lists())).encode())
    for _, files in request.FILES.lists():
        for file in files:
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()


def _claim(key: str) -> SentForm:
    """A new row, or a finished one. A browser shows the answer to the second click, so that one waits."""
    SentForm.objects.filter(created__lt=timezone.now() - KEPT).delete()
    end = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < end:
        sent, new = SentForm.objects.get_or_create(key=key)
        if new or sent.location:
            return sent
        time.sleep(POLL_SECONDS)
    raise Conflict("You sent this twice, and the site is still working on the first. Look again in a minute.")


def _remember(sent: SentForm, request: HttpRequest, response: HttpResponseBase) -> None:
    if not isinstance(response, HttpResponseRedirect):
        return
    storage = messages.get_messages(request)
    told = list(storage)[-1:]
    storage.used = False  # type: ignore[union-attr]
    if not any(message.level == messages.ERROR for message in told):
        sent.location, sent.message = response.url, "".join(map(str, told))
        sent.save()
