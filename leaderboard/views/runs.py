"""Starting a live run, and its page."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path

from leaderboard.http import download
from leaderboard.models import Challenge, Run
from leaderboard.services import boards
from leaderboard.services.access import lookups, quotas
from leaderboard.services.access.visibility import BoardAccess
from leaderboard.services.gold import commands
from leaderboard.services.live import run_status, runs, url_guard
from leaderboard.views.base import action, find_access, identify, page, redirect_to_registration
from leaderboard.views.forms import DetailsForm, Form, errors_shown
from leaderboard.views.panel.forms import dates


class AddressForm(Form):
    url = forms.CharField(
        label="Your server's address",
        help_text="http:// or https:// for JSON over POST; ws:// or wss:// for a WebSocket.",
        max_length=url_guard.MAX_URL,
        widget=forms.URLInput({"placeholder": "https://tracker.example.org/answer"}),
    )


class StartForm(DetailsForm, AddressForm):
    starts = dates.ClockField(label="Start time (optional)", help_text="Leave it empty to start now.")
    time_zone = dates.ZoneField(required=False)
    field_order = ["url", "starts", "time_zone"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        zones = self.fields["time_zone"]
        zones.choices = [("", "Choose…"), *zones.choices]  # type: ignore[attr-defined]
        if not self.is_bound:
            zones.widget.attrs["data-readers-zone"] = True

    def clean(self) -> None:
        if self.cleaned_data.get("starts") and not self.data.get("time_zone"):
            self.add_error("time_zone", "Choose the time zone of your start time.")

    def start_time(self) -> datetime | None:
        return dates.instant(self.cleaned_data["starts"], self.cleaned_data["time_zone"])


@login_required
def start(request: HttpRequest, challenge: str, track: str) -> HttpResponse:
    access = find_access(request, challenge, track)
    board, viewer = access.board, access.viewer
    if not board.track.live:
        raise Http404
    if viewer.team is None and not viewer.organizer:
        return redirect_to_registration(request, challenge)
    listed = run_status.list_runs(access)
    last_url = next((each.url for each in listed if each.url and viewer.owns(each.team_id)), "")
    form = StartForm(viewer.challenge, request.POST or None, initial={"url": last_url, "time_zone": ""})
    with errors_shown(form):
        if "test" in request.POST and (address := AddressForm(viewer.challenge, request.POST)).is_valid():
            return redirect(runs.start_test(viewer, board, address.cleaned_data["url"]))
        if form.is_valid():
            return redirect(
                runs.start(viewer, board, form.cleaned_data["url"], form.start_time(), form.details())
            )
    context: dict[str, Any] = {"form": form, "runs": listed, "command": commands.live_command(board)}
    if viewer.team:
        context["quota"] = quotas.get_quota(viewer.team, board)
        context["bookable"] = not quotas.get_quota(viewer.team, board, board.phase.opens).refusal
        context["current"] = next(
            (r for r in listed if r.open and not r.test and r.team == viewer.team), None
        )
    if viewer.has_data_access:
        context["example"] = run_status.get_example(board)
    return page(request, "runs/start.html", access, **context)


def _find(request: HttpRequest, run: str) -> tuple[BoardAccess, Run]:
    viewer = identify(request, get_object_or_404(Challenge, teams__runs__public_id=run))
    found = lookups.get_run(viewer, run)
    return BoardAccess(viewer, boards.reload(found.board)), found


def show(request: HttpRequest, run: str) -> HttpResponse:
    access, found = _find(request, run)
    report, command = run_status.get_status(access.viewer, found), commands.live_command(access.board)
    own = access.viewer.owns(found.team_id)
    return page(request, "runs/run.html", access, run=found, report=report, command=command, own=own)


def latency(request: HttpRequest, run: str) -> HttpResponse:
    return download(run_status.download_latencies(_find(request, run)[1]))


@action
def resume(request: HttpRequest, run: str) -> str:
    access, found = _find(request, run)
    runs.resume(access.viewer, found, request.POST.get("url"))
    return "The run goes on from where it stopped."


@action
def end(request: HttpRequest, run: str) -> str:
    access, found = _find(request, run)
    runs.stop(found, access.viewer)
    return f"The run is {found.status}."


urlpatterns = [
    path("challenges/<challenge>/<track>/runs/", start, name="runs"),
    path("runs/<run>/", show, name="run"),
    path("runs/<run>/latency/", latency, name="run-latency"),
    path("runs/<run>/resume/", resume, name="resume-run"),
    path("runs/<run>/end/", end, name="end-run"),
]
