"""Scores on resamples of the blocks, for metrics whose values cannot be swapped between entries.

A resample takes each block a Poisson number of times, once on average. All entries share the resamples.
"""

import math
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats
from scoring.progress import Progress, share
from scoring.statistics.blocks import BlockSums, Resampled
from scoring.statistics.parts import CELLS

RESAMPLES = 1_000
"""For an interval. A test never takes fewer, as it rests on their spread."""
FOLDS = 64
"""The jackknife leaves out one block at a time, or with more blocks than this, one of so many shares."""
FEW_BLOCKS = 32
"""With fewer, a resample may take no block at all, and then has no score."""
POISSON = np.array([1 / math.e / math.factorial(times) for times in range(12)])
TIMES = POISSON.cumsum().searchsorted((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)
"""How often a block is taken, for each value of 16 random bits."""


def resample(
    entries: Iterable[BlockSums], resamples: int, seed: int, progress: Progress | None = None
) -> None:
    """Fill each entry's `resampled`, unless that has been done."""
    new = list(dict.fromkeys(entry for entry in entries if (resamples, seed) not in entry.resampled))
    if not new:
        return
    blocks = new[0].blocks
    step = 8 * min(64, max(1, CELLS // 16 // blocks))
    drawn = _changes(new, _drawn_weights(blocks, resamples, step, seed, share(progress, 0, 1)))
    deleted = _changes(new, _deleted_weights(blocks, step, seed))
    for entry, *changes in zip(new, drawn, deleted, strict=True):
        entry.resampled[resamples, seed] = Resampled(*changes)


def _drawn_weights(
    blocks: int, resamples: int, step: int, seed: int, progress: Progress
) -> Iterator[NDArray]:
    bits = np.random.SFC64(seed)
    for start in range(0, resamples, step):
        draws = bits.random_raw(blocks * step // 4).astype("<u8", copy=False).view("<u2")
        yield TIMES.take(draws).reshape(blocks, step)[:, : resamples - start]
        progress(min(1, (start + step) / resamples))


def _deleted_weights(blocks: int, step: int, seed: int) -> Iterator[Floats]:
    """These change a score so little that they need double precision."""
    folds = min(blocks, FOLDS)
    fold = np.random.default_rng(seed).permutation(blocks) % folds
    for start in range(0, folds, step):
        yield (1 - np.eye(folds)[:, start : start + step]).take(fold, axis=0)


def _changes(entries: Collection[BlockSums], runs: Iterable[NDArray]) -> list[Floats]:
    found = [[_run_changes(entry, weights) for entry in entries] for weights in runs]
    return [np.hstack(own) for own in zip(*found, strict=True)]


def _run_changes(entry: BlockSums, weights: NDArray) -> Floats:
    changes = np.empty((len(entry.terms), weights.shape[1]))
    for (weight, places, part), row in zip(entry.terms, changes, strict=True):
        own = weights if len(entry.terms) == 1 and len(places) == entry.blocks else weights[places]
        row[:] = weight * (part.weighted_scores(own) - part.score)
        if len(own) < FEW_BLOCKS:
            row[~own.any(axis=0)] = np.nan
    return changes
