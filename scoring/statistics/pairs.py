"""Comparisons of two entries, one pair or many."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scoring.counts import Floats
from scoring.progress import Progress, in_threads
from scoring.statistics.blocks import BlockSums
from scoring.statistics.jackknife import Interval, difference_interval
from scoring.statistics.randomization import SHUFFLES, TIE, null_distribution

K = TypeVar("K", bound=Hashable)
R = TypeVar("R")
BINS = 41


@dataclass(frozen=True)
class Histogram:
    edges: list[float]
    counts: list[int]


@dataclass(frozen=True)
class Comparison:
    metric: str
    score_a: float
    score_b: float
    difference: float
    """a − b."""
    interval: Interval
    p_value: float
    exact: bool
    """Whether every way to swap the differing blocks was tried; `shuffles` then says how many there are."""
    shuffles: int
    block: str
    blocks: int
    null: Histogram | None = None


def compare_pair(
    a: BlockSums, b: BlockSums, *, shuffles: int = SHUFFLES, seed: int = 0, histogram: bool = False
) -> Comparison:
    """A paired, two-sided test: p = (1 + shuffles with |difference| ≥ the observed) / (1 + shuffles)."""
    null = null_distribution(a, b, shuffles, seed)
    difference = a.score - b.score
    return Comparison(
        metric=a.metric.name,
        score_a=a.score,
        score_b=b.score,
        difference=difference,
        interval=difference_interval(a, b),
        p_value=null.p_value(difference),
        exact=null.exact,
        shuffles=len(null.differences),
        block=a.block,
        blocks=a.blocks,
        null=_histogram(null.differences) if histogram else None,
    )


def compare_pairs(
    entries: Mapping[K, BlockSums],
    pairs: Iterable[tuple[K, K]],
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[tuple[K, K], Comparison]:
    return _each(entries, pairs, lambda a, b: compare_pair(a, b, shuffles=shuffles, seed=seed), progress)


def p_values(
    entries: Mapping[K, BlockSums],
    pairs: Iterable[tuple[K, K]],
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[tuple[K, K], float]:
    """Each depends only on its two entries, in either order, the shuffles and the seed: it can be kept."""

    def test(a: BlockSums, b: BlockSums) -> float:
        return null_distribution(a, b, shuffles, seed).p_value(a.score - b.score)

    return _each(entries, pairs, test, progress)


def _each(
    entries: Mapping[K, BlockSums],
    pairs: Iterable[tuple[K, K]],
    test: Callable[[BlockSums, BlockSums], R],
    progress: Progress | None,
) -> dict[tuple[K, K], R]:
    pairs = list(pairs)
    results = in_threads(lambda pair: test(entries[pair[0]], entries[pair[1]]), pairs, progress)
    return dict(zip(pairs, results, strict=True))


def _histogram(differences: Floats) -> Histogram:
    """Where differences lie on a grid, as those of accuracy do, each bin spans equally many points."""
    reach = float(np.abs(differences).max())
    if reach < TIE:
        return Histogram([-0.0005, 0.0005], [len(differences)])
    width, centre = 2 * reach / (BINS - 1), 0.0
    gaps = np.diff(np.unique(differences))
    gaps = gaps[gaps > TIE]
    if len(gaps) and np.allclose(gaps / gaps.min(), np.round(gaps / gaps.min()), rtol=0, atol=1e-6):
        step = float(gaps.min())
        points = int(np.ceil(width / step)) | 1
        width, centre = points * step, float(differences[np.abs(differences).argmin()])
    side = int(np.ceil((reach + abs(centre)) / width - 0.5 + 1e-6))
    edges = centre + width * (np.arange(-side, side + 2) - 0.5)
    return Histogram(edges.tolist(), np.histogram(differences, edges)[0].tolist())
