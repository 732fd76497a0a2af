"""Making and downloading the challenge's archive."""

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import path

from leaderboard.services.access.visibility import Viewer
from leaderboard.services.archive import writing
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import ArchiveChallenge
from leaderboard.views.panel.base import button, panel, show


@panel
def archive(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    return show(request, "archive", viewer, job=queue.latest(ArchiveChallenge, viewer.challenge.pk))


@button
def start(request: HttpRequest, viewer: Viewer) -> str:
    writing.start(viewer.challenge, request.POST.get("url", "").strip(), viewer.user)
    return "A worker is making the archive."


@panel
def download(request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
    job = queue.latest(ArchiveChallenge, viewer.challenge.pk)
    if job is None or job.output is None:
        return redirect("panel-archive", viewer.challenge.slug)
    return FileResponse(default_storage.open(job.output.key), as_attachment=True, filename=job.output.name)


urlpatterns = [
    path("", archive, name="panel-archive"),
    path("start/", start, name="panel-start-archive"),
    path("archive.zip", download, name="panel-archive-file"),
]
