"""A board's entries in order. They follow from the current results and the current ranking rule."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from leaderboard.models import Board, Entry
from leaderboard.services.access.visibility import BoardAccess, EntryAuthor, ScoreVisibility
from leaderboard.services.results import final_entries
from leaderboard.services.results.metrics import get_metrics, get_ranking_metric, stored_score
from scoring import ranking

AUTHOR_FIELDS = ("team_id", "team__name", "team__number", "team__revealed", "baseline", "number", "name")
CACHED = 32


class RankedEntry(NamedTuple):
    """A competing entry, before any viewer's limits are applied. Without a score, it has no rank."""

    author: EntryAuthor
    public_id: str
    result_id: int
    received: datetime
    score: float | None


def list_entries(
    board: Board, part: str, *, every_entry: bool = True, final_only: bool = False
) -> Sequence[RankedEntry]:
    """Best first, the earlier first among equals, and the unranked last."""
    return _list_entries(board, board.version, board.metric, str(part), every_entry, final_only)


@lru_cache(maxsize=CACHED)
def _list_entries(
    board: Board, _version: str, metric: str, part: str, every_entry: bool, final_only: bool
) -> Sequence[RankedEntry]:
    if not every_entry:
        return best_per_team(board, list_entries(board, part, final_only=final_only))
    entries = final_entries.official(board) if final_only else Entry.objects.filter(board=board).competing()
    score = stored_score(part, metric, "result__metrics")
    rows = entries.values_list(*AUTHOR_FIELDS, "public_id", "result_id", "received", score)
    split = len(AUTHOR_FIELDS)
    return ranking.ordered(
        (RankedEntry(EntryAuthor._make(row[:split]), *row[split:]) for row in rows),
        attrgetter("score"),
        lower_is_better=get_ranking_metric(board).lower_is_better,
    )


def best_per_team(board: Board, entries: Iterable[RankedEntry]) -> list[RankedEntry]:
    """A baseline that was entered under a team's name has a place of its own."""
    return ranking.best_per_team(
        entries,
        attrgetter("score"),
        attrgetter("author.team_id", "author.baseline"),
        lower_is_better=get_ranking_metric(board).lower_is_better,
    )


def visible(
    access: BoardAccess, *, every_entry: bool = True, fields: Mapping[str, str] | None = None
) -> Sequence[RankedEntry]:
    board, final_only = access.board, access.previews_final
    if access.visibility is ScoreVisibility.NONE:
        return []
    if access.visibility is ScoreVisibility.ALL and not fields:
        return list_entries(board, access.part, every_entry=every_entry, final_only=final_only)
    found = list_entries(board, access.part, final_only=final_only)
    if access.visibility is ScoreVisibility.OWN:
        found = [entry for entry in found if access.viewer.owns(entry.author.team_id)]
    if fields and access.filters_by_field:
        stated = _stated_fields(board, board.version)
        found = [entry for entry in found if fields.items() <= stated.get(entry.result_id, {}).items()]
    return found if every_entry else best_per_team(board, found)


@lru_cache(maxsize=CACHED)
def _stated_fields(board: Board, _version: str) -> dict[int, dict[str, str]]:
    return dict(board.entries.competing().values_list("result_id", "fields"))


def order_by(access: BoardAccess, entries: Iterable[RankedEntry], metric: str) -> list[RankedEntry]:
    """Best first in any of the board's metrics."""
    board = access.board
    scores = _scores(board, board.version, access.part, metric)
    lower_is_better = get_metrics(board.current)[metric].lower_is_better
    return ranking.ordered(entries, lambda e: scores.get(e.result_id), lower_is_better=lower_is_better)


@lru_cache(maxsize=CACHED)
def _scores(board: Board, _version: str, part: str, metric: str) -> dict[int, float | None]:
    score = stored_score(part, metric, "result__metrics")
    return dict(board.entries.competing().values_list("result_id", score))


def record_holders(access: BoardAccess) -> set[str]:
    """The public ids of the entries that are the best on the board in some metric."""
    entries, names = visible(access), dict(access.board.current.metrics)
    return {order_by(access, entries, name)[0].public_id for name in names} if entries else set()
