"""Uploading an entry, or a file to check for free."""

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from leaderboard.http import uploaded
from leaderboard.middleware import received
from leaderboard.services.access import quotas
from leaderboard.services.entries import format_check, submission
from leaderboard.services.jobs import queue
from leaderboard.views.base import find_access, page
from leaderboard.views.forms import CheckForm, UploadForm, errors_shown


@login_required
def upload(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    access = find_access(request, challenge, track)
    board, viewer = access.board, access.viewer
    if board.track.live:
        return redirect(board.url("runs"))
    if viewer.team is None:
        return redirect(f"{reverse('team', args=[challenge])}?{urlencode({'next': request.get_full_path()})}")
    form = UploadForm(viewer.challenge, *((request.POST, request.FILES) if request.method == "POST" else ()))
    with errors_shown(form):
        if (
            "check" in request.POST
            and (only_file := CheckForm(viewer.challenge, request.POST, request.FILES)).is_valid()
        ):
            job = format_check.start(access, uploaded(only_file.cleaned_data["file"]))
            return redirect(board.url("check", job.public_id))
        if form.is_valid():
            file, key = uploaded(form.cleaned_data["file"]), form.cleaned_data["request_key"]
            return redirect(
                submission.submit(
                    viewer.team,
                    board,
                    file,
                    form.details(),
                    user=viewer.user,
                    received=received(request),
                    request_key=key,
                )
            )
    quota = quotas.get_quota(viewer.team, board)
    return page(request, "tracks/upload.html", access, form=form, quota=quota, limit=settings.MAX_ENTRY_BYTES)


def check(request: HttpRequest, challenge: str, track: str, job: str) -> HttpResponse:
    access = find_access(request, challenge, track)
    found = get_object_or_404(access.viewer.challenge.jobs, public_id=job)
    if not format_check.belongs_to(found, access.viewer):
        raise Http404
    return page(request, "tracks/check.html", access, job=found, place=queue.place(found))
