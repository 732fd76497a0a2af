"""Approximate randomization: how far two scores drift apart when each block is swapped with probability ½.

A shuffle moves the swapped blocks' differences from one entry to the other. All pairs share the shuffles, so
the swapped blocks are summed once per entry, and a pair costs one subtraction and its metric.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats
from scoring.findings import input_error
from scoring.progress import Progress, in_threads, share, stages
from scoring.statistics.blocks import CELLS, BlockSums
from scoring.statistics.sparse_rows import widened
from scoring.statistics.swaps import WORD, BlockDeltas, Swaps, every_swap, random_swaps

K = TypeVar("K", bound=Hashable)
SHUFFLES = 10_000
MAX_SHUFFLES = 10_000_000
ENUMERATED = 13
"""With no more differing blocks than this, every way to swap them is tried."""
TIE = 1e-12
"""Scores closer than this differ by rounding alone."""
RUN = 4096
HELD = 2**24
"""The most shuffles that are run together, and the most sums held for them over all entries."""
PAIRS = 32
"""How many pairs a thread scores at a time."""


@dataclass(eq=False)
class NullDistribution:
    """What the shuffles of one pair came to."""

    observed: float
    exact: bool
    keeps: bool
    shuffles: int = 0
    extreme: int = 0
    runs: list[Floats] = field(default_factory=list)
    """The difference a − b after each shuffle, if it `keeps` them."""

    def add(self, differences: Floats) -> None:
        self.shuffles += len(differences)
        self.extreme += int(np.count_nonzero(np.abs(differences) >= abs(self.observed) - TIE))
        if self.keeps:
            self.runs.append(differences)

    @property
    def p_value(self) -> float:
        unshuffled = 0 if self.exact else 1
        return (unshuffled + self.extreme) / (unshuffled + self.shuffles)


def null_distributions(
    entries: Mapping[K, BlockSums],
    pairs: Sequence[tuple[K, K]],
    shuffles: int,
    seed: int,
    *,
    keep: bool = False,
    progress: Progress | None = None,
) -> dict[tuple[K, K], NullDistribution]:
    """Exchanging a and b negates each difference, so a pair has one p-value."""
    check_shuffles(shuffles, seed)
    used = {name: entries[name] for pair in pairs for name in pair}
    if len({(entry.metric.name, entry.blocks) for entry in used.values()}) > 1:
        raise ValueError("Only sums for the same metric and blocks can be compared.")
    marks = {name: entry.marks() for name, entry in used.items()}
    nulls = {}
    for (a, b), report in stages(pairs, share(progress, 0, 0.05)):
        differs = marks[a] != marks[b]
        exact = bool(np.count_nonzero(differs) <= ENUMERATED)
        nulls[a, b] = NullDistribution(used[a].score - used[b].score, exact, keep)
        if exact:
            blocks = np.flatnonzero(differs)
            _shuffle(used, {(a, b): nulls[a, b]}, every_swap(blocks), 2 ** len(blocks), None)
            report(1)
    marks.clear()
    if sampled := {pair: null for pair, null in nulls.items() if not null.exact}:
        swaps = random_swaps(used[pairs[0][0]].blocks, seed)
        _shuffle(used, sampled, swaps, shuffles, share(progress, 0.05, 1))
    share(progress, 0, 1)(1)
    return nulls


def check_shuffles(shuffles: int, seed: int) -> None:
    if not 1 <= shuffles <= MAX_SHUFFLES:
        raise input_error("", f"Cannot run {shuffles:,} shuffles", f"Choose 1 to {MAX_SHUFFLES:,}.")
    if seed < 0:
        raise input_error("", f"The seed {seed} is negative", "Choose 0 or more.")


def _shuffle(
    entries: Mapping[K, BlockSums],
    nulls: Mapping[tuple[K, K], NullDistribution],
    swaps: Swaps,
    shuffles: int,
    progress: Progress | None,
) -> None:
    pairs = list(nulls)
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    # Any base gives the same differences. The best entry tends to differ least from the others.
    base, *others = sorted(names, key=lambda name: (len(entries[name].distinct.keys), -entries[name].score))
    excess = {name: BlockDeltas(entries[name], entries[base]) for name in names}
    columns = [max(1, len(one.keys) * one.width) for one in excess.values()]
    step = WORD * max(1, min(RUN, CELLS // max(columns), HELD // sum(columns)) // WORD)
    batches = [pairs[start : start + PAIRS] for start in range(0, len(pairs), PAIRS)]

    def shuffle(run: range, report: Progress) -> None:
        def score(batch: Sequence[tuple[K, K]]) -> None:
            for a, b in batch:
                keys = sorted({*excess[a].keys, *excess[b].keys})
                moved = widened(swapped[a], excess[a].keys, keys) - widened(swapped[b], excess[b].keys, keys)
                nulls[a, b].add(_scores(entries[a], keys, -moved) - _scores(entries[b], keys, moved))

        sums = in_threads(lambda name: excess[name].swapped(swaps, run), others, share(report, 0, 0.5))
        swapped = {base: excess[base].swapped(swaps, run), **dict(zip(others, sums, strict=True))}
        in_threads(score, batches, share(report, 0.5, 1))

    runs = [range(start, min(start + step, shuffles)) for start in range(0, shuffles, step)]
    for run, report in stages(runs, progress):
        shuffle(run, report)


def _scores(entry: BlockSums, keys: Sequence[str], gained: NDArray) -> Floats:
    sums = gained.astype(np.float64)
    sums += widened(entry.total, entry.distinct.keys, keys)[..., None]
    # Shuffles stay the fastest axis in memory, where a metric's sums over keys vectorise.
    return entry.metric(sums.transpose(2, 0, 1))
