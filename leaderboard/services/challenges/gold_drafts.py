"""Uploaded gold that is kept while its organizer says how it is meant."""

from django.db import transaction

from leaderboard.models import Gold, StoredFile, User
from leaderboard.models.gold import GoldDraft
from leaderboard.services import audit
from leaderboard.services.challenges import gold_upload, tracks
from leaderboard.services.editing import Values
from scoring.files import File
from scoring.findings import input_error
from scoring.formats.declaration import Declaration
from scoring.outside import CUSTOM
from scoring.problems import InputError


def submit(
    draft: GoldDraft,
    file: File,
    by: User | None,
    declaration: Declaration | None = None,
    settings: Values | None = None,
    ontology: File | None = None,
) -> Gold:
    """Make the file the next version of the gold or, if it cannot be read, keep it as the draft and raise.

    The draft may be unsaved. Its `task` and `inputs`, the `settings` and the `ontology` become the track's
    only together with the gold.
    """
    track, phase = draft.track, draft.phase
    wanted = {"task": draft.task or track.task, "inputs": draft.inputs or track.inputs, **(settings or {})}
    values = {name: value for name, value in wanted.items() if value != getattr(track, name)}
    is_first = "task" in values or not track.boards.exists()
    try:
        if wanted["task"] == CUSTOM and not wanted.get("outside_metrics", track.outside_metrics):
            raise input_error("", "The site must know which metrics your program gives", "List them below.")
        if values or ontology:
            roles = {phase: declaration} if declaration else {}
            data = {"ontology": ontology} if ontology else {}
            files = tracks.Files(data, golds={phase: file}, declarations=roles, note=draft.note)
            gold = next(each for each in tracks.update(track, values, files, by) if each.board.phase == phase)
        else:
            gold = gold_upload.add(track, phase, file, by, note=draft.note, declaration=declaration)
    except InputError as error:
        draft.problems = list(map(str, error.problems))
        _keep(draft, StoredFile.write(file))
        raise
    _delete(draft)
    if is_first:
        _choose_metric(gold, by)
    return gold


def _choose_metric(gold: Gold, by: User | None) -> None:
    track = gold.board.track
    metric = tracks.propose_metric(track, [gold])
    if metric != track.rank_by and track.boards.count() == 1:
        tracks.update(track, {"rank_by": metric}, tracks.Files(), by)


@transaction.atomic
def _keep(draft: GoldDraft, file: StoredFile) -> None:
    _delete(draft)
    file.save()
    draft.pk, draft.file = None, file
    draft.save()


@transaction.atomic
def _delete(draft: GoldDraft) -> None:
    """Whichever draft its track and phase have now."""
    draft.track.challenge.lock()
    for stored in GoldDraft.objects.filter(track=draft.track, phase=draft.phase).select_related("file"):
        stored.delete()
        stored.file.delete()


@transaction.atomic
def discard(draft: GoldDraft, by: User | None) -> None:
    audit.record(draft.track.challenge, by, f"Discarded {draft}, which was meant as gold of “{draft.track}”")
    _delete(draft)
