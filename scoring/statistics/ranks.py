"""The ranks that an entry could hold, given which differences are significant."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from scoring.ranking import Score, ranked
from scoring.statistics.randomization import SHUFFLES

K = TypeVar("K", bound=Hashable)
ALPHA = 0.05
HEADROOM = 5
"""How far the smallest p-value lies below the strictest threshold, so that one shuffle decides nothing."""


@dataclass(frozen=True)
class RankRange:
    best: int
    worst: int
    like_leader: bool
    """No significant difference from the leader. True of the leader too."""


@dataclass(frozen=True)
class Ranking(Generic[K]):
    ranges: dict[K, RankRange]
    too_few_blocks: bool
    """No difference could be significant, however large. Say so, and do not show the ranges."""


def shuffles_needed(entries: int) -> int:
    """Enough for Holm's threshold. It grows in steps of 100 entries, so kept p-values seldom go stale."""
    return SHUFFLES * max(1, math.ceil(HEADROOM * (entries - 1) / ALPHA / SHUFFLES))


def too_few_blocks(blocks: int, entries: int = 2) -> bool:
    """Whether the smallest p-value there is, 2 / 2^blocks, misses Holm's first threshold."""
    return entries > 1 and math.ldexp(2, -blocks) > ALPHA / (entries - 1)


def rank_ranges(
    scores: Mapping[K, Score],
    p_values: Mapping[tuple[K, K], float],
    blocks: int,
    *,
    lower_is_better: bool = False,
) -> Ranking[K]:
    """From 1 + the entries significantly better to n − those significantly worse.

    `p_values` holds every pair of the entries in `scores`, in either order, and may hold others.
    Of entries that share the best score, the first is the leader. An undefined score gets no range.
    """
    order = ranked(scores, scores.__getitem__, lower_is_better=lower_is_better)
    ranks = {entry: rank for rank, entry in order if rank}
    untestable = too_few_blocks(blocks, len(ranks))
    leader = next(iter(ranks), None)
    ranges = {}
    for entry in filter(ranks.__contains__, scores):
        own = {
            other: p_values[(entry, other) if (entry, other) in p_values else (other, entry)]
            for other in ranks
            if other != entry and not untestable
        }
        different = _holm(own)
        ranges[entry] = RankRange(
            best=1 + sum(ranks[other] < ranks[entry] for other in different),
            worst=len(ranks) - sum(ranks[other] > ranks[entry] for other in different),
            like_leader=leader not in different,
        )
    return Ranking(ranges, untestable)


def _holm(p_values: Mapping[K, float]) -> list[K]:
    """The significant ones: the smallest p against α / m, the next against α / (m − 1), until one fails."""
    ordered = sorted(p_values, key=p_values.__getitem__)
    for passed, key in enumerate(ordered):
        if p_values[key] > ALPHA / (len(ordered) - passed):
            return ordered[:passed]
    return ordered
