"""Kernels that decide one item's vote for many subsets at once.

They decide as `vote.vote` does. Every inner loop runs over subsets and has no branch, so that it vectorises.
"""

import numpy as np
from numpy.typing import NDArray

from scoring.ensembles.oracle.jit import kernel, ones

BATCH = 1024
RANKS = 2**15


@kernel
def outcomes_of(
    masks: NDArray,
    depths: NDArray,
    requires: NDArray,
    conflicts: NDArray,
    salts: NDArray,
    subsets: NDArray,
    quorums: NDArray,
) -> tuple[NDArray, NDArray]:
    """Each subset's outcome, and which facts each outcome keeps.

    Facts come by rising depth; `requires` points at an earlier one, or is -1. `subsets` is shaped (words,
    subsets). Outcomes are told apart by the sum of their facts' `salts`, which are random 64-bit words.
    """
    facts, size = len(masks), len(quorums)
    most = min(size, 1 << min(facts, 30))
    slots = 2
    while slots < 2 * most:
        slots *= 2
    table, signatures = np.full(slots, -1, np.int32), np.empty(most, np.uint64)
    outcomes, keeps, found = np.empty(size, np.uint16), np.empty((most, facts), np.bool_), 0
    width = min(BATCH, size)
    strength, kept = np.empty((facts, width), np.int32), np.empty((facts, width), np.bool_)
    sums = np.empty(width, np.uint64)
    for start in range(0, size, BATCH):
        count = min(BATCH, size - start)
        for fact in range(facts):
            _weigh(masks[fact], subsets, quorums, start, strength[fact, :count])
        _resolve(strength, depths, requires, conflicts, kept, count)
        sums[:] = 0
        for fact in range(facts):
            salt = salts[fact]
            for s in range(count):
                sums[s] += salt * np.uint64(kept[fact, s])
        placed = outcomes[start : start + count]
        for s in range(count):
            slot = sums[s] & np.uint64(slots - 1)
            while table[slot] >= 0 and signatures[np.uint32(table[slot])] != sums[s]:
                slot = (slot + np.uint64(1)) & np.uint64(slots - 1)
            if table[slot] < 0:
                table[slot], signatures[found] = found, sums[s]
                for fact in range(facts):
                    keeps[found, fact] = kept[fact, s]
                found += 1
            placed[s] = table[slot]
    return outcomes, keeps[:found]


@kernel
def _weigh(mask: NDArray, subsets: NDArray, quorums: NDArray, start: int, strength: NDArray) -> None:
    """A fact's votes and then its best supporter, as one number; 0 where it misses the quorum."""
    count = len(strength)
    strength[:] = 0
    for word in range(len(mask) - 1, -1, -1):
        members, given = subsets[word, start : start + count], mask[word]
        for s in range(count):
            voters = members[s] & given
            best = RANKS - 1 - 64 * word - ones(~voters & (voters - np.uint64(1)))
            weighed = (strength[s] & -RANKS) + ones(voters) * RANKS + best
            strength[s] = weighed if voters else strength[s]
    needed = quorums[start : start + count]
    for s in range(count):
        strength[s] = strength[s] if strength[s] >= needed[s] * RANKS else 0


@kernel
def _resolve(
    strength: NDArray, depths: NDArray, requires: NDArray, conflicts: NDArray, kept: NDArray, count: int
) -> None:
    """Depth by depth, keep each fact that beats its remaining rivals, and strike those out."""
    facts, first = len(depths), 0
    wins = np.empty(count, np.bool_)
    kept[:] = False
    while first < facts:
        end = first
        while end < facts and depths[end] == depths[first]:
            if requires[end] >= 0:
                required = kept[requires[end]]
                for s in range(count):
                    strength[end, s] *= required[s]
            end += 1
        undecided = 1
        while undecided:
            for fact in range(first, end):
                own = strength[fact]
                for s in range(count):
                    wins[s] = own[s] > 0
                for rival in range(first, end):
                    if conflicts[fact, rival]:
                        other, edge = strength[rival], np.int32(rival < fact)
                        for s in range(count):
                            wins[s] &= own[s] >= other[s] + edge
                won = kept[fact]
                for s in range(count):
                    won[s] |= wins[s]
                for rival in range(first, facts):
                    if conflicts[fact, rival] or rival == fact:
                        other = strength[rival]
                        for s in range(count):
                            other[s] = 0 if wins[s] else other[s]
            undecided = 0
            for fact in range(first, end):
                own = strength[fact]
                for s in range(count):
                    undecided |= own[s]
        first = end


@kernel
def add_outcomes(
    sums: NDArray, outcomes: NDArray, starts: NDArray, columns: NDArray, values: NDArray
) -> None:
    """Add to each subset's sums, shaped (columns, subsets), the sparse row of counts of its outcome."""
    found = len(starts) - 1
    places = np.full(len(sums), -1)
    touched = 0
    for cell in range(starts[0], starts[found]):
        if places[columns[cell]] < 0:
            places[columns[cell]] = touched
            touched += 1
    dense = np.zeros((touched, found))
    for outcome in range(found):
        for cell in range(starts[outcome], starts[outcome + 1]):
            dense[places[columns[cell]], outcome] = values[cell]
    for column in range(len(sums)):
        if places[column] >= 0:
            counts, total = dense[places[column]], sums[column]
            for s in range(len(outcomes)):
                total[s] += counts[outcomes[s]]
