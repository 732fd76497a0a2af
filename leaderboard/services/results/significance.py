"""Keeping a board's intervals and rank ranges up to date, in a worker. `board_table` shows them."""

import time
from collections.abc import Sequence
from dataclasses import astuple
from datetime import timedelta
from functools import lru_cache
from itertools import combinations, product

from django.utils import timezone

from leaderboard.models import Board, BoardStatistics, Challenge, Job, Part, Result
from leaderboard.models.names import random_id
from leaderboard.services import boards
from leaderboard.services.gold import loading
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import RefreshStatistics, ScoreEntry
from leaderboard.services.jobs.worker import Claim
from leaderboard.services.results import ranking
from leaderboard.services.results.metrics import get_ranking_metric
from scoring import statistics

TOP = 100
# A refresh stores what it has after this long and queues its own sequel, so that other boards get a turn.
SLICE_SECONDS = 10
# Pairs that are tested together share their shuffles.
BATCH = 1000
RUSH_ENTRIES = 5
RUSH_WAIT = timedelta(seconds=2)


def basis(board: Board, part: str) -> str:
    part = part if board.test_set.private_share else Part.PUBLIC.value
    return f"{part}/{board.metric}/{board.track.block}/{statistics.VERSION}"


def members(ordered: Sequence[ranking.RankedEntry]) -> list[int]:
    """The results that get rank ranges."""
    return [entry.result_id for entry in ordered[:TOP] if entry.score is not None]


def view_name(every_entry: bool, final_only: bool) -> str:
    return ("final/" if final_only else "") + ("all" if every_entry else "best")


def pair_key(a: int, b: int) -> str:
    return f"{min(a, b)}-{max(a, b)}"


def stored(board: Board, part: str) -> BoardStatistics:
    key = basis(board, part)
    return board.statistics.filter(basis=key).first() or BoardStatistics(board=board, basis=key)


def sums(board: Board, part: str, result_id: int, metric: str | None = None) -> statistics.BlockSums:
    return _sums(
        loading.open_gold(board.current), part, result_id, metric or board.metric, board.track.block or None
    )


@lru_cache(maxsize=4 * TOP)
def _sums(
    gold: loading.OpenGold, name: str, result_id: int, metric: str, block: str | None
) -> statistics.BlockSums:
    part = gold.parts[name]
    counts = part.counts(Result.objects.select_related("counts").only("counts").get(pk=result_id))
    test_set = part.test_set
    return statistics.block_sums(
        counts, test_set.task.metrics[metric], test_set.blocks(block), test_set.block_name(block)
    )


def _rush(challenge: Challenge) -> bool:
    """Entries are queuing up. A refresh would take processor time from them, and be outdated when done."""
    waiting = challenge.jobs.filter(kind=ScoreEntry.kind, state=Job.State.WAITING, due__lte=timezone.now())
    return waiting[:RUSH_ENTRIES].count() == RUSH_ENTRIES


@handles(RefreshStatistics)
def refresh(claim: Claim, spec: RefreshStatistics) -> None:
    board = boards.with_related().get(pk=spec.board_id)
    if _rush(board.challenge):
        with claim.finishing():
            boards.queue_statistics(board, timezone.now() + RUSH_WAIT)
        return
    end = time.monotonic() + SLICE_SECONDS
    parts = Part.values if board.test_set.private_share else [Part.PUBLIC.value]
    found = {part: stored(board, part) for part in parts}
    complete = all([_extend(found[part], board, part, end) for part in parts])  # noqa: C419
    with claim.finishing():
        board.statistics.all().delete()
        BoardStatistics.objects.bulk_create(found.values())
        Board.objects.filter(pk=board.pk).update(statistics_version=random_id())
        if not complete or boards.reload(board).version != board.version:
            boards.queue_statistics(board)


def _extend(known: BoardStatistics, board: Board, part: str, end: float) -> bool:
    """Add what is missing, most wanted first: a new entry costs its own interval and pairs, and no others."""
    scores = {e.result_id: e.score for e in ranking.list_entries(board, part) if e.score is not None}
    previewed = [False, True] if board.phase.final_entries and not board.phase.published else [False]
    views = {
        view_name(every, final): members(
            ranking.list_entries(board, part, every_entry=every, final_only=final)
        )
        for final, every in product(previewed, [False, True])
    }

    def add_intervals(results: Sequence[int]) -> bool:
        for result in results:
            if str(result) not in known.intervals:
                interval = statistics.interval(sums(board, part, result))
                known.intervals[str(result)] = astuple(interval) if interval.is_finite else None
                if time.monotonic() > end:
                    return False
        return True

    def add_ranking(view: str) -> bool:
        pairs = list(combinations(views[view], 2))
        new = [pair for pair in pairs if pair_key(*pair) not in known.p_values]
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            entries = {result: sums(board, part, result) for pair in batch for result in pair}
            tested = statistics.p_values(entries, batch, shuffles=statistics.shuffles_needed(TOP))
            known.p_values |= {pair_key(*pair): p for pair, p in tested.items()}
            if time.monotonic() > end:
                return False
        found = statistics.rank_ranges(
            {result: scores[result] for result in views[view]},
            {pair: known.p_values[pair_key(*pair)] for pair in pairs},
            board.current.sizes[part]["blocks"],
            lower_is_better=get_ranking_metric(board).lower_is_better,
        )
        known.rankings[view] = {
            "members": views[view],
            "ranges": [astuple(found.ranges[result]) for result in views[view]],
            "too_few_blocks": found.too_few_blocks,
        }
        return True

    wanted = {pair_key(*pair) for view in views.values() for pair in combinations(view, 2)}
    known.p_values = {key: p for key, p in known.p_values.items() if key in wanted}
    return add_intervals(views["best"]) and all(map(add_ranking, views)) and add_intervals(list(scores))
