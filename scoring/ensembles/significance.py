"""An ensemble against the best single entry, metric by metric."""

from collections.abc import Iterable
from dataclasses import dataclass

from scoring.counts import Counts
from scoring.ensembles.pool import Pool, PoolEntry
from scoring.statistics import SHUFFLES, PairedTest, block_sums, compare_pair

MARK_ALPHA = 0.01


@dataclass(frozen=True)
class BestEntryTest:
    best: PoolEntry
    """The best single entry in this metric."""
    comparison: PairedTest
    """The ensemble is a, and the best single entry b."""
    mark: str


def mark(comparison: PairedTest) -> str:
    """Whether a is better (+) or worse (−) at p < 0.01, uncorrected; empty for no significant difference."""
    if comparison.p_value < MARK_ALPHA:
        return "+" if comparison.gain > 0 else "−"
    return ""


def against_best(
    pool: Pool,
    counts: Counts,
    *,
    metrics: Iterable[str] | None = None,
    block: str | None = None,
    shuffles: int = SHUFFLES,
    seed: int = 0,
) -> dict[str, BestEntryTest]:
    """Test an ensemble's counts in these metrics, by default all of the task's."""
    test_set = pool.test_set
    blocks, block = test_set.blocks(block), test_set.block_name(block)
    results = {}
    for name in test_set.task.metrics if metrics is None else metrics:
        metric, best = test_set.task.metrics[name], pool.best(name)
        a, b = block_sums(counts, metric, blocks, block), pool.sums_of_best(metric, block)
        comparison = compare_pair(a, b, shuffles=shuffles, seed=seed)
        results[name] = BestEntryTest(pool.members[best], comparison, mark(comparison))
    return results
