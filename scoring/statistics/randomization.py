"""Approximate randomization: how far two scores drift apart when each block is swapped with probability ½.

A shuffle moves the sum of some blocks' differences from one entry to the other. Blocks whose differences
are equal, or opposite, form a group, and only the number of a group's blocks that end up on each side
matters. That number is the count of ones among as many random bits.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.counts import Floats
from scoring.items import Indices
from scoring.problems import InputError, Problem
from scoring.statistics.blocks import CELLS, BlockSums
from scoring.statistics.rows import equal_rows, widened, with_keys

SHUFFLES = 10_000
MAX_SHUFFLES = 10_000_000
ENUMERATED = 13
"""With no more differing blocks than this, every way to swap them is tried."""
TIE = 1e-12
"""Scores closer than this differ by rounding alone."""
SLAB = 512


@dataclass(frozen=True, eq=False)
class Null:
    """The difference a − b after each shuffle."""

    differences: Floats
    exact: bool

    def p_value(self, observed: float) -> float:
        extreme = int(np.count_nonzero(np.abs(self.differences) >= abs(observed) - TIE))
        unshuffled = 0 if self.exact else 1
        return (unshuffled + extreme) / (unshuffled + len(self.differences))


def null_distribution(a: BlockSums, b: BlockSums, shuffles: int, seed: int) -> Null:
    """Exchanging a and b negates each difference, so a pair has one p-value."""
    check_shuffles(shuffles, seed)
    if (a.metric.name, a.blocks) != (b.metric.name, b.blocks):
        raise ValueError("Only sums for the same metric and blocks can be compared.")
    keys = sorted({*a.distinct.keys, *b.distinct.keys})
    rows_a, rows_b = (with_keys(entry.distinct, keys).matrix for entry in (a, b))
    steps, sizes, opposite = _groups(rows_a, a.codes, rows_b, b.codes)
    # Start from the state in which every group's blocks lean the same way, so that each swap adds its step.
    lean = _column_sums(steps, opposite)
    start_a = (widened(a.total, a.distinct.keys, keys).ravel() + lean)[:, None]
    start_b = (widened(b.total, b.distinct.keys, keys).ravel() - lean)[:, None]
    exact = bool(sizes.sum() <= ENUMERATED)
    chunk = max(256, CELLS // max(1, steps.shape[1]))
    moves = _every_move(steps, sizes, chunk) if exact else _random_moves(steps, sizes, chunk, shuffles, seed)

    def scores(sums: Floats) -> Floats:
        # Shuffles stay the fastest axis in memory, where a metric's sums over keys vectorise.
        return a.metric(sums.reshape(len(keys), a.distinct.width, sums.shape[1]).transpose(2, 0, 1))

    return Null(np.concatenate([scores(start_a - moved) - scores(start_b + moved) for moved in moves]), exact)


def check_shuffles(shuffles: int, seed: int) -> None:
    if not 1 <= shuffles <= MAX_SHUFFLES:
        raise InputError(Problem("", f"Cannot run {shuffles:,} shuffles", f"Choose 1 to {MAX_SHUFFLES:,}."))
    if seed < 0:
        raise InputError(Problem("", f"The seed {seed} is negative", "Choose 0 or more."))


def _groups(
    rows_a: sparse.csr_array, codes_a: NDArray[np.int32], rows_b: sparse.csr_array, codes_b: NDArray[np.int32]
) -> tuple[sparse.csr_array, Indices, Indices]:
    """Per group: its first block's difference, how many blocks it has, and how many have the opposite."""
    pairs = codes_a.astype(np.int64) * rows_b.shape[0] + codes_b
    _, blocks, repeats = np.unique(pairs, return_index=True, return_counts=True)
    order = np.argsort(blocks)  # By first block, an order that is the same whichever entry is a.
    blocks, repeats = blocks[order], repeats[order]
    differences = rows_a[codes_a[blocks]] - rows_b[codes_b[blocks]]
    first, groups = equal_rows(differences, up_to_sign=True)
    positive = np.append(differences.data, 0)[differences.indptr[:-1]] > 0
    sizes = np.bincount(groups, repeats).astype(np.intp)
    opposite = np.bincount(groups, repeats * (positive != positive[first][groups])).astype(np.intp)
    order = np.argsort(first)
    order = order[np.diff(differences.indptr)[first[order]] > 0]  # Blocks that do not differ play no part.
    return differences[first[order]], sizes[order], opposite[order]


def _column_sums(matrix: sparse.csr_array, weights: Indices) -> Floats:
    cells = matrix.data * weights.repeat(np.diff(matrix.indptr))
    return np.bincount(matrix.indices, cells, matrix.shape[1]).astype(np.float64)


def _every_move(steps: sparse.csr_array, sizes: Indices, chunk: int) -> Iterator[Floats]:
    blocks = steps[np.repeat(np.arange(len(sizes)), sizes)].T
    swaps = (np.arange(2 ** blocks.shape[1]) >> np.arange(blocks.shape[1])[:, None]) & 1
    for start in range(0, swaps.shape[1], chunk):
        yield blocks @ swaps[:, start : start + chunk]


def _random_moves(
    steps: sparse.csr_array, sizes: Indices, chunk: int, shuffles: int, seed: int
) -> Iterator[Floats]:
    """What each shuffle moves from a to b, shaped (columns, shuffles), a chunk of shuffles at a time."""
    bits = np.random.SFC64(seed)
    slabs = list(_slabs(steps.astype(_narrowest(steps, sizes)), sizes))
    for start in range(0, shuffles, chunk):
        count = min(chunk, shuffles - start)
        moved = np.zeros((steps.shape[1], count), slabs[0][0].dtype)
        for columns, masks in slabs:
            moved += columns @ _ones(bits, masks, count).astype(moved.dtype)
        yield moved.astype(np.float64)


def _ones(bits: np.random.BitGenerator, masks: NDArray, count: int) -> NDArray[np.uint8]:
    """For each mask, `count` times: how many of as many random bits as it has are set."""
    cells = len(masks) * count
    if masks.max() == 1:
        return np.unpackbits(bits.random_raw(-(-cells // 64)).view(np.uint8), count=cells).reshape(-1, count)
    words = bits.random_raw(-(-cells * masks.itemsize // 8)).view(masks.dtype)[:cells].reshape(-1, count)
    words &= masks[:, None]
    return np.bitwise_count(words)


def _narrowest(steps: sparse.csr_array, sizes: Indices) -> type:
    """The fastest type in which every sum of steps is exact."""
    if np.any(steps.data % 1):
        return np.float64
    reach = _column_sums(abs(steps), sizes).max()
    return np.int16 if reach < 2**15 else np.float64


def _slabs(steps: sparse.csr_array, sizes: Indices) -> Iterator[tuple[sparse.csc_array, NDArray]]:
    """Steps as columns, each with a mask of one bit per block: groups of one, of a byte, and of words."""
    for word, chosen in (
        (np.uint8, sizes == 1),
        (np.uint8, (sizes > 1) & (sizes <= 8)),
        (np.uint64, sizes > 8),
    ):
        width = np.iinfo(word).bits
        words = np.where(chosen, -(-sizes // width), 0)
        groups = np.repeat(np.arange(len(sizes)), words)
        earlier = np.arange(len(groups)) - (np.cumsum(words) - words)[groups]
        unused = np.maximum(0, (earlier + 1) * width - sizes[groups])
        masks = word(np.iinfo(word).max) >> unused.astype(word)
        for start in range(0, len(groups), SLAB):
            yield steps[groups[start : start + SLAB]].T, masks[start : start + SLAB]
