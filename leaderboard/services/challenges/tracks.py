"""A track's settings, and what a change to them means for its gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from leaderboard.models import Board, Challenge, Entry, Gold, Phase, StoredFile, Track, User
from leaderboard.models.tracks import FORMAT
from leaderboard.services import audit, boards, editing
from leaderboard.services.access import leak_checks
from leaderboard.services.challenges import deletion
from leaderboard.services.challenges.gold_plan import SCORING_OPTIONS, GoldPlan
from leaderboard.services.challenges.snapshot import retrying
from leaderboard.services.editing import Changes, Values
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import download_checks, loading
from scoring.blocks import propose_blocks
from scoring.counts import Metric
from scoring.files import File
from scoring.formats.declaration import Declaration
from scoring.group_means import prefer_mean
from scoring.outside import CUSTOM
from scoring.outside.metrics import make_metrics
from scoring.problems import InputError
from scoring.tasks import task_class
from scoring.testset import TestSet


@dataclass(frozen=True)
class Files:
    data: Mapping[str, File | None] = field(default_factory=dict)
    """By field, such as "ontology". None removes the file."""
    downloads: Sequence[File] = ()
    dropped_downloads: Sequence[int] = ()
    golds: Mapping[Phase, File] = field(default_factory=dict)
    """Gold that has to arrive together with the new settings, as neither fits the old."""
    declarations: Mapping[Phase, Declaration] = field(default_factory=dict)
    """The roles of that gold's fields, where a person has chosen them."""
    note: str = ""
    """What that gold corrects."""


def list_metrics(track: Track) -> dict[str, str]:
    """What it can be ranked by. Some metrics depend on the gold, as span F1 does on BIO tags."""
    if board := boards.with_related().filter(track=track).first():
        return dict(board.current.metrics)
    return {
        name: metric.title
        for name, metric in list_declared_metrics(track.task, track.outside_metrics).items()
    }


def list_declared_metrics(task: str, outside_metrics: Sequence[Mapping[str, Any]]) -> dict[str, Metric]:
    """Those that are known without the gold. The first ranks by default."""
    own = task_class(task).metrics
    if found := {**own, **make_metrics(outside_metrics, own)}:
        return found
    raise UserError("A custom track needs the metrics that your program gives. List at least one.")


def has_entries(track: Track) -> bool:
    return Entry.objects.filter(board__track=track).exists()


def needs_live(track: Track) -> bool:
    """Whether a download of its inputs would answer its own task, which nobody has accepted."""
    return task_class(track.task).inputs_hold_answers and not (track.live or track.reveals_accepted)


def has_open_block_question(track: Track, test_set: TestSet) -> bool:
    """Whether items seem to belong together, and nobody has said whether they do."""
    return not track.block and test_set.block_name() == "item" and bool(propose_blocks(test_set.items))


def propose_metric(track: Track, golds: Sequence[Gold]) -> str:
    """The task's default gives way to the one for these golds. Where they have groups, each counts alike."""
    offered = [name for name, _ in golds[0].metrics if all(name in dict(gold.metrics) for gold in golds)]
    is_default = track.rank_by in list(task_class(track.task).metrics)[:1]
    return prefer_mean(offered[0] if is_default else track.rank_by, offered)


def create(challenge: Challenge, values: Values, files: Files, by: User | None) -> Track:
    track = Track(challenge=challenge)
    _apply(track, values, files)
    downloads = list(map(StoredFile.write, files.downloads))
    with transaction.atomic():
        challenge.lock()
        track.slug = editing.free_slug(challenge.tracks.all(), values)
        _save(track, downloads, ())
        live = ", evaluated live" if track.live else ""
        audit.record(challenge, by, f"Added the track “{track}”, with the task {track.task}{live}")
        if track.reveals_accepted:
            record_acceptance(track, by)
    download_checks.start(challenge)
    return track


def update(track: Track, values: Values, files: Files, by: User | None) -> list[Gold]:
    """Returns the new gold versions. Those whose boards have entries wait for a switch."""
    return retrying(lambda: _update(track, values, files, by))


