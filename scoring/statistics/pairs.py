"""Comparisons of two entries, one pair or many."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scoring.counts import Floats
from scoring.progress import Progress, in_threads, share
from scoring.statistics.blocks import BlockSums
from scoring.statistics.jackknife import Interval, difference_interval
from scoring.statistics.randomization import SHUFFLES, TIE, NullDistribution, null_distributions

K = TypeVar("K", bound=Hashable)
BINS = 41


@dataclass(frozen=True)
class Histogram:
    edges: list[float]
    counts: list[int]


@dataclass(frozen=True)
class PairedTest:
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
    test: str = "randomization"
    """Or "bootstrap", whose `shuffles` are resamples."""


def compare_pair(
    a: BlockSums, b: BlockSums, *, shuffles: int = SHUFFLES, seed: int = 0, histogram: bool = False
) -> PairedTest:
    """A paired, two-sided test: p = (1 + shuffles with |difference| ≥ the observed) / (1 + shuffles)."""
    return _comparison(a, b, null_distributions({0: a, 1: b}, [(0, 1)], shuffles, seed, keep=histogram)[0, 1])


def compare_pairs(
    entries: Mapping[K, BlockSums],
    pairs: Iterable[tuple[K, K]],
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[tuple[K, K], PairedTest]:
    nulls = null_distributions(entries, list(pairs), shuffles, seed, progress=share(progress, 0, 0.9))
    jobs = [(entries[a], entries[b], null) for (a, b), null in nulls.items()]
    results = in_threads(lambda job: _comparison(*job), jobs, share(progress, 0.9, 1))
    return dict(zip(nulls, results, strict=True))


def p_values(
    entries: Mapping[K, BlockSums],
    pairs: Iterable[tuple[K, K]],
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[tuple[K, K], float]:
    """Each depends only on its two entries, in either order, the shuffles and the seed: it can be kept."""
    nulls = null_distributions(entries, list(pairs), shuffles, seed, progress=progress)
    return {pair: null.p_value for pair, null in nulls.items()}


def _comparison(a: BlockSums, b: BlockSums, null: NullDistribution) -> PairedTest:
    return PairedTest(
        metric=a.metric.name,
        score_a=a.score,
        score_b=b.score,
        difference=null.observed,
        interval=difference_interval(a, b),
        p_value=null.p_value,
        exact=null.exact,
        shuffles=null.shuffles,
        block=a.block,
        blocks=a.blocks,
        null=_histogram(np.concatenate(null.runs)) if null.keeps else None,
    )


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
