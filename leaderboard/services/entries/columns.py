"""An entry's choice of columns, for a file in which several could hold the predictions."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from django.db import transaction
from django.utils import timezone

from leaderboard.models import Entry, User
from leaderboard.services import audit
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.entries import changes
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.results import evaluation
from scoring.problems import Candidate


class ColumnQuestion(msgspec.Struct, frozen=True):
    role: str
    candidates: list[Candidate]


def read_questions(stored: list[dict[str, Any]]) -> list[ColumnQuestion]:
    """Those that have something to choose from."""
    return [question for question in msgspec.convert(stored, list[ColumnQuestion]) if question.candidates]


def list_questions(entry: Entry) -> list[ColumnQuestion]:
    """An entry that has had a score keeps its columns, since a change would be a second try for free."""
    is_open = entry.status == Entry.Status.INVALID and entry.file_id and not entry.withdrawn
    if not (is_open and entry.result and entry.result.questions):
        return []
    return [] if entry.results.exclude(counts=None).exists() else read_questions(entry.result.questions)


def can_choose(viewer: Viewer, entry: Entry) -> bool:
    """Whoever sent the file: its team, or the organizers, whose entries use no quota."""
    return viewer.owns(entry.team_id) if entry.uses_quota else viewer.organizer


def check_answers(questions: Sequence[ColumnQuestion], answers: Mapping[str, str]) -> dict[str, str]:
    if not questions:
        raise Conflict("There is no column left to choose for this file.")
    for question in questions:
        if answers.get(question.role) not in [candidate.column for candidate in question.candidates]:
            raise UserError(f"Choose one of the listed columns for “{question.role}”.")
    return {question.role: answers[question.role] for question in questions}


@transaction.atomic
def choose(entry: Entry, answers: Mapping[str, str], by: User | None) -> None:
    """Queue a refused entry again. For a team, that is held to the deadline and quota like a new upload."""
    entry = changes.for_change(entry)
    if answers and answers.items() <= entry.columns.items():
        return  # A second click.
    entry.columns |= check_answers(list_questions(entry), answers)
    if entry.uses_quota:
        entry.received = timezone.now()
        quotas.admit(entry.team, entry.board, entry.received)
    else:
        audit.record(entry.board.challenge, by, f"Chose the columns of the entry “{entry}” of {entry.team}")
    entry.status, entry.result = Entry.Status.QUEUED, None
    entry.save(update_fields=["columns", "received", "status", "result"])
    entry.results.all().delete()
    evaluation.enqueue(entry)