def _update(track: Track, values: Values, files: Files, by: User | None) -> list[Gold]:
    challenge = track.challenge
    restarts = "task" in values and not challenge.tracks.filter(pk=track.pk, task=values["task"]).exists()
    plan = GoldPlan(challenge, without=track if restarts else None)
    track = editing.reload(track, values)
    changes = _apply(track, editing.with_slug(track, challenge.tracks.all(), values), files)
    own_boards = list(boards.with_related().filter(track=track))
    _refuse_frozen(track, own_boards, changes)
    downloads = list(map(StoredFile.write, files.downloads))

    rescored = {"task", "inputs", *SCORING_OPTIONS} & changes.keys()
    if task_class(track.task).live_options:
        rescored |= {"live"} & changes.keys()
    renewed = {
        board.phase: (board.next_gold or board.current).file.read()
        for board in own_boards
        if rescored and not board.phase.final
    }
    settings = f"New settings: {', '.join(sorted(rescored)).replace('_', ' ')}" if rescored else ""
    for phase, file in (renewed | dict(files.golds)).items():
        try:
            plan.add(
                track, phase, file, note=files.note or settings, declaration=files.declarations.get(phase)
            )
        except InputError as error:
            if phase in files.golds:
                raise
            raise UserError(
                f"The gold of “{track} ({phase})” does not fit these settings. Fix them, or give new gold "
                f"with them under “New gold”. {error}"
            ) from error
    if {"rank_by", "block"} & changes.keys():
        plan.check_track(track)
    if "block" in changes:
        plan.keep_blocks_whole(track)

    with transaction.atomic():
        plan.lock()
        changes |= _save(track, downloads, files.dropped_downloads)
        editing.record(challenge, by, f"the track “{track}”", changes)
        if track.reveals_accepted and "reveals_accepted" in changes:
            record_acceptance(track, by)
        for board in own_boards if restarts else ():
            deletion.drop_board(board)
        plan.save(by)
        _check_secrecy(track, changes)
        boards.invalidate_and_refresh(boards.with_related().filter(track=track))
    download_checks.start(challenge)
    return plan.added


def _apply(track: Track, values: Values, files: Files) -> Changes:
    """Set and check the new values, and store their files. No row is saved."""
    task = task_class(values.get("task", track.task))
    values = dict(values)
    known = list_declared_metrics(task.name, values.get("outside_metrics", track.outside_metrics))
    rank_by, dropped = values.get("rank_by", track.rank_by), {each["name"] for each in track.outside_metrics}
    # The old task's default was nobody's choice, though the new task may have that metric too.
    is_default = bool(track.task) and rank_by in list(task_class(track.task).metrics)[:1]
    if (rank_by not in known or is_default) and (task.name != track.task or rank_by in dropped):
        values["rank_by"] = next(iter(known))
    if task.name != track.task:
        declared = {option.name for option in task.declared_options}
        kept = {name: value for name, value in track.options.items() if name in declared}
        values = {"options": kept, **values, "shown_metrics": [], "format": FORMAT}
    for name, file in files.data.items():
        before = getattr(track, name)
        if not (file and before and file.sha256 == before.sha256):
            values[name] = file and StoredFile.write(file)
    changes = editing.apply(track, values)
    if needs_live(track) and {"task", "live", "reveals_accepted"} & changes.keys():
        if "task" not in changes:
            raise Conflict(
                f"In a download for {track.task}, the later turns answer the task. Evaluate this track "
                "live, or accept that its inputs give away answers."
            )
        changes |= editing.apply(track, {"live": True})
    if track.live and track.task == CUSTOM:
        raise Conflict("A custom track takes files, and cannot be evaluated live.")
    task(loading.options(track))  # Refuses a bad ontology now, before there is gold to blame.
    return changes


def _save(track: Track, downloads: Sequence[StoredFile], dropped: Sequence[int]) -> Changes:
    editing.save_with_files(track)
    before = ", ".join(map(str, track.downloads.all()))
    track.downloads.filter(pk__in=dropped).delete()
    for file in downloads:
        file.save()
        track.downloads.create(file=file)
    return {"downloads": (before, ", ".join(map(str, track.downloads.all())))} if downloads or dropped else {}


def _refuse_frozen(track: Track, own_boards: list[Board], changes: Changes) -> None:
    if {"task", "live", "inputs"} & changes.keys() and has_entries(track):
        raise Conflict(
            "This track has entries, so its task, where teams get its inputs, and whether it is live "
            "cannot change. Add a new track, and retire this one."
        )
    if {"task", "block"} & changes.keys() and any(board.phase.final for board in own_boards):
        raise Conflict(
            "This track has published results, whose intervals and tests depend on its task and its block. "
            "Retract them first."
        )


def record_acceptance(track: Track, by: User | None) -> None:
    accepted = f"Accepted that the inputs of “{track}” may give away its own answers or another track's"
    audit.record(track.challenge, by, accepted)


def _check_secrecy(track: Track, changes: Changes) -> None:
    try:
        leak_checks.check(track.challenge)
    except Conflict as error:
        if "live" not in changes:
            raise
        raise Conflict(
            f"{error} To change both, delete the gold of one, and upload it again after."
        ) from error
