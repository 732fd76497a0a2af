"""A board as one viewer gets it, on a page, in the API or as a download."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

from leaderboard.models import Board
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.results import ranking, significance
from scoring.statistics import Interval, RankRange


@dataclass(frozen=True)
class Query:
    every_entry: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)
    sort: str = ""
    """A metric, "team" or "date". Rows keep the ranks that the ranking metric gives them."""


@dataclass(frozen=True)
class Row:
    rank: int | None
    id: str
    team: str
    entry: str
    baseline: bool
    seen_inputs: bool
    own: bool
    date: date
    fields: dict[str, str]
    metrics: dict[str, float]
    interval: Interval | None
    rank_range: RankRange | None

    @property
    def label(self) -> str:
        return f"{self.team} ({self.entry})"


@lru_cache(maxsize=8)
def _stored(board: Board, basis: str, _version: str) -> tuple[dict[str, Any], dict[str, Any]]:
    return board.statistics.filter(basis=basis).values_list("intervals", "rankings").first() or ({}, {})


def _statistics(access: BoardAccess) -> tuple[dict[str, Any], dict[str, Any]]:
    return _stored(
        access.board, significance.basis(access.board, access.part), access.board.statistics_version
    )


def interval(access: BoardAccess, result_id: int) -> Interval | None:
    bounds = _statistics(access)[0].get(str(result_id))
    return Interval(*bounds) if bounds else None


class BoardTable:
    """A sequence of rows that builds only those asked for, so that a page of a long board is cheap."""

    def __init__(self, access: BoardAccess, query: Query = Query()) -> None:
        self.access = access
        self.board = access.board
        self.query = query
        self.metrics: dict[str, str] = dict(self.board.current.metrics)

    @cached_property
    def lines(self) -> list[ranking.RankedEntry]:
        return list(
            ranking.visible(self.access, every_entry=self.query.every_entry, fields=self.query.fields)
        )

    def _rank(self, line: ranking.RankedEntry) -> int | None:
        """One more than the number of better scores."""
        if self.access.scope is not ScoreVisibility.ALL:
            return None
        metric = self.board.metric
        return 1 + bisect_left(self.lines, -line.metrics[metric], key=lambda other: -other.metrics[metric])

    @cached_property
    def _order(self) -> list[int]:
        sort, lines = self.query.sort, self.lines
        places = range(len(lines))
        if sort == "team":
            # As numbers, since a tuple for each of thousands of rows would wake the garbage collector.
            teams = [2 * line.author.team_id + line.author.baseline for line in lines]
            one_each = dict(zip(teams, lines, strict=True))
            names = {team: self.access.team_name(line.author).casefold() for team, line in one_each.items()}
            return sorted(places, key=list(map(names.__getitem__, teams)).__getitem__)
        if sort == "date":
            return sorted(places, key=lambda i: lines[i].received.date(), reverse=True)
        if sort in self.metrics:
            return sorted(places, key=lambda i: -lines[i].metrics.get(sort, 0))
        return list(places)

    @property
    def ranked(self) -> bool:
        """Whether this table gets rank ranges. A filtered one does not: they are corrected over the whole."""
        return self.access.scope is ScoreVisibility.ALL and not self.query.fields and len(self.lines) > 1

    @cached_property
    def _ranking(self) -> dict[str, Any] | None:
        """The stored rank ranges, unless entries have come or gone since."""
        found = _statistics(self.access)[1].get("all" if self.query.every_entry else "best")
        return (
            found if self.ranked and found and found["members"] == significance.members(self.lines) else None
        )

    @property
    def pending(self) -> bool:
        """Whether a worker has yet to deliver some of the statistics."""
        top = self.lines[: significance.TOP]
        return (self.ranked and not self._ranking) or not all(
            interval(self.access, line.result_id) for line in top
        )

    @property
    def too_few_blocks(self) -> bool:
        return bool(self._ranking and self._ranking["too_few_blocks"])

    @cached_property
    def leader(self) -> Row | None:
        return self._row(0) if self._ranking and not self.too_few_blocks else None

    @cached_property
    def like_leader(self) -> list[Row]:
        """The other entries whose difference from the leader is not significant."""
        ranges = self._ranking["ranges"] if self._ranking and self.leader else []
        return [self._row(place) for place, (_, _, alike) in enumerate(ranges) if alike and place]

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, page: slice) -> list[Row]:
        return [self._row(place) for place in self._order[page]]

    def _row(self, place: int) -> Row:
        access, line = self.access, self.lines[place]
        author = line.author
        ranges = self._ranking["ranges"] if self._ranking and not self.too_few_blocks else []
        return Row(
            rank=self._rank(line),
            id=line.public_id,
            team=access.team_name(author),
            entry=access.entry_name(author),
            baseline=author.baseline,
            seen_inputs=line.seen_inputs,
            own=access.viewer.owns(author.team_id),
            date=line.received.date(),
            fields=line.fields if access.sees_names(author) else {},
            metrics={name: line.metrics[name] for name in self.metrics if name in line.metrics},
            interval=interval(access, line.result_id),
            rank_range=RankRange(*ranges[place]) if place < len(ranges) else None,
        )
