"""Keeping a board's intervals and rank ranges up to date, in a worker. `board_table` shows them."""

import hashlib
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import lru_cache, partial
from itertools import product
from typing import TypeVar

from django.utils import timezone

from leaderboard.models import Board, BoardStatistics, Challenge, Job, Part, Result
from leaderboard.models.names import random_id
from leaderboard.services import boards
from leaderboard.services.gold import loading
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import RefreshStatistics, ScoreEntry
from leaderboard.services.results import ranking
from leaderboard.services.results.groups import list_groups
from leaderboard.services.results.metrics import get_ranking_metric
from leaderboard.services.results.rank_statistics import TOP, RankingToTest, view_name
from scoring import statistics
from scoring.counts import Counts

T = TypeVar("T")

# A refresh stores what it has after this long and queues its own sequel, so that other boards get a turn.
SLICE_SECONDS = 10
RUSH_ENTRIES = 5
RUSH_WAIT = timedelta(seconds=2)


def basis(board: Board, part: str, group: str = "") -> str:
    part = part if board.test_set.private_share else Part.PUBLIC.value
    within = f"/{hashlib.sha256(group.encode()).hexdigest()[:8]}" if group else ""
    return f"{part}/{board.metric}/{board.track.block}/{statistics.VERSION}{within}"


def members(ordered: Sequence[ranking.RankedEntry]) -> list[int]:
    """The results that get rank ranges."""
    return [entry.result_id for entry in ordered[:TOP] if entry.score is not None]


def list_parts(board: Board) -> list[str]:
    return Part.values if board.test_set.private_share else [Part.PUBLIC.value]


def list_previews(board: Board) -> list[bool]:
    """The values of `final_only` under which someone sees the board."""
    return [False, True] if board.phase.final_entries and not board.phase.published else [False]


def sums(board: Board, part: str, result_id: int, group: str = "") -> statistics.BlockSums:
    key = (loading.open_gold(board.current), part, result_id, board.metric, board.track.block or None)
    return _group_sums(*key)[group] if group else _sums(*key)


def read_counts(part: loading.OpenPart, result_id: int) -> Counts:
    return part.counts(Result.objects.select_related("counts").only("counts").get(pk=result_id))


def _gather(
    gather: Callable[..., T],
    gold: loading.OpenGold,
    name: str,
    result_id: int,
    metric: str,
    block: str | None,
) -> T:
    part = gold.parts[name]
    counts, test_set = read_counts(part, result_id), part.test_set
    return gather(counts, test_set.task.metrics[metric], test_set.blocks(block), test_set.block_name(block))


_sums = lru_cache(maxsize=4 * TOP)(partial(_gather, statistics.block_sums))
_group_sums = lru_cache(maxsize=2 * TOP)(partial(_gather, statistics.group_sums))


def _is_scoring_busy(challenge: Challenge) -> bool:
    """Entries are queuing up. A refresh would take processor time from them, and be outdated when done."""
    waiting = Job.objects.filter(challenge=challenge, kind=ScoreEntry.kind).due()
    return waiting[:RUSH_ENTRIES].count() == RUSH_ENTRIES


@handles(RefreshStatistics)
def refresh(claim: Claim, spec: RefreshStatistics) -> None:
    board = boards.with_related().get(pk=spec.board_id)
    if _is_scoring_busy(board.challenge):
        with claim.finishing():
            boards.queue_statistics(board, timezone.now() + RUSH_WAIT)
        return
    end = time.monotonic() + SLICE_SECONDS
    known = {row.basis: row for row in board.statistics.all()}
    parts = list_parts(board)
    wanted = [(part, "") for part in parts] + [(part, g) for part in parts for g in list_groups(board, part)]
    found = {
        each: known.get(key := basis(board, *each)) or BoardStatistics(board=board, basis=key)
        for each in wanted
    }
    complete = all(_prepare_tests(board, *each).extend(row, end) for each, row in found.items())
    with claim.finishing():
        board.statistics.all().delete()
        BoardStatistics.objects.bulk_create(found.values())
        Board.objects.filter(pk=board.pk).update(statistics_version=random_id())
        if not complete or boards.reload(board).version != board.version:
            boards.queue_statistics(board)
        for overall in board.track.overall_rankings.all():
            boards.queue_overall_statistics(overall, board.phase)


def _prepare_tests(board: Board, part: str, group: str) -> RankingToTest:
    listed = partial(ranking.list_entries, board, part, group=group)
    return RankingToTest(
        {entry.result_id: entry.score for entry in listed() if entry.score is not None},
        {
            view_name(every, final): members(listed(every_entry=every, final_only=final))
            for final, every in product(list_previews(board), [False, True])
        },
        partial(sums, board, part, group=group),
        get_ranking_metric(board).lower_is_better,
    )
