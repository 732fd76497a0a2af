"""The organizers' own scorers: their tokens, their last calls, and what their programs printed."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import gold_upload, job_list
from leaderboard.services.errors import Conflict
from leaderboard.services.outside import versions
from leaderboard.services.scorers import programs, status, tokens
from leaderboard.views.base import paged
from leaderboard.views.panel.base import bound, button, panel, show
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.gold import board_of


class TokenForm(Form):
    name = forms.CharField(max_length=80, help_text="Such as the machine that will use it.")


@panel
def scorers(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    challenge, form, secret = viewer.challenge, bound(request, TokenForm), ""
    if form.is_valid():
        secret, form = tokens.issue(challenge, form.cleaned_data["name"], viewer.user), TokenForm()
    rows = paged(request, status.list_runs(challenge))
    response = show(
        request,
        "scorers",
        viewer,
        form=form,
        secret=secret,
        statuses=status.list_boards(challenge),
        without_gold=status.list_without_gold(challenge),
        tokens=challenge.scorer_tokens.prefetch_related("calls__track"),
        rows=rows,
        runs=job_list.list_jobs(list(rows)),
    )
    response["Cache-Control"] = "no-store"
    return response


@button
def revoke(request: HttpRequest, viewer: Viewer, scorer: str) -> str:
    tokens.revoke(get_object_or_404(viewer.challenge.scorer_tokens, public_id=scorer), viewer.user)
    return "The token is revoked."


@button
def score_again(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> str:
    gold = programs.score_again(board_of(viewer, track, phase), viewer.user)
    return f"All entries are scored again, as {gold} of the gold. Look at the changes, and then switch."


@button
def keep_gold(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> str:
    for each_track, each_phase in status.list_without_gold(viewer.challenge):
        if (each_track.slug, each_phase.slug) == (track, phase):
            file = versions.make_placeholder(each_track, each_phase, list(viewer.challenge.phases.all()))
            gold_upload.add(each_track, each_phase, file, viewer.user)
            return "The track is in this phase now. Give your scorer the gold with --ref."
    raise Conflict("Only a custom track that has no gold in this phase can keep it off the site.")


urlpatterns = [
    path("", scorers, name="panel-scorers"),
    path("tokens/<scorer>/revoke/", revoke, name="panel-revoke-scorer"),
    path("again/<track>/<phase>/", score_again, name="panel-score-again"),
    path("off-site/<track>/<phase>/", keep_gold, name="panel-keep-gold"),
]
