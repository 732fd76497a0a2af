"""Slow changes are worked out before their transaction, and saved only if the set-up is still the same."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from leaderboard.models import Board, Challenge, Entry, Phase, TestSet, Track
from leaderboard.services.errors import Conflict

T = TypeVar("T")


class Outdated(Conflict):
    pass


def retrying(change: Callable[[], T]) -> T:
    """Work a change out again if another was saved meanwhile."""
    for _ in range(2):
        with suppress(Outdated):
            return change()
    return change()


@dataclass(frozen=True)
class Snapshot:
    """All that a plan for new gold depends on."""

    settings: list[list[object]]
    entered: set[int]
    """The ids of the boards that have entries."""

    @classmethod
    def take(cls, challenge: Challenge) -> "Snapshot":
        pk = challenge.pk or 0
        rows = [
            Track.objects.filter(challenge=pk).values_list(),
            Phase.objects.filter(challenge=pk).values_list("pk", "private_share", "published", "publishing"),
            TestSet.objects.filter(challenge=pk).values_list(),
            Board.objects.filter(track__challenge=pk).values_list("pk", "gold", "next_gold"),
        ]
        entered = Entry.objects.filter(team__challenge=pk).order_by().values_list("board", flat=True)
        return cls([list(each.order_by("pk")) for each in rows], set(entered.distinct()))
