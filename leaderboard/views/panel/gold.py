"""A board's gold: looking into it, changing how it is read, and switching between its versions."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from leaderboard.http import download
from leaderboard.models import Board, Gold
from leaderboard.models.gold import GoldDraft
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import deletion, gold_drafts, gold_summary, tracks
from leaderboard.services.gold import declarations, loading
from leaderboard.services.jobs.kinds import RescoreEntry, RunScorer, ScoreEntry
from leaderboard.services.results import rescoring
from leaderboard.services.results.metrics import describe_metrics, describe_ranking_metric
from leaderboard.views.base import paged
from leaderboard.views.panel.base import bound, button, link, panel, saved, show
from leaderboard.views.panel.forms.gold import TaskForm, VersionForm
from leaderboard.views.panel.gold_upload import announce, describe_reading
from scoring.problems import InputError


def board_of(viewer: Viewer, track: str, phase: str) -> Board:
    return get_object_or_404(boards.for_challenge(viewer.challenge), track__slug=track, phase__slug=phase)


def _version(viewer: Viewer, track: str, phase: str, number: int) -> Gold:
    return get_object_or_404(board_of(viewer, track, phase).golds, number=number)


def _change_task(viewer: Viewer, gold: Gold, task: str) -> tuple[str, str]:
    track, phase = gold.board.track, gold.board.phase
    draft, file = GoldDraft(track=track, phase=phase, task=task), gold.file.read()
    declaration = declarations.carry_over(gold.task, file, loading.options(gold), task)
    try:
        return announce(viewer, gold_drafts.submit(draft, file, viewer.user, declaration))
    except InputError:
        return "The task changes once the gold can be read for it.", link(
            viewer, "gold", track.slug, phase.slug
        )


def _save_version(viewer: Viewer, gold: Gold, form: VersionForm) -> tuple[str, str]:
    if task := form.new_task():
        return _change_task(viewer, gold, task)
    track, phase, files = gold.board.track, gold.board.phase, tracks.Files()
    if form.has_new_roles() and (declaration := form.declaration()):
        files = tracks.Files(
            golds={phase: gold.file.read()}, declarations={phase: declaration}, note="New roles"
        )
    added = tracks.update(track, form.values(), files, viewer.user)
    shown = next((each for each in added if each.board.phase == phase), gold)
    return "Saved.", link(viewer, "version", track.slug, phase.slug, shown.number)


@panel
def version(request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int) -> HttpResponse:
    gold = _version(viewer, track, phase, number)
    board = gold.board
    if "use" in request.POST and (button_form := TaskForm(data=request.POST)).is_valid():
        message, onward = _change_task(viewer, gold, button_form.cleaned_data["use"])
        messages.success(request, message)
        return redirect(onward)
    form = bound(request, VersionForm, gold, loading.open_gold(gold).original)
    if response := saved(request, form, lambda: _save_version(viewer, gold, form)):
        return response
    context = describe_reading(form, gold.file) | {
        "form": form,
        "board": board,
        "gold": gold,
        "summary": None if gold.is_custom else gold_summary.get_summary(gold),
        "in_use": gold == board.gold,
    }
    if gold != board.gold:
        changes = rescoring.preview(gold)
        context |= {
            "new_metric": describe_metrics(gold).get(gold.rank_by or board.track.rank_by)
            or describe_ranking_metric(board),
            "rows": paged(request, changes),
            "moved": sum(change.rank_before != change.rank_after for change in changes),
            "refused": sum(bool(change.errors) for change in changes),
            "missing": rescoring.missing(gold).count(),
            "working": viewer.challenge.jobs.pending()
            .filter(kind__in=[ScoreEntry.kind, RescoreEntry.kind, RunScorer.kind])
            .exists(),
        }
    return show(
        request, "version", viewer, titles=dict(gold.metrics), files=gold_summary.list_files(gold), **context
    )


@button
def switch(request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int) -> str:
    gold = _version(viewer, track, phase, number)
    rescoring.switch(gold, viewer.user)
    if boards.reload(gold.board).gold == gold:
        return f"The board uses {gold}."
    return f"The board switches to {gold} as soon as every entry is re-scored."


@panel
def download_file(
    request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int, key: str
) -> HttpResponse:
    return download(gold_summary.download_file(_version(viewer, track, phase, number), key, viewer.user))


@button
def delete(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> str:
    deletion.delete(board_of(viewer, track, phase), viewer.user)
    return "The gold is deleted, so this track is no longer in this phase."
