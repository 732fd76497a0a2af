"""The queue."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import job_list
from leaderboard.views.base import paged
from leaderboard.views.panel.base import button, panel, show


@panel
def queue(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    challenge, shown = viewer.challenge, request.GET.get("show", "")
    lists = {"pending": challenge.jobs.pending(), "failed": job_list.list_failed(challenge)}
    rows = paged(
        request, lists.get(shown, challenge.jobs.all()).order_by("pk" if shown == "pending" else "-pk")
    )
    counts = {name: found.count() for name, found in lists.items()}
    return show(
        request, "queue", viewer, rows=rows, listed=job_list.list_jobs(list(rows)), counts=counts, shown=shown
    )


@button
def retry(request: HttpRequest, viewer: Viewer, job: str) -> str:
    job_list.retry(viewer.challenge, get_object_or_404(viewer.challenge.jobs, public_id=job), viewer.user)
    return "The job is queued again."


@button
def cancel(request: HttpRequest, viewer: Viewer, job: str) -> str:
    job_list.cancel(viewer.challenge, get_object_or_404(viewer.challenge.jobs, public_id=job), viewer.user)
    return "The job is cancelled."
