"""Turning optional mail off and on: under Account, or by the link in each such mail."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from leaderboard.models import User
from leaderboard.services import mail
from leaderboard.views.base import user_of


def _respond(request: HttpRequest, person: User | None) -> HttpResponse:
    if person is None:
        raise Http404
    # Only a button changes it, since mail scanners open every link.
    if request.method == "POST":
        wanted = request.POST.get("optional") == "on"
        User.objects.filter(pk=person.pk).update(gets_optional_mail=wanted)
        messages.success(request, f"Optional mail is {'on' if wanted else 'off'}.")
        person.gets_optional_mail = wanted
    context = {"optional": person.gets_optional_mail, "sends_mail": settings.SENDS_MAIL}
    return render(request, "account/mail.html", context)


@login_required
def own(request: HttpRequest) -> HttpResponse:
    return _respond(request, user_of(request))


@csrf_exempt
def by_link(request: HttpRequest, token: str) -> HttpResponse:
    """The token is the proof. A mail program's own button posts here too, with no cookie (RFC 8058)."""
    return _respond(request, mail.find_reader(token))
