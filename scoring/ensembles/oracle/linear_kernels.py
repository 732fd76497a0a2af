"""Kernels that total the terms of `linear.py` over many subsets.

For all subsets in order, the 4,096 that share their high bits are handled at once, one bit each. Whether a
mask passes then depends only on its low bits and on the margin that the high bits leave, so those sets of
4,096 bits come from a table. A term is an AND of them, and is added to counters kept as bit planes.
Low bits `WORDS * bit + word` live in that bit of that word, which lets the counters be read out in vectors.
"""

import numpy as np
from numpy.typing import NDArray

from scoring.ensembles.oracle.jit import kernel, ones

LOW = 12
SUBSETS = 2**LOW
BITS = 32
"""Words are as wide as the totals, so that reading out converts nothing."""
WORDS = SUBSETS // BITS
PLANES = 31
ALL = np.uint32(2**BITS - 1)


@kernel
def passing_sets(low_masks: NDArray, yes: int, no: int) -> NDArray:
    """Per low mask and level: the low bits whose vote margin is more than `level` above the worst."""
    table = np.zeros((SUBSETS, LOW, WORDS), np.uint32)
    for unsigned in low_masks:
        mask = np.int64(unsigned)
        worst = -no * (LOW - ones(mask))
        for low in range(SUBSETS):
            above = yes * ones(low & mask) - no * ones(low & ~mask) - worst
            if above:
                table[mask, above - 1, low % WORDS] |= np.uint32(1) << np.uint32(low // WORDS)
        for level in range(LOW - 2, -1, -1):
            for word in range(WORDS):
                table[mask, level, word] |= table[mask, level + 1, word]
    return table


@kernel
def totals_of_run(
    weights: NDArray,
    starts: NDArray,
    masks: NDArray,
    passes: NDArray,
    yes: int,
    no: int,
    needed: int,
    table: NDArray,
    first: int,
    size: int,
) -> NDArray:
    """The total of each of `size` subsets from `first`, a multiple of 4,096."""
    totals = np.zeros(size + SUBSETS, np.int32)
    planes, waiting = np.empty((PLANES, WORDS), np.uint32), np.empty((PLANES, WORDS), np.uint32)
    holds, carry = np.empty(WORDS, np.uint32), np.empty(WORDS, np.uint32)
    for offset in range(0, size, SUBSETS):
        high = first + offset
        planes[:] = 0
        occupied = constant = most = 0
        for term in range(len(weights)):
            possible, certain = True, True
            for condition in range(starts[term], starts[term + 1]):
                mask, wanted = np.int64(masks[condition]), passes[condition]
                low = mask % SUBSETS
                missing = needed - yes * ones(high & mask) + no * ones(high & ~mask)
                level = missing + no * (LOW - ones(low)) - 1
                if level < 0 or missing > yes * ones(low):  # The high bits decide alone.
                    possible = (level < 0) == wanted
                    if not possible:
                        break
                    continue
                flip = np.uint32(0) if wanted else ALL
                if certain:
                    for word in range(WORDS):
                        holds[word] = table[low, level, word] ^ flip
                else:
                    for word in range(WORDS):
                        holds[word] &= table[low, level, word] ^ flip
                certain = False
            if possible and certain:
                constant += weights[term]
            elif possible:
                most += weights[term]
                occupied = _add(holds, weights[term], planes, waiting, occupied, carry)
        _read_out(planes, waiting, occupied, most, constant, totals[offset : offset + SUBSETS])
    return totals[:size]


@kernel
def _add(
    holds: NDArray, weight: int, planes: NDArray, waiting: NDArray, occupied: int, carry: NDArray
) -> int:
    """Carry-save addition: a set waits at its plane until a second comes, and only then is there a carry.

    `occupied` has a bit for each plane at which a set waits; the new value is returned.
    """
    while weight:
        plane = ones((weight & -weight) - 1)
        weight &= weight - 1
        for word in range(WORDS):
            carry[word] = holds[word]
        while occupied >> plane & 1:
            for word in range(WORDS):
                a, b, c = planes[plane, word], waiting[plane, word], carry[word]
                planes[plane, word] = a ^ b ^ c
                carry[word] = (a & b) | (c & (a ^ b))
            occupied ^= 1 << plane
            plane += 1
        for word in range(WORDS):
            waiting[plane, word] = carry[word]
        occupied |= 1 << plane
    return occupied


@kernel
def _read_out(
    planes: NDArray, waiting: NDArray, occupied: int, most: int, constant: int, out: NDArray
) -> None:
    """Turn the counters, none above `most`, into numbers."""
    for low in range(SUBSETS):
        out[low] = constant
    plane, carry = 0, np.zeros(WORDS, np.uint32)
    while most >> plane:
        digits, waits = planes[plane], ALL if occupied >> plane & 1 else np.uint32(0)
        for word in range(WORDS):
            a, b, c = digits[word], waiting[plane, word] & waits, carry[word]
            digits[word], carry[word] = a ^ b ^ c, (a & b) | (c & (a ^ b))
        value = np.int32(1 << plane)
        for bit in range(BITS):
            chosen, row = np.uint32(1 << bit), out[bit * WORDS : (bit + 1) * WORDS]
            for word in range(WORDS):
                row[word] += value if digits[word] & chosen else np.int32(0)
        plane += 1


@kernel
def totals_of_list(
    weights: NDArray,
    starts: NDArray,
    masks: NDArray,
    passes: NDArray,
    yes: int,
    no: int,
    needed: int,
    subsets: NDArray,
) -> NDArray:
    """The total of each of any subsets, shaped (words, subsets)."""
    size = subsets.shape[1]
    totals, margins, holds = np.zeros(size, np.int32), np.empty(size, np.int64), np.empty(size, np.bool_)
    for term in range(len(weights)):
        holds[:] = True
        for condition in range(starts[term], starts[term + 1]):
            margins[:] = 0
            for word in range(len(subsets)):
                mask = masks[condition, word]
                for s in range(size):
                    margins[s] += yes * ones(subsets[word, s] & mask) - no * ones(subsets[word, s] & ~mask)
            wanted = passes[condition]
            for s in range(size):
                holds[s] &= (margins[s] >= needed) == wanted
        weight = weights[term]
        for s in range(size):
            totals[s] += weight * holds[s]
    return totals
