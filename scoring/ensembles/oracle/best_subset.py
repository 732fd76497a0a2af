"""The oracle: the best of all non-empty subsets of the entries, chosen on the test set itself."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from scoring.counts import Metric
from scoring.ensembles.oracle.held_out import HeldOut, estimate
from scoring.ensembles.oracle.search import search
from scoring.ensembles.pool import Pool, PoolEntry
from scoring.ensembles.rules import Rule
from scoring.progress import Progress, share, watched
from scoring.statistics import SHUFFLES
from scoring.statistics.choices import metric_named
from scoring.statistics.randomization import check_shuffles


@dataclass(frozen=True)
class Oracle:
    rule: str
    metric: str
    value: float
    """The best case for what to expect from an ensemble, so it is not tested. NaN if it is undefined."""
    members: list[PoolEntry]
    exact: bool
    """False if a beam search found it: some subset may score higher."""
    metrics: Mapping[str, float | None]
    held_out: HeldOut | None = None


def find_oracles(
    pool: Pool,
    metric: str | None = None,
    rules: Iterable[str] | None = None,
    *,
    held_out: bool = True,
    block: str | None = None,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Progress | None = None,
) -> list[Oracle]:
    """One oracle per rule. `progress` is called a few times a second, and may raise to cancel.

    `block`, `shuffles` and `seed` are for the held-out estimate, which needs two sessions or blocks.
    """
    chosen = metric_named(pool.test_set.task, metric or pool.rank_by)
    # Refuse bad settings now, not after the search.
    named = pool.choose_rules(chosen, rules)
    check_shuffles(shuffles, seed)
    block = pool.test_set.block_name(block)

    def work(report: Progress) -> list[Oracle]:
        if not held_out:
            return _search(pool, chosen, named, report)
        oracles = _search(pool, chosen, named, share(report, 0, 0.45))
        estimates = estimate(
            pool, chosen, named, block=block, shuffles=shuffles, seed=seed, progress=share(report, 0.45, 1)
        )
        return [replace(oracle, held_out=estimates.get(oracle.rule)) for oracle in oracles]

    return watched(work, progress)


def _search(pool: Pool, metric: Metric, rules: Mapping[str, Rule], progress: Progress) -> list[Oracle]:
    oracles = []
    for rule, (ranks, exact) in search(pool, metric, rules, progress).items():
        metrics = pool.test_set.metrics(pool.test_set.count(pool.vote(rule, ranks)))
        members = [pool.members[rank] for rank in ranks]
        value = math.nan if metrics[metric.name] is None else metrics[metric.name]
        oracles.append(Oracle(rule, metric.name, value, members, exact, metrics))
    return oracles
