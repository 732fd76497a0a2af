"""A board's gold: uploading it, looking into it, and switching between its versions."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from leaderboard.http import download
from leaderboard.models import Board, Gold, StoredFile, Track
from leaderboard.models.gold import GoldDraft
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import deletion, gold_drafts, gold_summary, job_list, task_advice, tracks
from leaderboard.services.errors import Conflict
from leaderboard.services.gold import declarations, loading
from leaderboard.services.results import rescoring
from leaderboard.services.results.metrics import describe_metrics
from leaderboard.views.panel.base import bound, button, link, paged, panel, saved, show
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.gold import RolesForm, TaskForm, UploadForm, VersionForm
from scoring.formats.declaration import Declaration
from scoring.problems import InputError
from scoring.tasks.base import Options

Save = Callable[[], tuple[str, str]]


def board_of(viewer: Viewer, track: str, phase: str) -> Board:
    return get_object_or_404(boards.for_challenge(viewer.challenge), track__slug=track, phase__slug=phase)


def _version(viewer: Viewer, track: str, phase: str, number: int) -> Gold:
    return get_object_or_404(board_of(viewer, track, phase).golds, number=number)


def _stored(viewer: Viewer, gold: Gold) -> tuple[str, str]:
    board = gold.board
    page = link(viewer, "version", board.track.slug, board.phase.slug, gold.number)
    return "The gold is stored. Check below how it was read.", page


def _reading(roles: RolesForm, file: StoredFile) -> dict[str, Any]:
    """What a page shows of how a file is read."""
    task, is_fixed = roles.initial["task"], roles.fields["task"].disabled
    return {
        "roles": roles,
        "sha256": file.sha256,
        "lines": declarations.list_doubtful_lines(file, roles.found),
        "advice": None if is_fixed else task_advice.get_advice(task, file, roles.found),
    }


def _outline(draft: GoldDraft) -> tuple[Track, str, str, Declaration | None]:
    """The arguments of its `RolesForm`."""
    track, task = draft.track, draft.task or draft.track.task
    options = loading.options(track) if task == track.task else Options()
    found = None
    with suppress(InputError):  # The task may lack an option or an ontology, as the draft's problems say.
        found = declarations.outline(task, draft.file.read(), options)
    return track, task, draft.file.name, found


def _answer_form(request: HttpRequest, viewer: Viewer, draft: GoldDraft) -> tuple[Form, Save]:
    """The form that was sent about a draft."""
    form: Form = (
        TaskForm(data=request.POST)
        if "use" in request.POST
        else RolesForm(*_outline(draft), data=request.POST)
    )

    def save() -> tuple[str, str]:
        task = form.new_task() if isinstance(form, RolesForm) else form.cleaned_data["use"]
        declaration = form.declaration() if isinstance(form, RolesForm) and not task else None
        draft.task = task or draft.task
        return _stored(viewer, gold_drafts.submit(draft, draft.file.read(), viewer.user, declaration))

    return form, save


@panel
def upload(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> HttpResponse:
    own_track = get_object_or_404(viewer.challenge.tracks, slug=track)
    own_phase = get_object_or_404(viewer.challenge.phases, slug=phase)
    drafts = GoldDraft.objects.filter(track=own_track, phase=own_phase)
    form: Form

    def save_upload() -> tuple[str, str]:
        file, note, inputs = (form.cleaned_data.get(name, "") for name in ("file", "note", "inputs"))
        task = drafts.values_list("task", flat=True).first() or ""
        fresh = GoldDraft(track=own_track, phase=own_phase, note=note, task=task, inputs=inputs)
        return _stored(viewer, gold_drafts.submit(fresh, file, viewer.user))

    save: Save = save_upload
    if request.FILES or "sha256" not in request.POST:
        form = bound(request, UploadForm, own_track)
    elif not (answered := drafts.filter(file__sha256=request.POST["sha256"].replace("\0", "")).first()):
        raise Conflict("This file has been read, replaced or discarded since you opened the page.")
    elif "discard" in request.POST:
        gold_drafts.discard(answered, viewer.user)
        return redirect(request.path)
    else:
        form, save = _answer_form(request, viewer, answered)
    if response := saved(request, form, save):
        return response

    context: dict[str, Any] = {"problems": form.non_field_errors()}
    if draft := drafts.first():
        is_kept = isinstance(form, RolesForm) and form.initial["task"] == (draft.task or own_track.task)
        roles = form if is_kept and isinstance(form, RolesForm) else RolesForm(*_outline(draft))
        context = _reading(roles, draft.file) | {
            "draft": draft,
            "problems": context["problems"] or draft.problems,
        }
    return show(
        request,
        "gold",
        viewer,
        form=form,
        upload=form if isinstance(form, UploadForm) else UploadForm(own_track),
        own_track=own_track,
        own_phase=own_phase,
        board=boards.with_related().filter(track=own_track, phase=own_phase).first(),
        **context,
    )


def _change_task(viewer: Viewer, gold: Gold, task: str) -> tuple[str, str]:
    track, phase = gold.board.track, gold.board.phase
    try:
        draft = GoldDraft(track=track, phase=phase, task=task)
        return _stored(viewer, gold_drafts.submit(draft, gold.file.read(), viewer.user))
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
    context = _reading(form, gold.file) | {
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
            or describe_metrics(board.current)[board.metric],
            "rows": paged(request, changes),
            "moved": sum(change.rank_before != change.rank_after for change in changes),
            "refused": sum(bool(change.errors) for change in changes),
            "missing": rescoring.missing(gold).count(),
            "working": job_list.pending(viewer.challenge)
            .filter(kind__in=["score", "rescore", "scorer"])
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
def file(request: HttpRequest, viewer: Viewer, track: str, phase: str, number: int, key: str) -> HttpResponse:
    return download(gold_summary.download_file(_version(viewer, track, phase, number), key, viewer.user))


@button
def delete(request: HttpRequest, viewer: Viewer, track: str, phase: str) -> str:
    deletion.delete(board_of(viewer, track, phase), viewer.user)
    return "The gold is deleted, so this track is no longer in this phase."
