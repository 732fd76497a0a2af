"""Runs in which the team calls the site: it fetches a turn, and posts the answer."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from leaderboard.models import Run, Team
from leaderboard.services.errors import Conflict, TooLarge
from leaderboard.services.live import engine, turn_sequence


@dataclass
class Step:
    status: str
    reason: str
    answered: int
    turns: int
    request: dict[str, Any] | None
    """The turn to answer next, while the run is running."""


def fetch(run: Run) -> Step:
    """The turn that awaits its answer. It stays the same until it has one."""
    if run.open:
        _check_mode(run)
        engine.reveal(run)
    return _step(run)


def answer(run: Run, team: Team, turn: str, given: object) -> Step:
    """Store an answer, and hand out the next turn. The same answer may come again, but no other."""
    _check_mode(run)
    if not team.approved:
        engine.review(run)
    position = turn_sequence.for_run(run).positions.get(turn)
    if run.asked is None or position is None or position > run.answered:
        raise Conflict("This is not the turn that was handed out. Fetch the turn, and answer that.")
    seconds = (timezone.now() - run.asked).total_seconds()
    if position < run.answered or not engine.record(run, given, seconds):
        _check_repeat(run, position, given)
        engine.review(run)
    elif run.answered == run.turns:
        engine.review(run)
    return _step(run)


def check_size(size: int) -> None:
    if size > engine.MAX_ANSWER_BYTES:
        raise TooLarge(f"The answer is over the limit of {engine.MAX_ANSWER_BYTES // 1024} KB.")


def _check_mode(run: Run) -> None:
    if run.url:
        raise Conflict("In this run the site calls your system, so it hands out no turns here.")


def _check_repeat(run: Run, position: int, given: object) -> None:
    stored = run.answers.filter(position=position).first()
    if stored is None:
        run.refresh_from_db()
        raise Conflict(f"This run is {run.status}, and did not take the answer. {run.reason}".strip())
    if stored.facts != turn_sequence.for_run(run).read(position, given)[0]:
        raise Conflict("This turn already has a different answer, which cannot be changed.")


def _step(run: Run) -> Step:
    request = (
        turn_sequence.for_run(run).request(run, run.answered) if run.status == Run.Status.RUNNING else None
    )
    return Step(run.status, run.reason, run.answered, run.turns, request)
