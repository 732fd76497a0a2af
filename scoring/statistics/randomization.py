"""Approximate randomization: how far two scores drift apart when each block is swapped with probability ½.

A shuffle moves the swapped blocks' differences from one entry to the other. All pairs share the shuffles, so
the swapped blocks are summed once per entry, and a pair costs one subtraction and its metric.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats
from scoring.findings import input_error
from scoring.progress import Progress, in_threads, share, stages
from scoring.ranking import TIE
from scoring.statistics.blocks import BlockSums
from scoring.statistics.parts import CELLS, SummedPart
from scoring.statistics.sparse_rows import widened
from scoring.statistics.swaps import WORD, BlockDeltas, Swaps, every_swap, random_swaps

K = TypeVar("K", bound=Hashable)
SHUFFLES = 10_000
MAX_SHUFFLES = 10_000_000
ENUMERATED = 13
"""With no more differing blocks than this, every way to swap them is tried."""
RUN = 2**14
HELD = 2**24
"""The most shuffles that are run together, and the most sums held for them over all entries."""
REUSED_BYTES = 30 * 2**20
PAIRS = 32
"""How many pairs a thread scores at a time."""


@dataclass(eq=False)
class NullDistribution:
    """What the shuffles of one pair came to."""

    observed: float
    tolerance: float
    exact: bool
    keeps: bool
    shuffles: int = 0
    extreme: int = 0
    runs: list[Floats] = field(default_factory=list)
    """The difference a − b after each shuffle, if it `keeps` them."""

    def add(self, differences: Floats) -> None:
        self.shuffles += len(differences)
        # A shuffle that leaves a score undefined is no evidence of a difference, so it counts as extreme.
        self.extreme += int(np.count_nonzero(~(np.abs(differences) < abs(self.observed) - self.tolerance)))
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
    used = {name: entries[name] for pair in pairs for name in pair}
    marks = {name: entry.marks() for name, entry in used.items()}
    nulls = {}
    for (a, b), report in stages(pairs, share(progress, 0, 0.05)):
        differs = marks[a] != marks[b]
        exact = bool(np.count_nonzero(differs) <= ENUMERATED)
        nulls[a, b] = NullDistribution(
            used[a].score - used[b].score, tolerance(used[a], used[b]), exact, keep
        )
        if not differs.any():  # As when a team sends a file twice.
            nulls[a, b].add(np.array([nulls[a, b].observed]))
        elif exact:
            blocks = np.flatnonzero(differs)
            _shuffle(used, {(a, b): nulls[a, b]}, every_swap(blocks), 2 ** len(blocks), None)
            report(1)
    marks.clear()
    if sampled := {pair: null for pair, null in nulls.items() if not null.exact}:
        swaps = random_swaps(used[pairs[0][0]].blocks, seed)
        _shuffle(used, sampled, swaps, shuffles, share(progress, 0.05, 1))
    share(progress, 0, 1)(1)
    return nulls


def tolerance(a: BlockSums, b: BlockSums) -> float:
    """Differences that are closer than this differ by rounding alone, whatever the metric's unit."""
    low, high = a.scale.bounds
    return TIE * max(abs(a.score), abs(b.score), high - low if a.scale.is_bounded else 0)


def check_shuffles(shuffles: int, seed: int) -> None:
    if not 1 <= shuffles <= MAX_SHUFFLES:
        raise input_error("", f"Cannot run {shuffles:,} shuffles", f"Choose 1 to {MAX_SHUFFLES:,}.")
    if seed < 0:
        raise input_error("", f"The seed {seed} is negative", "Choose 0 or more.")


class _TermShuffler(Generic[K]):
    """One term of every entry's score. A shuffle's difference is the weighted sum of its terms'."""

    def __init__(self, entries: Mapping[K, BlockSums], term: int) -> None:
        self.weight, self.places, _ = next(iter(entries.values())).terms[term]
        parts = {name: cast(SummedPart, entry.terms[term].part) for name, entry in entries.items()}
        # Any base gives the same differences. The best entry tends to differ least from the others.
        base = min(parts.values(), key=lambda p: (len(p.distinct.keys), -p.score * p.metric.scale.sign))
        self.metric = base.metric
        self.deltas = {name: BlockDeltas(part, base) for name, part in parts.items()}

    def swapped(self, name: K, swaps: Swaps, run: range) -> NDArray:
        return self.deltas[name].swapped(lambda blocks, run: swaps(self.places[blocks], run), run)

    def differences(self, a: K, b: K, from_a: NDArray, from_b: NDArray) -> Floats:
        own_a, own_b = self.deltas[a], self.deltas[b]
        keys = own_a.keys if own_a.keys == own_b.keys else sorted({*own_a.keys, *own_b.keys})
        moved = widened(from_a, own_a.keys, keys) - widened(from_b, own_b.keys, keys)
        score_a = self._score(widened(own_a.total, own_a.keys, keys) - moved)
        return self.weight * (score_a - self._score(widened(own_b.total, own_b.keys, keys) + moved))

    def _score(self, sums: NDArray) -> Floats:
        # In memory, each number of the tally is one piece with the shuffles last, which vectorises best.
        return self.metric(sums.transpose(1, 0, 2).astype(np.float64, order="C").T)


def _shuffle(
    entries: Mapping[K, BlockSums],
    nulls: Mapping[tuple[K, K], NullDistribution],
    swaps: Swaps,
    shuffles: int,
    progress: Progress | None,
) -> None:
    pairs = list(nulls)
    used = {name: entries[name] for pair in pairs for name in pair}
    terms = [_TermShuffler(used, term) for term in range(len(used[pairs[0][0]].terms))]
    columns = [max(1, len(one.keys) * one.width) for term in terms for one in term.deltas.values()]
    step = WORD * max(1, min(RUN, CELLS // max(columns), HELD // sum(columns)) // WORD)
    # Once glibc has freed a block this large, it keeps smaller ones. Else each run pays for fresh pages.
    np.empty(REUSED_BYTES, np.uint8)
    batches = [pairs[start : start + PAIRS] for start in range(0, len(pairs), PAIRS)]

    def shuffle(run: range, report: Progress) -> None:
        def swap(name: K) -> list[NDArray]:
            return [term.swapped(name, swaps, run) for term in terms]

        def score(batch: Sequence[tuple[K, K]]) -> None:
            for a, b in batch:
                sides = zip(terms, swapped[a], swapped[b], strict=True)
                nulls[a, b].add(reduce(np.add, (term.differences(a, b, *sums) for term, *sums in sides)))

        # The base's sums are all 0, so a single pair has the work of one entry, which needs no thread.
        sums = in_threads(swap, list(used), share(report, 0, 0.5)) if len(used) > 2 else map(swap, used)
        swapped = dict(zip(used, sums, strict=True))
        in_threads(score, batches, share(report, 0.5, 1))

    runs = [range(start, min(start + step, shuffles)) for start in range(0, shuffles, step)]
    for run, report in stages(runs, progress):
        shuffle(run, report)
