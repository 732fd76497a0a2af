"""A track's settings, and what a change to them means for its gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction

from leaderboard.models import Board, Challenge, Entry, Gold, StoredFile, Track, User
from leaderboard.models.tracks import ScoringOptions
from leaderboard.services import audit, boards, editing
from leaderboard.services.access import leak_checks
from leaderboard.services.challenges import deletion, gold_upload
from leaderboard.services.editing import Changes, Values
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import loading
from scoring.files import File
from scoring.problems import InputError
from scoring.tasks import task_class

SCORING_OPTIONS = {option.name for option in ScoringOptions._meta.get_fields()}


@dataclass(frozen=True)
class Files:
    data: Mapping[str, File | None] = field(default_factory=dict)
    """By field, such as "ontology". None removes the file."""
    downloads: Sequence[File] = ()
    dropped_downloads: Sequence[int] = ()
    golds: Mapping[int, File] = field(default_factory=dict)
    """By board: gold that has to arrive together with the new settings, as neither fits the old."""


def metrics(track: Track) -> dict[str, str]:
    """What it can be ranked by. Some metrics depend on the gold, as span F1 does on BIO tags."""
    if board := boards.with_related().filter(track=track).first():
        return dict(board.current.metrics)
    return {name: metric.title for name, metric in task_class(track.task).metrics.items()}


def has_entries(track: Track) -> bool:
    return Entry.objects.filter(board__track=track).exists()


@transaction.atomic
def create(challenge: Challenge, values: Values, files: Files, by: User | None) -> Track:
    challenge.lock()
    track = Track(challenge=challenge)
    changes = _save(track, {**values, "slug": editing.free_slug(challenge.tracks.all(), values)}, files)
    audit.record(challenge, by, f"Added the track “{track}”, with the task {track.task}")
    _record_acceptance(track, changes, by)
    return track


@transaction.atomic
def update(track: Track, values: Values, files: Files, by: User | None) -> list[Gold]:
    """Returns the new gold versions that wait for a switch, as their boards have entries."""
    challenge = track.challenge
    challenge.lock()
    track = challenge.tracks.get(pk=track.pk)
    changes = _save(track, editing.with_slug(track, challenge.tracks.all(), values), files)
    own_boards = list(boards.with_related().filter(track=track))
    _refuse_frozen(track, own_boards, changes)
    editing.record(challenge, by, f"the track “{track}”", changes)
    _record_acceptance(track, changes, by)

    rescored = {"task", *SCORING_OPTIONS} & changes.keys()
    renewed = [
        (board, files.golds.get(board.pk) or (board.next_gold or board.current).file.read())
        for board in own_boards
        if not board.phase.final and (rescored or board.pk in files.golds)
    ]
    if "task" in changes:
        for board in own_boards:
            deletion.drop_board(board)
    versions = [_renew(track, board, file, sorted(rescored), by) for board, file in renewed]
    if {"rank_by", "block"} & changes.keys():
        gold_upload.check_track(track)
    _check_secrecy(track, changes)
    boards.invalidate_and_refresh(boards.with_related().filter(track=track))
    return [gold for gold in versions if gold.board.gold != gold]


def _save(track: Track, values: Values, files: Files) -> Changes:
    task = task_class(values.get("task", track.task))
    values = dict(values)
    if task.name != track.task and values.get("rank_by") not in task.metrics:
        values["rank_by"] = next(iter(task.metrics))
    if not task.needs_role:
        values["role"] = ""
    for name, file in files.data.items():
        before = getattr(track, name)
        if not (file and before and file.sha256 == before.sha256):
            values[name] = file and StoredFile.keep(file)
    changes = editing.apply(track, values)
    task(loading.options(track))  # Refuses a bad ontology now, before there is gold to blame.
    track.save()

    before = [download.file.name for download in track.downloads.all()]
    track.downloads.filter(pk__in=files.dropped_downloads).delete()
    for file in files.downloads:
        track.downloads.create(file=StoredFile.keep(file))
    if files.downloads or files.dropped_downloads:
        changes["downloads"] = ", ".join(before), ", ".join(map(str, track.downloads.all()))
    return changes


def _refuse_frozen(track: Track, own_boards: list[Board], changes: Changes) -> None:
    if {"task", "live"} & changes.keys() and has_entries(track):
        raise Conflict(
            "This track has entries, so its task and whether it is live cannot change. "
            "Add a new track, and retire this one."
        )
    if {"task", "block"} & changes.keys() and any(board.phase.final for board in own_boards):
        raise Conflict(
            "This track has published results, whose intervals and tests depend on its task and its block. "
            "Retract them first."
        )


def _record_acceptance(track: Track, changes: Changes, by: User | None) -> None:
    if "reveals_accepted" in changes and track.reveals_accepted:
        accepted = f"Accepted that the inputs of “{track}” may give away what another track scores"
        audit.record(track.challenge, by, accepted)


def _renew(track: Track, board: Board, file: File, options: list[str], by: User | None) -> Gold:
    note = f"New settings: {', '.join(options).replace('_', ' ')}" if options else ""
    try:
        return gold_upload.add(track, board.phase, file, by, note=note)
    except InputError as error:
        raise UserError(
            f"The gold of “{board}” does not fit these settings. Fix them, or give new gold with them "
            f"under “New gold”. {error}"
        ) from error


def _check_secrecy(track: Track, changes: Changes) -> None:
    try:
        leak_checks.check(track.challenge)
    except Conflict as error:
        if "live" not in changes:
            raise
        raise Conflict(
            f"{error} To change both, delete the gold of one, and upload it again after."
        ) from error
