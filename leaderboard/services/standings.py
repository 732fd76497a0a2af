"""A board's entries in order. They follow from the current results and the current ranking rule."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet

from leaderboard.models import Board, Entry, Team
from leaderboard.services.visibility import Byline, Scope, Sight

BYLINE = ("team_id", "team__name", "team__number", "team__revealed", "baseline", "number", "name")


class Line(NamedTuple):
    """A competing entry, before any viewer's limits are applied."""

    byline: Byline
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


def lines(board: Board, part: str) -> tuple[Line, ...]:
    """Every competing entry, best first, and the earlier first among equals."""
    return _lines(board, part, board.version)


@lru_cache(maxsize=32)
def _lines(board: Board, part: str, _version: str) -> tuple[Line, ...]:
    columns = (
        *BYLINE,
        "public_id",
        "result_id",
        "received",
        "fields",
        "seen_inputs",
        f"result__metrics__{part}",
    )
    found = [Line(Byline(*row[:7]), *row[7:]) for row in competing(board).values_list(*columns)]
    finite = [line for line in found if math.isfinite(line.metrics.get(board.metric, math.nan))]
    return tuple(sorted(finite, key=lambda line: -line.metrics[board.metric]))


def best_per_team(ordered: Sequence[Line]) -> list[Line]:
    best: dict[tuple[int, bool], Line] = {}
    for line in ordered:
        best.setdefault((line.byline.team_id, line.byline.baseline), line)
    return list(best.values())


def visible(
    sight: Sight, *, every_entry: bool = True, fields: Mapping[str, str] | None = None
) -> Sequence[Line]:
    if sight.scope is Scope.NONE:
        return []
    found: Sequence[Line] = lines(sight.board, sight.part)
    if sight.scope is Scope.OWN:
        found = [line for line in found if sight.viewer.owns(line.byline.team_id)]
    if fields and sight.filters_by_field:
        found = [line for line in found if fields.items() <= line.fields.items()]
    return found if every_entry else best_per_team(found)
