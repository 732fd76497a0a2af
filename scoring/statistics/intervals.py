"""95% intervals, from how much a score varies between blocks."""

import math
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
import scipy  # It loads `special` on first use, which spares the site's other processes that memory.

from scoring.counts import Floats
from scoring.ranking import defined
from scoring.statistics.blocks import BlockSums
from scoring.statistics.bootstrap import RESAMPLES, resample
from scoring.statistics.parts import SummedPart

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
MAX_EXPONENT = 3
ROUNDING = 1e-9
"""What summing many blocks may leave of a zero."""


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    @property
    def is_finite(self) -> bool:
        """It is not for an undefined score, or for an unbounded one on a single block."""
        return math.isfinite(self.low) and math.isfinite(self.high)

    def to_json(self) -> dict[str, float | None]:
        return {"low": defined(self.low), "high": defined(self.high)}


class Spread(NamedTuple):
    """How far an estimate strays from one test set to the next."""

    variance: float
    """NaN where the blocks cannot tell."""
    freedom: float
    bias: float = 0.0

    @property
    def t(self) -> float:
        return float(scipy.special.stdtrit(self.freedom, 1 - TAIL))


def interval(entry: BlockSums) -> Interval:
    """The interval of an entry's score. It always holds the score."""
    score, (lowest, highest) = entry.score, entry.scale.bounds
    if math.isnan(score):
        return Interval(math.nan, math.nan)
    if not lowest - ROUNDING <= score <= highest + ROUNDING:  # A plug-in has not declared its bounds.
        lowest, highest = -math.inf, math.inf
    found = spread(entry)
    found = found._replace(variance=found.variance + _unseen_variance(entry, (lowest, highest) == (0, 1)))
    # NMI and matched accuracy flatter a small test set, so the interval reaches to where the bias points.
    centres = (score, min(highest, max(lowest, score - 2 * found.bias)))
    ends = [end for centre in centres for end in _ends(centre, found, lowest, highest, entry.blocks)]
    return Interval(min(score, *ends), max(score, *ends))


def difference_interval(a: BlockSums, b: BlockSums, resamples: int = RESAMPLES, seed: int = 0) -> Interval:
    """The interval of a − b, with each block deleted from both, or resampled in both, at once."""
    difference, found = a.score - b.score, spread(a, b, resamples, seed)
    if math.isnan(difference):
        return Interval(math.nan, math.nan)
    lowest, highest = a.scale.bounds
    reach = (
        highest - lowest
        if lowest <= min(a.score, b.score) and max(a.score, b.score) <= highest + ROUNDING
        else math.inf
    )
    if math.isnan(found.variance):
        return Interval(-reach, reach)
    margin = found.t * math.sqrt(found.variance)
    return Interval(max(-reach, difference - margin), min(reach, difference + margin))


def spread(a: BlockSums, b: BlockSums | None = None, resamples: int = RESAMPLES, seed: int = 0) -> Spread:
    """Of a's score, or of a − b: by the jackknife for sums, and else by the bootstrap."""
    if a.blocks < 2:
        return Spread(math.nan, 1)
    sides = [a] if b is None else [a, b]
    if a.test == "randomization":
        changes = [
            np.subtract.reduce([_jackknife_changes(side, term) for side in sides])
            for term in range(len(a.terms))
        ]
        whole = np.bincount(
            np.concatenate([term.places for term in a.terms]), np.concatenate(changes), a.blocks
        )
        own = np.array([len(change) * change.var() for change in changes])
        return Spread((a.blocks - 1) * float(whole.var()), _freedom(a, own))
    resample(sides, resamples, seed)
    drawn, deleted = (
        _without_undefined(np.subtract.reduce(changes))
        for changes in zip(*(side.resampled[resamples, seed] for side in sides), strict=True)
    )
    if min(drawn.shape[1], deleted.shape[1]) < 2:
        return Spread(math.nan, 1)
    # Where most cells of a table of clusters hold an item or none, the bootstrap alone understates both.
    freedom, others = _freedom(a, drawn.var(axis=1)), deleted.shape[1] - 1
    variances = drawn.sum(axis=0).var() * (freedom + 1) / freedom, deleted.sum(axis=0).var() * others
    biases = drawn.sum(axis=0).mean(), deleted.sum(axis=0).mean() * others
    return Spread(float(max(variances)), freedom, float(max(biases, key=abs)))


def _without_undefined(changes: Floats) -> Floats:
    return changes[:, np.isfinite(changes).all(axis=0)]


def _jackknife_changes(entry: BlockSums, term: int) -> Floats:
    weight, _, part = entry.terms[term]
    return weight * (cast(SummedPart, part).scores_without_each_block() - part.score)


def _freedom(entry: BlockSums, variances: Floats) -> float:
    """Blocks − 1, or fewer by Satterthwaite's rule where terms with few blocks make most of the variance."""
    if len(variances) == 1 or not variances.sum() > 0:
        return entry.blocks - 1
    own = np.array([max(1, len(term.places) - 1) for term in entry.terms])
    return min(entry.blocks - 1, 1 / float(((variances / variances.sum()) ** 2 / own).sum()))


def _unseen_variance(entry: BlockSums, is_share: bool) -> float:
    """A sample may happen to hold no error in a rare class, or none of the largest errors.

    So each class gets one more miss and one more false alarm, and a score that is not a share of summed
    counts gets a block that moves it twice as far as any other does.
    """
    variance = 0.0
    for number, (weight, _, part) in enumerate(entry.terms):
        if isinstance(part, SummedPart):
            variance += float(np.nansum((weight * (part.scores_with_one_more_error() - part.score)) ** 2))
            if not is_share:
                variance += float(((2 * _jackknife_changes(entry, number)) ** 2).max())
    if entry.test == "bootstrap" and entry.blocks > 1:
        deleted = entry.resampled[RESAMPLES, 0].deleted.sum(axis=0)
        variance += np.nan_to_num((2 * deleted) ** 2).max() * len(deleted) / entry.blocks
    return float(variance)


def _ends(centre: float, found: Spread, lowest: float, highest: float, blocks: int) -> tuple[float, float]:
    if math.isnan(found.variance):
        return lowest, highest
    if math.isfinite(reach := highest - lowest):
        low, high = _clopper_pearson((centre - lowest) / reach, found.variance / reach**2, found.t, blocks)
        return lowest + reach * low, lowest + reach * high
    margin = found.t * math.sqrt(found.variance)
    if margin <= ROUNDING * abs(centre):  # Blocks that are all alike do not show that others would be.
        return lowest, highest
    above = margin
    if centre > lowest > -math.inf:
        # Errors have a long tail upwards, so the upper end is taken on the scale of their logarithm.
        above = (centre - lowest) * math.expm1(min(margin / (centre - lowest), MAX_EXPONENT))
    return max(lowest, centre - margin), min(highest, centre + max(margin, above))


def _clopper_pearson(share: float, variance: float, t: float, blocks: int) -> tuple[float, float]:
    """The exact interval of a share, for as many independent trials as would have this variance."""
    share, size = min(1.0, max(0.0, share)), float(blocks)
    if ROUNDING < share < 1 - ROUNDING and variance > ROUNDING**2:
        size = share * (1 - share) / variance * (scipy.special.ndtri(1 - TAIL) / t) ** 2
    right, wrong = size * share, size * (1 - share)
    low = scipy.special.betaincinv(right, wrong + 1, TAIL) if share > ROUNDING else 0
    high = scipy.special.betaincinv(right + 1, wrong, 1 - TAIL) if share < 1 - ROUNDING else 1
    return float(low), float(high)
