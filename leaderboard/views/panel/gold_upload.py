"""Uploading gold, and the questions about a file that could not be read."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from leaderboard.models import Gold, StoredFile, Track
from leaderboard.models.gold import GoldDraft
from leaderboard.services import boards
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.challenges import gold_drafts, task_advice
from leaderboard.services.errors import Conflict
from leaderboard.services.gold import declarations, loading
from leaderboard.views.panel.base import bound, link, panel, saved, show
from leaderboard.views.panel.forms.base import Form
from leaderboard.views.panel.forms.gold import DraftForm, RolesForm, TaskForm
from leaderboard.views.panel.forms.gold_upload import UploadForm
from scoring.formats.declaration import Declaration
from scoring.problems import InputError
from scoring.tasks.base import Options

Save = Callable[[], tuple[str, str]]


def announce(viewer: Viewer, gold: Gold) -> tuple[str, str]:
    board = gold.board
    page = link(viewer, "version", board.track.slug, board.phase.slug, gold.number)
    return "The gold is stored. Check below how it was read.", page


def describe_reading(roles: RolesForm, file: StoredFile) -> dict[str, Any]:
    """What a page shows of how a file is read."""
    task, is_fixed = roles.initial["task"], roles.fields["task"].disabled
    return {
        "roles": roles,
        "sha256": file.sha256,
        "lines": declarations.list_doubtful_lines(file, roles.found),
        "advice": None if is_fixed else task_advice.get_advice(task, file, roles.found),
    }


def _outline(draft: GoldDraft) -> tuple[Track, str, StoredFile, Declaration | None]:
    """The arguments of its `DraftForm`."""
    track, task = draft.track, draft.task or draft.track.task
    options = loading.options(track) if task == track.task else Options()
    found = None
    with suppress(InputError):  # The task may lack an option or an ontology, as the draft's problems say.
        found = declarations.outline(task, draft.file.read(), options)
    return track, task, draft.file, found


def _answer_form(request: HttpRequest, viewer: Viewer, draft: GoldDraft) -> tuple[Form, Save]:
    """The form that was sent about a draft."""
    form: Form = (
        TaskForm(data=request.POST)
        if "use" in request.POST
        else DraftForm(*_outline(draft), data=request.POST, files=request.FILES)
    )

    def save() -> tuple[str, str]:
        file = draft.file.read()
        if not isinstance(form, DraftForm):
            draft.task = form.cleaned_data["use"]
            return announce(viewer, gold_drafts.submit(draft, file, viewer.user))
        draft.task = form.new_task() or draft.task
        declaration = None if form.new_task() else form.declaration()
        ontology = form.cleaned_data.get("ontology")
        gold = gold_drafts.submit(draft, file, viewer.user, declaration, form.values(), ontology)
        return announce(viewer, gold)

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
        return announce(viewer, gold_drafts.submit(fresh, file, viewer.user))

    save: Save = save_upload
    if {"file", "folder"} & request.FILES.keys() or "sha256" not in request.POST:
        form = bound(request, UploadForm, own_track, drafts.first())
    elif not (answered := drafts.filter(file__sha256=request.POST["sha256"].replace("\0", "")).first()):
        raise Conflict("This file has been read, replaced or discarded since you opened the page.")
    elif "discard" in request.POST:
        gold_drafts.discard(answered, viewer.user)
        return redirect(request.path)
    else:
        form, save = _answer_form(request, viewer, answered)
    if response := saved(request, form, save):
        return response

    context: dict[str, Any] = {"problems": list(form.non_field_errors())}
    if draft := drafts.first():
        is_kept = isinstance(form, DraftForm) and form.initial["task"] == (draft.task or own_track.task)
        roles = form if is_kept and isinstance(form, DraftForm) else DraftForm(*_outline(draft))
        context = describe_reading(roles, draft.file) | {
            "draft": draft,
            "problems": context["problems"] or draft.problems,
        }
    return show(
        request,
        "gold",
        viewer,
        form=form,
        upload=form if isinstance(form, UploadForm) else UploadForm(own_track, draft),
        own_track=own_track,
        own_phase=own_phase,
        board=boards.with_related().filter(track=own_track, phase=own_phase).first(),
        **context,
    )
