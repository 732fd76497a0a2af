"""Refusals that only the gold shows. Each verdict tells something of it, so a team gets few at no cost."""

from django.db.models import Q

from leaderboard.models import Entry
from scoring import testset
from scoring.items import Indices
from scoring.problems import InputError, Problem

MAX_FREE = 5
CAUSE = "was refused after a comparison with the gold"
HINT = (
    f"Once {MAX_FREE} of a team's files were refused so, or withdrawn at no cost, "
    "later ones are scored as they are."
)


def verify(entry: Entry, read: testset.Entry, test_set: testset.TestSet, rows: Indices) -> None:
    try:
        test_set.verify(read, rows)
    except InputError as error:
        if not (entry.uses_quota or entry.withdrawn):  # It is an organizer's.
            raise
        if _count_free(entry) < MAX_FREE:
            raise InputError(*error.problems, Problem(read.name, CAUSE, HINT)) from error


def _count_free(entry: Entry) -> int:
    """The team's other entries on these items that had a verdict and cost no quota."""
    others = Entry.objects.filter(team=entry.team_id, board__test_set=entry.board.test_set_id)
    refunded = Q(uses_quota=False, withdrawn__isnull=False, status=Entry.Status.SCORED)
    return others.exclude(pk=entry.pk).filter(Q(result__errors__icontains=CAUSE) | refunded).count()
