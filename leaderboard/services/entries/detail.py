"""An entry as one viewer gets it, on a page or in the API."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from leaderboard.models import Entry, Run
from leaderboard.services.access.visibility import Byline, Sight
from leaderboard.services.gold import loading
from leaderboard.services.jobs import queue
from leaderboard.services.results import board_table, evaluation, publishing
from scoring.files import File
from scoring.scores import foreign_names
from scoring.statistics import Interval


@dataclass
class Outcome:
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


def of(sight: Sight, entry: Entry) -> Outcome:
    scored = entry.status == Entry.Status.SCORED and sight.sees_messages(entry)
    counting = publishing.counting(sight.board, _team_entries(sight, entry.team_id)) if scored else []
    outcome = _listed(sight, entry, counting)
    if scored and entry.file and sight.board.current.ontology_id is None:
        # It depends on the gold, so it comes from the breakdowns that this viewer may see, and is not stored.
        hints = foreign_names(entry.file.name, breakdowns(sight, entry))
        outcome.warnings = [*outcome.warnings, *map(str, hints)]
    return outcome


def _listed(sight: Sight, entry: Entry, counting: list[Entry]) -> Outcome:
    board, byline, result = sight.board, Byline.of(entry), entry.result
    outcome = Outcome(
        id=entry.public_id,
        status=entry.status,
        track=board.track.slug,
        phase=board.phase.slug,
        team=sight.team_name(byline),
        name=sight.entry_name(byline),
        citation=byline.citation if board.challenge.anonymous and entry.number is not None else None,
        baseline=entry.baseline,
        date=entry.received.date(),
        seen_inputs=entry.seen_inputs,
    )
    if sight.sees_names(byline):
        outcome.description, outcome.fields = entry.description, entry.fields
    if result and sight.sees_scores(entry):
        scores = result.metrics[sight.part]
        outcome.metrics = {name: scores[name] for name, _ in board.current.metrics if name in scores}
        outcome.interval = board_table.interval(sight, result.pk)
    if sight.sees_messages(entry):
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
            outcome.place_in_queue = queue.place(queue.latest("score", entry.pk))
        if entry.status == Entry.Status.SCORED:
            outcome.counts = entry in counting
    return outcome


def _team_entries(sight: Sight, team_id: int) -> list[Entry]:
    entries = sight.board.entries.filter(team=team_id).select_related("team", "file", "result")
    return list(entries.defer("result__breakdowns"))


def of_own_team(sight: Sight) -> list[Outcome]:
    """The viewer's team's entries on this board, the latest first."""
    entries = _team_entries(sight, sight.viewer.team.pk) if sight.viewer.team else []
    counting = publishing.counting(sight.board, entries)
    return [_listed(sight, entry, counting) for entry in reversed(entries)]


def breakdowns(sight: Sight, entry: Entry) -> dict[str, list[dict[str, Any]]]:
    if entry.result is None or not sight.sees_scores(entry):
        return {}
    return {
        table["name"]: [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
        for table in entry.result.breakdowns[sight.part]
    }


def file(sight: Sight, entry: Entry) -> File | None:
    """The file as it was sent. Where names are hidden, only its predictions: the rest may say who made it."""
    if entry.file is None or not sight.sees_file(entry):
        return None
    if sight.sees_names(byline := Byline.of(entry)):
        return entry.file.read()
    gold = loading.open_gold(sight.board.current)
    return gold.whole.write(gold.read(entry).labels, f"{byline.citation}.jsonl")
