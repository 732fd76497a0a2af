"""Uploading an entry, or a file to check for free."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from leaderboard.http import uploaded
from leaderboard.middleware import received
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.entries import format_check, submission
from leaderboard.services.errors import UserError
from leaderboard.services.jobs import queue
from leaderboard.views.base import find_access, page, redirect_to_registration, team_of
from leaderboard.views.forms import CheckForm, UploadForm, chosen_columns, errors_shown


@login_required
def upload(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    access = find_access(request, challenge, track)
    board, viewer = access.board, access.viewer
    if board.track.live:
        return redirect(board.url("runs"))
    if viewer.team is None:
        return redirect_to_registration(request, challenge)
    form = UploadForm(viewer.challenge, *((request.POST, request.FILES) if request.method == "POST" else ()))
    form.fields["file"].required = "again" not in request.POST
    with errors_shown(form):
        if (
            "check" in request.POST
            and (only_file := CheckForm(viewer.challenge, request.POST, request.FILES)).is_valid()
        ):
            job = format_check.start(access, uploaded(only_file.cleaned_data["file"]))
            return redirect(board.url("check", job.public_id))
        if form.is_valid():
            return _submit(request, access, form)
    quota = quotas.get_quota(viewer.team, board)
    return page(request, "tracks/upload.html", access, form=form, quota=quota, limit=settings.MAX_ENTRY_BYTES)


def _submit(request: HttpRequest, access: BoardAccess, form: UploadForm) -> HttpResponse:
    """A file that the team has sent before is submitted only after a question."""
    board, team, key = access.board, team_of(access.viewer), form.cleaned_data["request_key"]
    if "again" in request.POST:
        stored = get_object_or_404(team.entries, board=board, public_id=request.POST["again"]).file
        if stored is None:
            raise Http404
        file = stored.read()
    else:
        file = uploaded(form.cleaned_data["file"])
        earlier = submission.find_same_file(team, board, file)
        if earlier and earlier.request_key != submission.hash_request(key, file):
            quota = quotas.get_quota(team, board)
            return page(request, "tracks/sent_before.html", access, form=form, earlier=earlier, quota=quota)
    arrival = received(request)
    entry = submission.submit(
        team, board, file, form.details(), user=access.viewer.user, received=arrival, request_key=key
    )
    if entry.received != arrival:
        messages.info(request, "You had sent this file before, so no new entry was made.")
    return redirect(entry)


def check(request: HttpRequest, challenge: str, track: str, job: str) -> HttpResponse:
    access = find_access(request, challenge, track)
    found = get_object_or_404(access.viewer.challenge.jobs, public_id=job)
    if not format_check.belongs_to(found, access.viewer):
        raise Http404
    if request.method == "POST":
        try:
            found = format_check.repeat(access, found, chosen_columns(request.POST))
        except UserError as error:
            messages.error(request, str(error))
        return redirect(access.board.url("check", found.public_id))
    questions = format_check.list_questions(found)
    return page(
        request, "tracks/check.html", access, job=found, place=queue.place(found), questions=questions
    )
