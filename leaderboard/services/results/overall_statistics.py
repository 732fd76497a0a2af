"""Keeping the intervals, rank ranges and tests of an overall mean up to date, in a worker."""

import time
from collections.abc import Sequence
from functools import cache

import numpy as np

from leaderboard.models import Board, Part
from leaderboard.models.overall import OverallRanking
from leaderboard.models.statistics import OverallStatistics
from leaderboard.services import boards
from leaderboard.services.gold import loading
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import RefreshOverall
from leaderboard.services.results import overall_ranking, ranking, significance
from leaderboard.services.results.rank_statistics import TOP, RankingToTest, view_name
from scoring import statistics
from scoring.blocks import link_rows
from scoring.items import Column


@handles(RefreshOverall)
def refresh(claim: Claim, spec: RefreshOverall) -> None:
    overall = OverallRanking.objects.filter(pk=spec.ranking_id).prefetch_related("terms").first()
    phases = (
        overall_ranking.list_phases(overall, boards.fetch(boards.for_challenge(overall.challenge)))
        if overall
        else {}
    )
    own = next((own for phase, own in phases.items() if phase.pk == spec.phase_id), [])
    scale = overall_ranking.get_scale(overall, own) if overall and own else None
    if overall is None or scale is None:
        claim.finish()
        return
    phase, end = own[0].phase, time.monotonic() + significance.SLICE_SECONDS
    stored = OverallStatistics.objects.filter(ranking=overall, phase=phase)
    known = {row.basis: row for row in stored}
    bases = {overall_ranking.get_basis(overall, own, part): part for part in reversed(Part.values)}
    rows = [
        known.get(basis) or OverallStatistics(ranking=overall, phase=phase, basis=basis) for basis in bases
    ]
    complete = all(
        _prepare_tests(overall, own, bases[row.basis], scale.lower_is_better).extend(row, end) for row in rows
    )
    with claim.finishing():
        now = OverallRanking.objects.filter(pk=overall.pk).first()
        versions = Board.objects.filter(pk__in=[board.pk for board in own]).values_list("version", flat=True)
        if now is None or len(versions) < len(own):
            return
        stored.delete()
        OverallStatistics.objects.bulk_create(rows)
        has_changed = set(versions) != {board.version for board in own}
        if not complete or has_changed or overall_ranking.get_basis(now, own, Part.PUBLIC.value) not in bases:
            boards.queue_overall_statistics(now, phase)


def _prepare_tests(
    overall: OverallRanking, own: Sequence[Board], part: str, lower_is_better: bool
) -> RankingToTest:
    scores, views = dict[str, float](), {}
    for final in significance.list_previews(own[0]):
        best = [ranking.list_entries(board, part, every_entry=False, final_only=final) for board in own]
        ranked = {
            s.member: s.score for s in overall_ranking.combine(overall, own, best) if s.score is not None
        }
        scores |= ranked
        views[view_name(False, final)] = list(ranked)[:TOP]
    weights = [term.weight for term in overall.terms.all()]

    @cache
    def get_blocks() -> list[Column[str]]:
        return _share_blocks(own, part)

    @cache
    def sums(member: str) -> statistics.BlockSums:
        tracks = [
            _sum_track(board, part, int(result), blocks)
            for board, result, blocks in zip(own, member.split("+"), get_blocks(), strict=True)
        ]
        return statistics.weighted_mean(tracks, weights)

    return RankingToTest(scores, views, sums, lower_is_better)


def _sum_track(board: Board, part: str, result_id: int, blocks: Column[str]) -> statistics.BlockSums:
    opened = loading.open_gold(board.current).parts[part]
    counts = significance.read_counts(opened, result_id)
    return statistics.block_sums(counts, opened.test_set.task.metrics[board.metric], blocks, "block")


def _share_blocks(own: Sequence[Board], part: str) -> list[Column[str]]:
    """Each track's blocks. Those that have an item or a session in common become one, under one name."""
    items, blocks, sizes = [], [], []
    for board in own:
        test_set = loading.open_gold(board.current).parts[part].test_set
        # Tracks that score one speaker each have no item in common, but their sessions are the same.
        has_same = test_set.block_name(board.track.block or None) == "session"
        items += [(board.test_set_id, name) for name in test_set.fingerprints]
        owner = (board.test_set_id, 0) if has_same else (0, board.pk)
        blocks += [(owner, name) for name in test_set.blocks(board.track.block or None)]
        sizes.append(len(test_set.items))
    linked = link_rows(Column.of(items).codes, Column.of(blocks).codes)
    return [Column.of(map(str, each.tolist())) for each in np.split(linked, np.cumsum(sizes)[:-1])]
