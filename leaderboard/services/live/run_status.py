"""A run as its team or an organizer gets it, on a page or in the API."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

import numpy as np

from leaderboard.models import Board, Run, RunAnswer
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.live import turn_sequence
from scoring.files import File
from scoring.formats.facts import write_records

LOG_LINES = 100
LISTED = 50


@dataclass(frozen=True)
class Latency:
    """In seconds, from sending a turn to having its answer."""

    median: float
    p95: float
    longest: float


@dataclass
class LogLine:
    time: datetime
    message: str
    detail: str


@dataclass
class RunStatus:
    id: str
    status: str
    reason: str
    test: bool
    mode: str
    url: str
    entry: str | None
    starts: datetime
    answered: int
    turns: int
    latency: Latency | None = None
    warnings: list[str] = field(default_factory=list)
    log: list[LogLine] = field(default_factory=list)
    """The latest lines first."""


def summarize(run: Run) -> RunStatus:
    return RunStatus(
        id=run.public_id,
        status=run.status,
        reason=run.reason,
        test=run.test,
        mode=run.mode,
        url=run.url,
        entry=run.entry.public_id if run.entry else None,
        starts=run.starts,
        answered=run.answered,
        turns=run.turns,
    )


def get_status(viewer: Viewer, run: Run) -> RunStatus:
    report = summarize(run)
    report.latency = _latency(run.public_id, run.answered) if run.answered else None
    report.warnings = [
        f"In {count:,} {'answer' if count == 1 else 'answers'}, {first}"
        for count, first in sorted(run.warnings.values(), reverse=True)
    ]
    report.log = [
        LogLine(event.created, event.message, event.detail if viewer.organizer else "")
        for event in run.events.all()[:LOG_LINES]
    ]
    return report


def list_runs(access: BoardAccess) -> list[Run]:
    """The latest on a board: an organizer gets every team's runs, and a team its own runs and tests."""
    viewer, found = access.viewer, access.board.runs.select_related("entry", "team")
    own = found.filter(team=viewer.team) if viewer.team else found.none()
    real = (found if viewer.organizer else own).filter(test=False)
    return sorted([*real, *own.filter(test=True)[:LISTED]], key=lambda run: -run.pk)


@lru_cache(maxsize=128)
def _latency(public_id: str, _answered: int) -> Latency:
    seconds = list(RunAnswer.objects.filter(run__public_id=public_id).values_list("seconds", flat=True))
    return Latency(*np.percentile(seconds, [50, 95, 100]).tolist())


def get_example(board: Board) -> dict[str, str]:
    """An invented request, and the form of its answer."""
    sequence = turn_sequence.for_gold(board.current, test=True)
    request = sequence.request(Run(public_id="1f0c9a7d52e84b36a0c1", test=True), 1)
    answer = sequence.test_set.task.sample_answer
    return {"request": json.dumps(request, indent=1), "answer": json.dumps(answer)}


def download_latencies(run: Run) -> File:
    return write_records("latency.jsonl", run.answers.order_by("position").values("turn", "seconds"))
