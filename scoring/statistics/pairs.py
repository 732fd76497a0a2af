"""Comparisons of two entries, one pair or many."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import scipy

from scoring.counts import Floats
from scoring.progress import Progress, in_threads, share
from scoring.ranking import defined
from scoring.statistics.blocks import BlockSums
from scoring.statistics.bootstrap import RESAMPLES, resample
from scoring.statistics.intervals import Interval, difference_interval, spread
from scoring.statistics.randomization import (
    SHUFFLES,
    NullDistribution,
    check_shuffles,
    null_distributions,
    tolerance,
)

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
    """a − b. Like the scores, it is NaN where it is undefined, and so is the p-value then."""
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
    lower_is_better: bool = False

    @property
    def gain(self) -> float:
        """By how much a is better than b."""
        return -self.difference if self.lower_is_better else self.difference

    def to_json(self) -> dict[str, Any]:
        found = {"difference": defined(self.difference), **self.interval.to_json()}
        return found | {
            "p_value": defined(self.p_value),
            "exact": self.exact,
            "shuffles": self.shuffles,
            "test": self.test,
        }


@dataclass(frozen=True)
class _Bootstrap:
    """What the resamples of one pair came to, as `NullDistribution` has it for shuffles."""

    p_value: float
    shuffles: int
    runs: list[Floats]
    exact: bool = False


def compare_pair(
    a: BlockSums, b: BlockSums, *, shuffles: int = SHUFFLES, seed: int = 0, histogram: bool = False
) -> PairedTest:
    """A paired, two-sided test, of the kind that the metric allows."""
    return _comparison(a, b, _test({0: a, 1: b}, [(0, 1)], shuffles, seed, keep=histogram)[0, 1], seed)


def compare_pairs(
    entries: Mapping[K, BlockSums],
    pairs: Iterable[tuple[K, K]],
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[tuple[K, K], PairedTest]:
    nulls = _test(entries, list(pairs), shuffles, seed, progress=share(progress, 0, 0.9))
    jobs = [(entries[a], entries[b], null, seed) for (a, b), null in nulls.items()]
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
    nulls = _test(entries, list(pairs), shuffles, seed, progress=progress)
    return {pair: null.p_value for pair, null in nulls.items()}


def _test(
    entries: Mapping[K, BlockSums],
    pairs: Sequence[tuple[K, K]],
    shuffles: int,
    seed: int,
    *,
    keep: bool = False,
    progress: Progress | None = None,
) -> Mapping[tuple[K, K], NullDistribution | _Bootstrap]:
    check_shuffles(shuffles, seed)
    used = {name: entries[name] for pair in pairs for name in pair}
    if len({(entry.name, entry.blocks, len(entry.terms)) for entry in used.values()}) > 1:
        raise ValueError("Only sums for the same metric and blocks can be compared.")
    if all(entry.test == "randomization" for entry in used.values()):
        return null_distributions(used, pairs, shuffles, seed, keep=keep, progress=progress)
    resamples = max(shuffles, RESAMPLES)
    resample(used.values(), resamples, seed, progress)
    marks = {name: entry.marks() for name, entry in used.items()}
    return {
        (a, b): _bootstrap(
            used[a], used[b], int(np.count_nonzero(marks[a] != marks[b])), resamples, seed, keep
        )
        for a, b in pairs
    }


def _bootstrap(
    a: BlockSums, b: BlockSums, differing: int, resamples: int, seed: int, keep: bool
) -> _Bootstrap:
    """A t test on the bootstrap's standard error, which also holds with few blocks."""
    difference, found, p_value = a.score - b.score, spread(a, b, resamples, seed), 1.0
    if abs(difference) > tolerance(a, b) and found.variance >= 0:
        t = abs(difference) / math.sqrt(found.variance) if found.variance else math.inf
        # No test can say more than that all the blocks in which they differ point the same way.
        least = math.ldexp(2, -min(differing, 1000))
        p_value = min(1.0, max(2 * float(scipy.special.stdtr(found.freedom, -t)), least))
    if not keep:
        return _Bootstrap(p_value, resamples, [])
    moved = a.resampled[resamples, seed].drawn - b.resampled[resamples, seed].drawn
    return _Bootstrap(p_value, resamples, [moved.sum(axis=0)])


def _comparison(a: BlockSums, b: BlockSums, null: NullDistribution | _Bootstrap, seed: int) -> PairedTest:
    return PairedTest(
        metric=a.name,
        score_a=a.score,
        score_b=b.score,
        difference=a.score - b.score,
        interval=difference_interval(a, b, null.shuffles, seed),
        p_value=math.nan if math.isnan(a.score - b.score) else null.p_value,
        exact=null.exact,
        shuffles=null.shuffles,
        block=a.block,
        blocks=a.blocks,
        null=_histogram(np.concatenate(null.runs), tolerance(a, b)) if null.runs else None,
        test=a.test,
        lower_is_better=a.scale.lower_is_better,
    )


def _histogram(differences: Floats, tie: float) -> Histogram:
    """Where differences lie on a grid, as those of accuracy do, each bin spans equally many points."""
    differences = differences[np.isfinite(differences)]
    reach = float(np.abs(differences).max(initial=0))
    if not reach > tie:
        return Histogram([-0.0005, 0.0005], [len(differences)])
    width, centre = 2 * reach / (BINS - 1), 0.0
    gaps = np.diff(np.unique(differences))
    gaps = gaps[gaps > tie]
    if len(gaps) and np.allclose(gaps / gaps.min(), np.round(gaps / gaps.min()), rtol=0, atol=1e-6):
        step = float(gaps.min())
        points = int(np.ceil(width / step)) | 1
        width, centre = points * step, float(differences[np.abs(differences).argmin()])
    side = int(np.ceil((reach + abs(centre)) / width - 0.5 + 1e-6))
    edges = centre + width * (np.arange(-side, side + 2) - 0.5)
    return Histogram(edges.tolist(), np.histogram(differences, edges)[0].tolist())
