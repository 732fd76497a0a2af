"""The stored intervals and rank ranges of one ranking: a board's, a group's or an overall one."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from leaderboard.models.statistics import Statistics
from scoring import statistics
from scoring.statistics import BlockSums, Interval, RankRange

TOP = 100
"""So many entries get rank ranges."""
# Pairs that are tested together share their shuffles.
BATCH = 1000

Member = Any
"""A result's id or, in an overall ranking, a text that joins those of one team."""


def view_name(every_entry: bool, final_only: bool) -> str:
    return ("final/" if final_only else "") + ("all" if every_entry else "best")


def pair_key(a: Member, b: Member) -> str:
    return f"{min(a, b)}-{max(a, b)}"


@dataclass(frozen=True)
class RankingToTest:
    """What is to be tested."""

    scores: Mapping[Member, float]
    views: Mapping[str, list[Member]]
    """By `view_name`: those that are ranked against each other, best first."""
    sums: Callable[[Member], BlockSums]
    lower_is_better: bool

    def extend(self, known: Statistics, end: float) -> bool:
        """Add what is missing until the time `end`, most wanted first. Returns whether that was all.

        A new entry costs its own interval and pairs, and no others.
        """
        wanted = {pair_key(*pair) for view in self.views.values() for pair in combinations(view, 2)}
        known.p_values = {key: p for key, p in known.p_values.items() if key in wanted}
        return (
            self._add_intervals(known, self.views["best"], end)
            and all(self._add_ranking(known, view, end) for view in self.views)
            and self._add_intervals(known, list(self.scores), end)
        )

    def _add_intervals(self, known: Statistics, members: Sequence[Member], end: float) -> bool:
        for member in members:
            if str(member) not in known.intervals:
                interval = statistics.interval(self.sums(member))
                known.intervals[str(member)] = astuple(interval) if interval.is_finite else None
                if time.monotonic() > end:
                    return False
        return True

    def _add_ranking(self, known: Statistics, view: str, end: float) -> bool:
        members = self.views[view]
        if known.rankings.get(view, {}).get("members") == members:
            return True
        # A score from outside may come without values per item. One that has an interval has them.
        doubtful = (member for member in members if not known.intervals.get(str(member)))
        if any(math.isnan(self.sums(member).score) for member in doubtful):
            known.rankings[view] = {
                "members": members,
                "ranges": [],
                "too_few_blocks": True,
                "lacks_items": True,
            }
            return True
        pairs = list(combinations(members, 2))
        new = [pair for pair in pairs if pair_key(*pair) not in known.p_values]
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            entries = {member: self.sums(member) for member in {each for pair in batch for each in pair}}
            tested = statistics.p_values(entries, batch, shuffles=statistics.shuffles_needed(TOP))
            known.p_values |= {pair_key(*pair): p for pair, p in tested.items()}
            if time.monotonic() > end:
                return False
        blocks = self.sums(members[0]).blocks if members else 0
        found = statistics.rank_ranges(
            {member: self.scores[member] for member in members},
            {pair: known.p_values[pair_key(*pair)] for pair in pairs},
            blocks,
            lower_is_better=self.lower_is_better,
        )
        known.rankings[view] = {
            "members": members,
            "ranges": [astuple(found.ranges[member]) for member in members],
            "too_few_blocks": found.too_few_blocks,
        }
        return True


@dataclass(frozen=True)
class StoredStatistics:
    intervals: Mapping[str, Any] = field(default_factory=dict)
    rankings: Mapping[str, Any] = field(default_factory=dict)

    def interval(self, member: Member) -> Interval | None:
        bounds = self.intervals.get(str(member))
        return Interval(*bounds) if bounds else None


@dataclass(frozen=True)
class RankTests:
    """What the stored numbers say of the ranking that a viewer sees."""

    stored: StoredStatistics
    view: str
    members: list[Member]
    is_whole: bool
    """Rank ranges are corrected over the whole ranking, so a part of it has none."""

    @property
    def has_rank_ranges(self) -> bool:
        return self.is_whole and len(self.members) > 1

    @cached_property
    def _ranking(self) -> dict[str, Any] | None:
        """The stored one, unless entries have come or gone since."""
        found = self.stored.rankings.get(self.view)
        return found if self.has_rank_ranges and found and found["members"] == self.members else None

    @cached_property
    def ranges(self) -> dict[Member, RankRange]:
        if not self._ranking or self.too_few_blocks:
            return {}
        return {m: RankRange(*each) for m, each in zip(self.members, self._ranking["ranges"], strict=True)}

    @property
    def pending(self) -> bool:
        """Whether a worker has yet to deliver some of them."""
        unranged = self.has_rank_ranges and not self._ranking
        return unranged or any(str(member) not in self.stored.intervals for member in self.members)

    @property
    def too_few_blocks(self) -> bool:
        return bool(self._ranking and self._ranking["too_few_blocks"])

    @property
    def lacks_items(self) -> bool:
        """Whether some score has no values per item, and so allows no test."""
        return bool(self.stored.rankings.get(self.view, {}).get("lacks_items"))

    @property
    def leading_places(self) -> list[int]:
        """The leader's, and then those of the members whose difference from it is not significant."""
        return [place for place, each in enumerate(self.ranges.values()) if each.like_leader or not place]
