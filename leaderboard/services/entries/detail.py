"""An entry as one viewer gets it, on a page or in the API."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from leaderboard.models import Entry, Run
from leaderboard.services.access.visibility import BoardAccess, EntryAuthor
from leaderboard.services.gold import loading
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import ScoreEntry
from leaderboard.services.results import board_table, evaluation, publishing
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
    received: datetime | None = None
    description: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] | None = None
    interval: Interval | None = None
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    place_in_queue: int | None = None
    chosen: bool | None = None
    withdrawn: bool | None = None
    counts: bool | None = None
    """Whether it counts in the official result, or would if that came now."""


def get_detail(access: BoardAccess, entry: Entry) -> EntryDetail:
    scored = entry.status == Entry.Status.SCORED and access.sees_messages(entry)
    counting = (
        publishing.official_entries(access.board, _team_entries(access, entry.team_id)) if scored else []
    )
    outcome = _listed(access, entry, counting)
    if scored and entry.file and access.board.current.ontology_id is None:
        # It depends on the gold, so it comes from the breakdowns that this viewer may see, and is not stored.
        hints = foreign_names(entry.file.name, breakdowns(access, entry))
        outcome.warnings = [*outcome.warnings, *map(str, hints)]
    return outcome


def _listed(access: BoardAccess, entry: Entry, counting: list[Entry]) -> EntryDetail:
    board, author, result = access.board, EntryAuthor.of(entry), entry.result
    outcome = EntryDetail(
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
        outcome.description, outcome.fields = entry.description, entry.fields
    if result and access.sees_scores(entry):
        scores = result.metrics[access.part]
        outcome.metrics = {name: scores[name] for name, _ in board.current.metrics if name in scores}
        outcome.interval = board_table.interval(access, result.pk)
    if access.sees_messages(entry):
        outcome.received, outcome.chosen, outcome.withdrawn = (
            entry.received,
            entry.chosen,
            bool(entry.withdrawn),
        )
        if entry.live:
            outcome.run = Run.objects.filter(entry=entry).values_list("public_id", flat=True).first()
        if entry.status == Entry.Status.INVALID and entry.file_id is None:
            outcome.errors = ["The run ended before it had answered any turn that is scored."]
        elif entry.status == Entry.Status.FAILED:
            outcome.errors = [evaluation.failure(entry)]
        elif result:
            outcome.errors, outcome.warnings, outcome.notes = result.errors, result.warnings, result.remarks
        if entry.status == Entry.Status.QUEUED:
            outcome.place_in_queue = queue.place(queue.latest(ScoreEntry, entry.pk))
        if entry.status == Entry.Status.SCORED:
            outcome.counts = entry in counting
    return outcome


def _team_entries(access: BoardAccess, team_id: int) -> list[Entry]:
    entries = access.board.entries.filter(team=team_id).select_related("team", "file", "result")
    return list(entries.defer("result__breakdowns"))


def list_own_entries(access: BoardAccess) -> list[EntryDetail]:
    """The viewer's team's entries on this board, the latest first."""
    entries = _team_entries(access, access.viewer.team.pk) if access.viewer.team else []
    counting = publishing.official_entries(access.board, entries)
    return [_listed(access, entry, counting) for entry in reversed(entries)]


def breakdowns(access: BoardAccess, entry: Entry) -> dict[str, list[dict[str, Any]]]:
    if entry.result is None or not access.sees_scores(entry):
        return {}
    return {
        table["name"]: [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
        for table in entry.result.breakdowns[access.part]
    }


def download_entry(access: BoardAccess, entry: Entry) -> File | None:
    """The file as it was sent. Where names are hidden, only its predictions: the rest may say who made it."""
    if entry.file is None or not access.sees_file(entry):
        return None
    if access.sees_names(author := EntryAuthor.of(entry)):
        return entry.file.read()
    gold = loading.open_gold(access.board.current)
    return gold.whole.write(gold.read(entry).labels, f"{author.citation}.jsonl")
