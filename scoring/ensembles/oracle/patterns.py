"""Items whose facts have the same masks and constraints, so that one vote decides them all."""

from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from scoring.ensembles.oracle.subsets import Words
from scoring.ensembles.vote import depth
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.items import Fact, Indices, Mask
from scoring.progress import Progress
from scoring.tasks.base import Task


@dataclass(frozen=True, eq=False)
class VotePattern:
    masks: Words
    depths: Indices
    requires: Indices
    conflicts: NDArray[np.bool_]
    unanswered: NDArray[np.uint64]
    rows: dict[tuple[Fact, ...], list[int]] = field(default_factory=dict)
    """The items that have this pattern, by the facts that they vote on."""

    def among(self, items: Mask) -> "VotePattern":
        rows = {facts: [row for row in own if items[row]] for facts, own in self.rows.items()}
        return replace(self, rows={facts: own for facts, own in rows.items() if own})


def patterns_of(task: Task, matrix: VoteMatrix, progress: Progress) -> list[VotePattern]:
    depth_of = cache(lambda fact: depth(task, fact))

    @lru_cache(maxsize=4096)
    def constraints(numbers: tuple[int, ...]) -> tuple[tuple[Fact, ...], Indices, Indices, Indices, NDArray]:
        """The facts that can be kept, by rising depth; their places in `numbers`; and how they relate."""
        offered = [matrix.facts[number] for number in numbers]
        index: dict[Fact | None, int] = {None: -1}
        places: list[int] = []
        for place in sorted(range(len(offered)), key=lambda place: depth_of(offered[place])):
            if task.requires(offered[place]) in index:
                index[offered[place]] = len(places)
                places.append(place)
        facts = tuple(offered[place] for place in places)
        conflicts = np.zeros((len(facts), len(facts)), bool)
        for a, b in combinations(range(len(facts)), 2):
            if task.conflict(facts[a], facts[b]):
                conflicts[a, b] = conflicts[b, a] = True
        depths = np.array([depth_of(fact) for fact in facts], np.intp)
        requires = np.array([index[task.requires(fact)] for fact in facts], np.intp)
        return facts, np.array(places, np.intp), depths, requires, conflicts

    given = matrix.masks.any(axis=1)
    starts = np.concatenate([[0], np.cumsum(given)])[matrix.starts].tolist()
    numbers, all_masks = matrix.fact[given], matrix.masks[given]
    patterns: dict[bytes, VotePattern] = {}
    for row, (start, end) in enumerate(pairwise(starts)):
        facts, places, depths, requires, conflicts = constraints(tuple(numbers[start:end].tolist()))
        masks = all_masks[start + places]
        unanswered = matrix.unanswered[row]
        key = b"".join(part.tobytes() for part in (masks, requires, np.packbits(conflicts), unanswered))
        if key not in patterns:
            patterns[key] = VotePattern(masks, depths, requires, conflicts, unanswered)
        patterns[key].rows.setdefault(facts, []).append(row)
        if row % 1000 == 0:
            progress(row / len(starts))
    return list(patterns.values())
