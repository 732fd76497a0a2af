"""A board as one viewer gets it, on a page, in the API or as a download."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

from django.db import transaction

from leaderboard.models import Board, Result
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.results import ranking, significance
from leaderboard.services.results.metrics import describe_metrics
from leaderboard.services.results.ranking import RankedEntry
from scoring.ranking import ranks
from scoring.statistics import Interval, RankRange


@dataclass(frozen=True)
class Query:
    every_entry: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)
    sort: str = ""
    """A metric, "team" or "date". Rows keep the ranks that the ranking metric gives them."""


@dataclass(frozen=True)
class BoardRow:
    rank: int | None
    id: str
    team: str
    entry: str
    baseline: bool
    seen_inputs: bool
    own: bool
    date: date
    fields: dict[str, str]
    metrics: dict[str, float | None]
    interval: Interval | None
    rank_range: RankRange | None

    @property
    def label(self) -> str:
        return f"{self.team} ({self.entry})"


@lru_cache(maxsize=8)
def _stored(board: Board, basis: str, _version: str) -> tuple[dict[str, Any], dict[str, Any]]:
    found = board.statistics.filter(basis=basis).values_list("intervals", "rankings").first()
    if found is None and board.statistics.exists():  # An earlier version of the library computed them.
        with transaction.atomic():
            boards.queue_statistics(board)
    return found or ({}, {})


def _statistics(access: BoardAccess) -> tuple[dict[str, Any], dict[str, Any]]:
    board = access.board
    return _stored(board, significance.basis(board, access.part), board.statistics_version)


def interval(access: BoardAccess, result_id: int) -> Interval | None:
    bounds = _statistics(access)[0].get(str(result_id))
    return Interval(*bounds) if bounds else None


class BoardTable:
    """A sequence of rows that builds only those asked for, so that a page of a long board is cheap."""

    def __init__(self, access: BoardAccess, query: Query = Query()) -> None:
        self.access = access
        self.board = access.board
        self.query = query
        self.metrics = describe_metrics(self.board.current)
        self.metric = self.metrics[self.board.metric]

    @cached_property
    def entries(self) -> Sequence[RankedEntry]:
        return ranking.visible(self.access, every_entry=self.query.every_entry, fields=self.query.fields)

    @property
    def filter_title(self) -> str:
        """Which entries the table holds."""
        access, phase = self.access, self.board.phase
        final = bool(phase.final_entries and (phase.published or access.previews_final))
        kind = "final " if final else ""
        if access.visibility is ScoreVisibility.ALL:
            shown = f"all {kind}entries" if self.query.every_entry else f"each team's best {kind}entry"
        else:
            shown = "your team's entries" if self.query.every_entry else "your team's best entry"
        stated = " and ".join(f"{name} = {value}" for name, value in self.query.fields.items())
        return f"{shown} with {stated}" if stated else shown

    @property
    def caption(self) -> str:
        return f"Scores on {self.access.part_title}, for {self.filter_title}."

    @cached_property
    def _ranks(self) -> dict[int, int | None]:
        """By result. A team that sees only its own scores cannot know its rank."""
        if self.access.visibility is not ScoreVisibility.ALL:
            return {}
        found = ranks([entry.score for entry in self.entries], lower_is_better=self.metric.lower_is_better)
        return {entry.result_id: rank for entry, rank in zip(self.entries, found, strict=True)}

    @cached_property
    def _sorted(self) -> Sequence[RankedEntry]:
        sort = self.query.sort
        if sort == "team":
            return sorted(self.entries, key=lambda entry: self.access.team_name(entry.author).casefold())
        if sort == "date":
            return sorted(self.entries, key=lambda entry: entry.received.date(), reverse=True)
        return ranking.order_by(self.access, self.entries, sort) if sort in self.metrics else self.entries

    @cached_property
    def _members(self) -> list[int]:
        return significance.members(self.entries)

    @property
    def has_rank_ranges(self) -> bool:
        """A filtered table has none: they are corrected over the whole board."""
        whole = self.access.visibility is ScoreVisibility.ALL and not self.query.fields
        return whole and len(self._members) > 1

    @cached_property
    def _ranking(self) -> dict[str, Any] | None:
        """The stored rank ranges, unless entries have come or gone since."""
        view = significance.view_name(self.query.every_entry, self.access.previews_final)
        found = _statistics(self.access)[1].get(view)
        return found if self.has_rank_ranges and found and found["members"] == self._members else None

    @cached_property
    def _rank_ranges(self) -> dict[int, RankRange]:
        if not self._ranking or self.too_few_blocks:
            return {}
        return {r: RankRange(*each) for r, each in zip(self._members, self._ranking["ranges"], strict=True)}

    @property
    def pending(self) -> bool:
        """Whether a worker has yet to deliver some of the statistics."""
        intervals = _statistics(self.access)[0]
        unranged = self.has_rank_ranges and not self._ranking
        return unranged or any(str(result) not in intervals for result in self._members)

    @property
    def too_few_blocks(self) -> bool:
        return bool(self._ranking and self._ranking["too_few_blocks"])

    @cached_property
    def leaders(self) -> list[BoardRow]:
        """The leader, and then the entries whose difference from it is not significant."""
        ranges = enumerate(self._rank_ranges.values())
        return self._rows([self.entries[place] for place, each in ranges if each.like_leader or not place])

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, page: slice) -> list[BoardRow]:
        return self._rows(self._sorted[page])

    def _rows(self, entries: Sequence[RankedEntry]) -> list[BoardRow]:
        details = Result.objects.select_related("entry").only(
            "metrics", "entry__fields", "entry__seen_inputs"
        )
        results = details.in_bulk([entry.result_id for entry in entries])
        # A baseline may have been deleted since the board was read.
        return [self._row(entry, results[entry.result_id]) for entry in entries if entry.result_id in results]

    def _row(self, entry: RankedEntry, result: Result) -> BoardRow:
        access, author, scores = self.access, entry.author, result.metrics[self.access.part]
        return BoardRow(
            rank=self._ranks.get(result.pk),
            id=entry.public_id,
            team=access.team_name(author),
            entry=access.entry_name(author),
            baseline=author.baseline,
            seen_inputs=result.entry.seen_inputs,
            own=access.viewer.owns(author.team_id),
            date=entry.received.date(),
            fields=result.entry.fields if access.sees_names(author) else {},
            metrics={name: scores[name] for name in self.metrics if name in scores},
            interval=interval(access, result.pk),
            rank_range=self._rank_ranges.get(result.pk),
        )
