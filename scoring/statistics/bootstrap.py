"""Scores on resamples of the blocks, for metrics whose values cannot be swapped between entries.

A resample takes each block a Poisson number of times, once on average. All entries share the resamples.
"""

from collections.abc import Iterable

import numpy as np
from scipy.special import pdtr

from scoring.progress import Progress, stages
from scoring.statistics.blocks import BlockSums
from scoring.statistics.parts import CELLS

RESAMPLES = 1_000
"""For an interval. A test never takes fewer, as it rests on their spread."""
FEW_BLOCKS = 32
"""With fewer, a resample may take no block at all, and then has no score."""
TIMES = pdtr(np.arange(12), 1).searchsorted((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)
"""How often a block is taken, for each value of 16 random bits."""


def resample(
    entries: Iterable[BlockSums], resamples: int, seed: int, progress: Progress | None = None
) -> None:
    """Fill each entry's `resampled` with scores shaped (terms, resamples), unless it has them."""
    new = {
        entry: np.empty((len(entry.terms), resamples))
        for entry in entries
        if (resamples, seed) not in entry.resampled
    }
    if not new:
        return
    blocks, bits = next(iter(new)).blocks, np.random.SFC64(seed)
    step = 8 * min(64, max(1, CELLS // 16 // blocks))
    for start, report in stages(range(0, resamples, step), progress):
        draws = bits.random_raw(blocks * step // 4).astype("<u8", copy=False).view("<u2")
        weights = TIMES.take(draws).reshape(blocks, step)[:, : resamples - start]
        for entry, scores in new.items():
            for term, row in zip(entry.terms, scores, strict=True):
                own = (
                    weights if len(entry.terms) == 1 and len(term.places) == blocks else weights[term.places]
                )
                row[start : start + step] = term.part.weighted_scores(own)
                if len(own) < FEW_BLOCKS:
                    row[start : start + step][~own.any(axis=0)] = np.nan
        report(1)
    for entry, scores in new.items():
        entry.resampled[resamples, seed] = scores
