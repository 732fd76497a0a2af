"""A board as one viewer gets it, on a page, in the API or as a download."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

from django.db import transaction

from leaderboard.models import Board, BoardStatistics, Result
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.errors import UserError
from leaderboard.services.results import ranking, significance
from leaderboard.services.results.groups import get_group_metric, get_group_scores, list_groups
from leaderboard.services.results.metrics import describe_metrics
from leaderboard.services.results.rank_statistics import RankTests, StoredStatistics, view_name
from leaderboard.services.results.ranking import RankedEntry
from scoring.group_means import MEAN
from scoring.statistics import Interval, RankRange


@dataclass(frozen=True)
class Query:
    every_entry: bool = False
    fields: Mapping[str, str] = field(default_factory=dict)
    sort: str = ""
    """A metric, "team" or "date". Rows keep the ranks that the ranking metric gives them."""
    group: str = ""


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
    score: float | None
    """In the metric that ranks."""
    groups: dict[str, dict[str, float | None]]
    """By group and metric, for the groups that the entry has."""
    paper_url: str
    code_url: str
    unranked: bool
    """Its team was left unranked, for having no system paper."""

    @property
    def label(self) -> str:
        return f"{self.team} ({self.entry})"


@lru_cache(maxsize=8)
def _read_stored(board: Board, basis: str, _version: str) -> StoredStatistics:
    found = board.statistics.filter(basis=basis).values_list("intervals", "rankings").first()
    if found is None and board.statistics.exists():  # An earlier version of the library computed them.
        with transaction.atomic():
            boards.queue_statistics(board)
    return StoredStatistics(*found or ())


def _get_stored(access: BoardAccess, group: str = "") -> StoredStatistics:
    board = access.board
    return _read_stored(board, significance.basis(board, access.part, group), board.statistics_version)


def interval(access: BoardAccess, result_id: int) -> Interval | None:
    return _get_stored(access).interval(result_id)


def _read_results(entries: Iterable[RankedEntry]) -> dict[int, Result]:
    about = ("fields", "seen_inputs", "team__paper_url", "team__code_url")
    details = Result.objects.select_related("entry__team").only(
        "metrics", "groups", *(f"entry__{name}" for name in about)
    )
    return details.in_bulk([entry.result_id for entry in entries])


@lru_cache(maxsize=4096)
def _natural_order(name: str) -> str:
    """Team 3 comes before Team 10, since each number starts with its length."""
    return re.sub(r"0*([0-9]+)", lambda number: f"{len(number[1]):03}{number[1]}", name.casefold())


class BoardTable:
    """A sequence of rows that builds only those asked for, so that a page of a long board is cheap."""

    def __init__(self, access: BoardAccess, query: Query = Query()) -> None:
        self.access = access
        self.board = board = access.board
        self.query = query
        # Even the names of the groups say something about the gold.
        self.groups = [] if access.visibility is ScoreVisibility.NONE else list_groups(board, access.part)
        if query.group and query.group not in self.groups and access.visibility is not ScoreVisibility.NONE:
            raise UserError(f"This board has no such group. It has: {', '.join(self.groups) or 'none'}.")
        described = describe_metrics(board.current).items()
        self.metrics = {name: m for name, m in described if not (query.group and name.endswith(MEAN))}
        self.metric = self.metrics[get_group_metric(board) if query.group else board.metric]
        self.phase, self.scale, self.test = board.phase, self.metric.scale, self.metric.test
        self._results: dict[int, Result] = {}

    @classmethod
    def of_boards(cls, accesses: Sequence[BoardAccess], top: int) -> list["BoardTable"]:
        """Their first rows and their verdicts are read in a fixed number of queries."""
        tables = list(map(cls, accesses))
        seen = [table for table in tables if table.access.visibility is not ScoreVisibility.NONE]
        ranking.load((table.board, table.access.part) for table in seen)
        by_basis = {(t.board.pk, significance.basis(t.board, t.access.part)): t for t in seen}
        rows = BoardStatistics.objects.filter(
            board__in=[pk for pk, _ in by_basis], basis__in={basis for _, basis in by_basis}
        )
        found = {row[:2]: row[2:] for row in rows.values_list("board", "basis", "intervals", "rankings")}
        for key, table in by_basis.items():
            table._stored = StoredStatistics(*found.get(key, ()))
        results = _read_results(e for t in seen for e in (*t.entries[:top], *t._leading_entries))
        for table in seen:
            table._results = results
        return tables

    @cached_property
    def entries(self) -> Sequence[RankedEntry]:
        query = self.query
        return ranking.visible(
            self.access, every_entry=query.every_entry, fields=query.fields, group=query.group
        )

    @property
    def size(self) -> dict[str, Any]:
        """How many items and blocks the scores rest on."""
        size = self.board.current.sizes[self.access.part]
        return {"block_title": size["block"], **size, **size.get("groups", {}).get(self.query.group, {})}

    @property
    def block_title(self) -> str:
        return self.size["block_title"]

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
        within = f" in {self.query.group}," if self.query.group else ""
        return f"Scores{within} on {self.access.part_title}, for {self.filter_title}."

    @cached_property
    def _ranks(self) -> dict[int, int | None]:
        """By result. A team that sees only its own scores cannot know its rank."""
        if self.access.visibility is not ScoreVisibility.ALL:
            return {}
        return ranking.get_ranks(self.board, self.entries)

    @cached_property
    def _sorted(self) -> Sequence[RankedEntry]:
        sort = self.query.sort
        if sort == "team":
            return sorted(self.entries, key=lambda entry: _natural_order(self.access.team_name(entry.author)))
        if sort == "date":
            return sorted(self.entries, key=lambda entry: entry.received.date(), reverse=True)
        if sort in self.metrics and sort != self.metric.name:
            return ranking.order_by(self.access, self.entries, sort, self.query.group)
        return self.entries

    @cached_property
    def _stored(self) -> StoredStatistics:
        return _get_stored(self.access, self.query.group)

    @cached_property
    def tests(self) -> RankTests:
        access, query = self.access, self.query
        is_whole = access.visibility is ScoreVisibility.ALL and not query.fields
        view = view_name(query.every_entry, access.previews_final)
        return RankTests(self._stored, view, significance.members(self.entries), is_whole)

    @property
    def _leading_entries(self) -> list[RankedEntry]:
        return [self.entries[place] for place in self.tests.leading_places]

    @cached_property
    def leaders(self) -> list[BoardRow]:
        """The leader, and then the entries whose difference from it is not significant."""
        return self._rows(self._leading_entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, page: slice) -> list[BoardRow]:
        return self._rows(self._sorted[page])

    def _rows(self, entries: Sequence[RankedEntry]) -> list[BoardRow]:
        results = self._results
        results |= _read_results(entry for entry in entries if entry.result_id not in results)
        # A baseline may have been deleted since the board was read.
        return [self._row(entry, results[entry.result_id]) for entry in entries if entry.result_id in results]

    def _row(self, entry: RankedEntry, result: Result) -> BoardRow:
        access, author, group = self.access, entry.author, self.query.group
        groups = get_group_scores(result, access.part)
        scores = groups.get(group, {}) if group else result.metrics[access.part]
        is_named, team = access.sees_names(author), result.entry.team
        return BoardRow(
            rank=self._ranks.get(result.pk),
            id=entry.public_id,
            team=access.team_name(author),
            entry=access.entry_name(author),
            baseline=author.baseline,
            seen_inputs=result.entry.seen_inputs,
            own=access.viewer.owns(author.team_id),
            date=entry.received.date(),
            fields=result.entry.fields if is_named else {},
            metrics={name: scores[name] for name in self.metrics if name in scores},
            interval=self._stored.interval(result.pk),
            rank_range=self.tests.ranges.get(result.pk),
            groups={} if group else groups,
            paper_url=team.paper_url if is_named else "",
            code_url=team.code_url if is_named else "",
            unranked=entry.unranked,
            score=scores.get(self.metric.name),
        )
