"""The oracle: the best of all non-empty subsets of the entries, chosen on the test set itself."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from scoring.counts import Metric
from scoring.ensembles.oracle.held_out import HeldOut, estimate
from scoring.ensembles.oracle.search import best_subset, is_exact, scorer_for
from scoring.ensembles.oracle.subsets import ranks_in
from scoring.ensembles.pool import Member, Pool
from scoring.ensembles.vote import RULES, rule_named
from scoring.progress import Progress, share, stages, watched
from scoring.statistics import SHUFFLES
from scoring.statistics.choices import metric_named
from scoring.statistics.randomization import check_shuffles


@dataclass(frozen=True)
class Oracle:
    rule: str
    metric: str
    value: float
    """An upper bound on what to expect from an ensemble, so it is not tested against any entry."""
    members: list[Member]
    exact: bool
    """False if a beam search found it: some subset may score higher."""
    metrics: dict[str, float]
    held_out: HeldOut | None = None


def find_oracles(
    pool: Pool,
    metric: str | None = None,
    rules: Iterable[str] = tuple(RULES),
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
    names = list(dict.fromkeys(rules))
    # Refuse bad settings now, not after the search.
    for name in names:
        rule_named(name)
    check_shuffles(shuffles, seed)
    block = pool.test_set.block_name(block)

    def work(report: Progress) -> list[Oracle]:
        if not held_out:
            return _search(pool, chosen, names, report)
        oracles = _search(pool, chosen, names, share(report, 0, 0.45))
        estimates = estimate(
            pool, chosen, names, block=block, shuffles=shuffles, seed=seed, progress=share(report, 0.45, 1)
        )
        return [replace(oracle, held_out=estimates.get(oracle.rule)) for oracle in oracles]

    return watched(work, progress)


def _search(pool: Pool, metric: Metric, rules: list[str], progress: Progress) -> list[Oracle]:
    scorer = scorer_for(pool, metric, share(progress, 0, 0.15))
    oracles = []
    for rule, report in stages(rules, share(progress, 0.15, 1)):
        ranks = ranks_in(best_subset(scorer, RULES[rule], report).subset)
        metrics = pool.test_set.metrics(pool.test_set.count(pool.vote(rule, ranks)))
        members = [pool.members[rank] for rank in ranks]
        oracles.append(Oracle(rule, metric.name, metrics[metric.name], members, is_exact(scorer), metrics))
    return oracles
