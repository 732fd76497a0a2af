"""An entry as one viewer gets it, on a page or in the API."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import msgspec

from leaderboard.models import Entry, Run, Team
from leaderboard.services.access.visibility import BoardAccess, EntryAuthor
from leaderboard.services.entries import columns
from leaderboard.services.gold import loading
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import ScoreEntry
from leaderboard.services.outside import requests
from leaderboard.services.results import board_table, evaluation, final_entries
from leaderboard.services.results.groups import get_group_scores
from leaderboard.services.results.metrics import get_metrics
from scoring.files import File
from scoring.scores import foreign_names
from scoring.statistics import Interval


@dataclass
class EntryDetail:
    """What the viewer may not see is left empty."""

    id: str
    status: str
    track: str
    phase: str
    team: str
    name: str
    citation: str | None
    baseline: bool
    date: date
    seen_inputs: bool
    """Whether another live run had shown its team the test inputs."""
    run: str | None = None
    run_state: str | None = None
    """Its run's status, or "booked" until the run's start time."""
    received: datetime | None = None
    description: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float | None] | None = None
    printed_metrics: dict[str, str] | None = None
    """Each with as many decimals as the board shows."""
    groups: dict[str, dict[str, float | None]] | None = None
    """By group and metric, for the groups that it has."""
    part: str | None = None
    """Of the test set, for the metrics: "public", "private" or "all"."""
    interval: Interval | None = None
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    questions: list[dict[str, Any]] = field(default_factory=list)
    """For a refused file: each role whose column is unclear, with the candidates and their first values."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column that its sender chose for each role."""
    file_name: str | None = None
    uploader: str | None = None
    """The email address of the member who sent it."""
    place_in_queue: int | None = None
    waits_for_scorer: bool = False
    """Whether it waits for the organizers' own scoring program."""
    chosen: bool | None = None
    withdrawn: bool | None = None
    counts: bool | None = None
    """Whether it counts in the official result, or would if that came now."""
    repeated: bool = False
    """In the answer to an upload: whether it found an earlier entry, and so made none."""


def get_detail(access: BoardAccess, entry: Entry) -> EntryDetail:
    scored = entry.status == Entry.Status.SCORED and access.sees_messages(entry)
    detail = _describe(
        access, entry, _official_ids(access, entry.team_id) if scored else set(), _members(entry.team)
    )
    if scored and entry.file and access.board.current.ontology_id is None:
        # It depends on the gold, so it comes from the breakdowns that this viewer may see, and is not stored.
        hints = foreign_names(entry.file.name, get_breakdowns(access, entry))
        detail.warnings = [*detail.warnings, *map(str, hints)]
    return detail


def _describe(
    access: BoardAccess, entry: Entry, official: set[int], members: dict[int | None, str]
) -> EntryDetail:
    board, author, result = access.board, EntryAuthor.of(entry), entry.result
    detail = EntryDetail(
        id=entry.public_id,
        status=entry.status,
        track=board.track.slug,
        phase=board.phase.slug,
        team=access.team_name(author),
        name=access.entry_name(author),
        citation=author.citation if board.challenge.anonymous and entry.number is not None else None,
        baseline=entry.baseline,
        date=entry.received.date(),
        seen_inputs=entry.seen_inputs,
    )
    if access.sees_names(author):
        detail.description, detail.fields = entry.description, entry.fields
    if result and access.sees_scores(entry):
        scores = result.metrics[access.part]
        scales = {name: each.scale for name, each in get_metrics(board.current).items() if name in scores}
        detail.part, detail.metrics = access.part_name, {name: scores[name] for name in scales}
        detail.printed_metrics = {name: scale.format(scores[name]) for name, scale in scales.items()}
        detail.groups = get_group_scores(result, access.part)
        detail.interval = board_table.interval(access, result.pk)
    if access.sees_messages(entry):
        detail.received, detail.withdrawn = entry.received, bool(entry.withdrawn)
        detail.chosen = entry.chosen and not entry.withdrawn
        detail.columns, detail.questions = entry.columns, msgspec.to_builtins(columns.list_questions(entry))
        detail.uploader = members.get(entry.user_id)
        if entry.file and not entry.live:
            detail.file_name = entry.file.name
            if entry.number is None:
                detail.name = str(entry)
        if entry.live and (run := Run.objects.filter(entry=entry).first()):
            detail.run, detail.run_state = run.public_id, run.state
        if entry.status == Entry.Status.INVALID and entry.live and entry.file_id is None:
            detail.errors = ["The run ended before it had answered any turn that is scored."]
        elif entry.status == Entry.Status.FAILED:
            detail.errors = [evaluation.failure(entry)]
        elif result:
            detail.errors, detail.warnings, detail.notes = result.errors, result.warnings, result.remarks
        if entry.status == Entry.Status.QUEUED:
            detail.place_in_queue = queue.place(queue.latest(ScoreEntry, entry.pk))
            job = requests.find_latest(entry, board.current)
            detail.waits_for_scorer = bool(job and job.pending)
        if entry.status == Entry.Status.SCORED:
            detail.counts = entry.pk in official
    return detail


def _members(team: Team) -> dict[int | None, str]:
    """An organizer who uploads for a team is not named to it."""
    return dict(team.members.values_list("user", "user__email"))


def _official_ids(access: BoardAccess, team_id: int) -> set[int]:
    return set(final_entries.official(access.board, team_id).values_list("pk", flat=True))


def list_own_entries(access: BoardAccess) -> list[EntryDetail]:
    """The viewer's team's entries on this board, the latest first."""
    if (team := access.viewer.team) is None:
        return []
    entries = access.board.entries.filter(team=team).select_related("team", "file", "result")
    official, members = _official_ids(access, team.pk), _members(team)
    return [
        _describe(access, entry, official, members) for entry in entries.defer("result__breakdowns").reverse()
    ]


def get_breakdowns(access: BoardAccess, entry: Entry) -> dict[str, list[dict[str, Any]]]:
    if entry.result is None or not access.sees_scores(entry):
        return {}
    return {
        table["name"]: [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
        for table in entry.result.breakdowns[access.part]
    }


def _sees_original(access: BoardAccess, entry: Entry) -> bool:
    # A file in the gold's own order would not fit the inputs and labels that others can download.
    fits = not (entry.follows_gold and access.board.current.shuffled)
    return access.viewer.is_member_or_organizer(entry.team_id) or (
        fits and access.sees_names(EntryAuthor.of(entry))
    )


def has_download(access: BoardAccess, entry: Entry) -> bool:
    """The site cannot take the predictions out of a file that only the organizers' program reads."""
    return access.sees_file(entry) and (not access.board.current.is_custom or _sees_original(access, entry))


def download_entry(access: BoardAccess, entry: Entry) -> File | None:
    """The file as it was sent. Where names are hidden, only its predictions: the rest may say who made it."""
    if entry.file is None or not has_download(access, entry):
        return None
    if _sees_original(access, entry):
        return entry.file.read()
    gold = loading.open_gold(access.board.current)
    return gold.whole.write(gold.read(entry).labels, f"{EntryAuthor.of(entry).citation}.jsonl")
