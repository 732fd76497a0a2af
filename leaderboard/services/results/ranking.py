"""A board's entries in order. They follow from the current results and the current ranking rule."""

import math
import threading
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from leaderboard.models import Board, Entry, Team
from leaderboard.services.access.visibility import BoardAccess, EntryAuthor, ScoreVisibility

AUTHOR_FIELDS = ("team_id", "team__name", "team__number", "team__revealed", "baseline", "number", "name")


class RankedEntry(NamedTuple):
    """A competing entry, before any viewer's limits are applied."""

    author: EntryAuthor
    public_id: str
    result_id: int
    received: datetime
    fields: dict[str, str]
    seen_inputs: bool
    metrics: dict[str, float]


def competing(board: Board, *, scored: bool = True) -> QuerySet[Entry]:
    if board.phase.published:
        entries = board.entries.filter(official=True)
    else:
        entries = board.entries.filter(withdrawn=None, team__status=Team.Status.APPROVED)
    return entries.filter(status=Entry.Status.SCORED) if scored else entries


def ranks(scores: Sequence[float | None]) -> list[int | None]:
    """Equal scores share a rank. A missing score has none."""
    ascending = sorted(score for score in scores if score is not None)
    return [
        None if score is None else len(ascending) - bisect_right(ascending, score) + 1 for score in scores
    ]


class _Ordering:
    """One part of a board, as this process last read it. A new version builds only the lines that changed."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.version: tuple[str, str] | None = None
        self.by_row: dict[tuple[Any, ...], RankedEntry] = {}
        self.every: tuple[RankedEntry, ...] = ()
        self.best: tuple[RankedEntry, ...] = ()

    def read(self, board: Board, part: str) -> None:
        # As text, since parsing these for all rows would take longer than the query.
        texts = [Cast(name, TextField()) for name in ("received", "fields", "result__metrics")]
        rows = competing(board).values_list(*AUTHOR_FIELDS, "public_id", "result_id", "seen_inputs", *texts)
        self.by_row = {row: self.by_row.get(row) or _line(row, part) for row in rows}
        metric = board.metric
        finite = [line for line in self.by_row.values() if math.isfinite(line.metrics.get(metric, math.nan))]
        self.every = tuple(sorted(finite, key=lambda line: -line.metrics[metric]))
        self.best = tuple(best_per_team(self.every))
        self.version = board.version, metric


def _line(row: tuple[Any, ...], part: str) -> RankedEntry:
    *author, public_id, result_id, seen_inputs, received, fields, metrics = row
    return RankedEntry(
        EntryAuthor(*author),
        public_id,
        result_id,
        datetime.fromisoformat(received).replace(tzinfo=UTC),
        msgspec.json.decode(fields),
        seen_inputs,
        msgspec.json.decode(metrics)[part],
    )


@lru_cache(maxsize=32)
def _ordering(board_id: int, part: str) -> _Ordering:
    return _Ordering()


def lines(board: Board, part: str, *, every_entry: bool = True) -> tuple[RankedEntry, ...]:
    """Every competing entry, or each team's best. Best first, and the earlier first among equals."""
    known = _ordering(board.pk, part)
    with known.lock:  # After a change, one request reads the board and the others wait for it.
        if known.version != (board.version, board.metric):
            known.read(board, part)
        return known.every if every_entry else known.best


def record_holders(access: BoardAccess) -> set[str]:
    found = visible(access)
    names = found[0].metrics if found else {}
    return {max(found, key=lambda line: line.metrics.get(name, 0)).public_id for name in names}


def best_per_team(ordered: Sequence[RankedEntry]) -> list[RankedEntry]:
    best: dict[tuple[int, bool], RankedEntry] = {}
    for line in ordered:
        best.setdefault((line.author.team_id, line.author.baseline), line)
    return list(best.values())


def visible(
    access: BoardAccess, *, every_entry: bool = True, fields: Mapping[str, str] | None = None
) -> Sequence[RankedEntry]:
    if access.scope is ScoreVisibility.NONE:
        return []
    if access.scope is ScoreVisibility.ALL and not fields:
        return lines(access.board, access.part, every_entry=every_entry)
    found: Sequence[RankedEntry] = lines(access.board, access.part)
    if access.scope is ScoreVisibility.OWN:
        found = [line for line in found if access.viewer.owns(line.author.team_id)]
    if fields and access.filters_by_field:
        found = [line for line in found if fields.items() <= line.fields.items()]
    return found if every_entry else best_per_team(found)
