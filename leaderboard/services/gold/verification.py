"""Refusals that only the gold shows. Each tells a team something of it at no cost, so a team gets few."""

from leaderboard.models import Entry
from scoring import testset
from scoring.items import Indices
from scoring.problems import InputError, Problem

MAX_REFUSALS = 3
CAUSE = "was refused after a comparison with the gold"
HINT = (
    f"The site does that for only {MAX_REFUSALS} files of a team. Later files are scored as they are, "
    "and use your quota."
)


def verify(entry: Entry, read: testset.Entry, test_set: testset.TestSet, rows: Indices) -> None:
    try:
        test_set.verify(read, rows)
    except InputError as error:
        if not entry.uses_quota:
            raise
        if _count_refusals(entry) < MAX_REFUSALS:
            raise InputError(*error.problems, Problem(read.name, CAUSE, HINT)) from error


def _count_refusals(entry: Entry) -> int:
    """Of its team's other entries, on any board with these items."""
    others = Entry.objects.filter(team=entry.team_id, board__test_set=entry.board.test_set_id)
    return others.exclude(pk=entry.pk).filter(result__errors__icontains=CAUSE).count()
