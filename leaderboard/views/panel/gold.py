"""A board's gold: uploading it, looking into it, and switching between its versions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from leaderboard.http import download
from leaderboard.models import Board, Gold
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import deletion, gold_summary, gold_upload, job_list, tracks
from leaderboard.services.results import rescoring
from leaderboard.views.panel.base import bound, button, link, paged, panel, saved, show
from leaderboard.views.panel.forms.tracks import GoldForm


def board_of(viewer: Viewer, track: str, phase: str) -> Board:
    return get_object_or_404(boards.for_challenge(viewer.challenge), track__slug=track, phase__slug=phase)


def _version(viewer: Viewer, track: str, phase: str, number: int) -> Gold:
    return get_object_or_404(board_of(viewer, track, phase).golds, number=number)


@panel
def upload(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> HttpResponse:
    own_track = get_object_or_404(viewer.challenge.tracks, slug=track)
    own_phase = get_object_or_404(viewer.challenge.phases, slug=phase)
    board = boards.with_related().filter(track=own_track, phase=own_phase).first()
    form = bound(request, GoldForm, own_track)
    if board is None:
        form.drop("note")

    def save() -> tuple[str, str]:
        file, note, inputs = (form.cleaned_data.get(name, "") for name in ("file", "note", "inputs"))
        if inputs in ("", own_track.inputs):
            gold = gold_upload.add(own_track, own_phase, file, viewer.user, note=note)
        else:
            files = tracks.Files(golds={own_phase: file}, note=note)
            added = tracks.update(own_track, {"inputs": inputs}, files, viewer.user)
            gold = next(each for each in added if each.board.phase == own_phase)
        return "The gold is stored. Check below how it was read.", link(
            viewer, "version", track, phase, gold.number
        )

    return saved(request, form, save) or show(
        request, "gold", viewer, form=form, own_track=own_track, own_phase=own_phase, board=board
    )


@panel
def version(request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int) -> HttpResponse:
    gold = _version(viewer, track, phase, number)
    board = gold.board
    context = {
        "board": board,
        "gold": gold,
        "summary": gold_summary.get_summary(gold),
        "in_use": gold == board.gold,
    }
    if gold != board.gold:
        changes = rescoring.preview(gold)
        context |= {
            "rows": paged(request, changes),
            "moved": sum(change.rank_before != change.rank_after for change in changes),
            "refused": sum(bool(change.errors) for change in changes),
            "missing": rescoring.missing(gold).count(),
            "working": job_list.pending(viewer.challenge).filter(kind__in=["score", "rescore"]).exists(),
        }
    return show(request, "version", viewer, titles=dict(gold.metrics), files=gold_summary.FILES, **context)


@button
def switch(request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int) -> str:
    gold = _version(viewer, track, phase, number)
    rescoring.switch(gold, viewer.user)
    if boards.reload(gold.board).gold == gold:
        return f"The board uses {gold}."
    return f"The board switches to {gold} as soon as every entry is re-scored."


@panel
def file(request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int, key: str) -> HttpResponse:
    return download(gold_summary.download_file(_version(viewer, track, phase, number), key, viewer.user))


@button
def delete(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> str:
    deletion.delete(board_of(viewer, track, phase), viewer.user)
    return "The gold is deleted, so this track is no longer in this phase."
