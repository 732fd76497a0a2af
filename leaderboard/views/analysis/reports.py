"""The report: asked for in the organizers' panel, and fetched from a page of its own."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from leaderboard.http import download
from leaderboard.services.analyses import jobs, reports
from leaderboard.services.jobs import queue
from leaderboard.views.base import action, find_viewer, page


@require_POST
def start(request: HttpRequest, challenge: str) -> HttpResponse:
    job = reports.start(find_viewer(request, challenge), request.POST.get("phase", ""), request.POST)
    return redirect("report", challenge, job.public_id)


def report(request: HttpRequest, challenge: str, job: str) -> HttpResponse:
    viewer = find_viewer(request, challenge)
    found = reports.get_job(viewer, job)
    context = {
        "title": reports.get_title(found),
        "failure": jobs.describe_failure(found),
        "place": queue.place(found),
    }
    return page(request, "analysis/report.html", viewer, 200, job=found, **context)


def download_file(request: HttpRequest, challenge: str, job: str) -> HttpResponse:
    return download(reports.read_file(reports.get_job(find_viewer(request, challenge), job)))


@action
def cancel(request: HttpRequest, challenge: str, job: str) -> str:
    queue.cancel(reports.get_job(find_viewer(request, challenge), job))
    return "The report is cancelled."
