"""95% intervals: the estimate ± t(blocks − 1) × its delete-one-block jackknife standard error."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from scoring.counts import Floats
from scoring.statistics.blocks import BlockSums

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    @property
    def is_finite(self) -> bool:
        """It is not for an undefined score, or for an unbounded one on a single block."""
        return math.isfinite(self.low) and math.isfinite(self.high)


def interval(entry: BlockSums) -> Interval:
    """The interval of an entry's score."""
    return _around(entry.score, entry.scores_without_each_block(), lowest=0.0)


def difference_interval(a: BlockSums, b: BlockSums) -> Interval:
    """The interval of a − b, with each block deleted from both at once."""
    deleted = a.scores_without_each_block() - b.scores_without_each_block()
    return _around(a.score - b.score, deleted, lowest=-1.0)


def _around(estimate: float, deleted: Floats, lowest: float) -> Interval:
    freedom = len(deleted) - 1
    if freedom < 1:  # One block says nothing about how blocks vary.
        return Interval(lowest, 1.0)
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(freedom * deleted.var()))
    return Interval(max(lowest, estimate - margin), min(1.0, estimate + margin))
