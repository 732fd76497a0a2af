"""What choosing the best subset is worth on items that played no part in the choice."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scoring.counts import Metric
from scoring.ensembles.oracle.search import search
from scoring.ensembles.pool import Pool, PoolEntry
from scoring.ensembles.rules import Rule
from scoring.ensembles.significance import mark
from scoring.ensembles.vote import vote
from scoring.items import Indices, place_labels
from scoring.progress import Progress, stages
from scoring.ranking import defined
from scoring.statistics import PairedTest, block_sums, compare_pair
from scoring.testset import TestSet


@dataclass(frozen=True)
class Choice:
    """What one half chose, to be scored on the other."""

    members: list[PoolEntry]
    best_single: PoolEntry
    exact: bool


@dataclass(frozen=True)
class HeldOut:
    value: float | None
    best_single: float | None
    """The score of choosing one entry in the same way."""
    comparison: PairedTest
    mark: str
    choices: list[Choice]


def halves(test_set: TestSet, seed: int, block: str | None = None) -> list[Indices] | None:
    """The rows of two seeded halves, which keep the largest units whole: sessions or blocks."""
    units = (test_set.items.attributes.get("session"), test_set.blocks(), test_set.blocks(block))
    divisible = [unit for unit in units if unit and len(unit.values) > 1]
    if not divisible:
        return None
    groups = min(divisible, key=lambda unit: len(unit.values))
    by_name = np.argsort(np.argsort(groups.values))
    side = (np.random.default_rng(seed).permutation(len(by_name))[by_name] % 2)[groups.codes]
    return [np.flatnonzero(side == half) for half in (0, 1)]


def estimate(
    pool: Pool,
    metric: Metric,
    rules: Mapping[str, Rule],
    *,
    block: str | None,
    shuffles: int,
    seed: int,
    progress: Progress,
) -> dict[str, HeldOut]:
    """By rule; empty where the test set cannot be split."""
    test_set = pool.test_set
    parts = halves(test_set, seed, block)
    if parts is None:
        return {}
    chosen = [_choose(pool.take(rows), metric, rules, report) for rows, report in stages(parts, progress)]
    given = {member.position: labels for member, labels in zip(pool.members, pool.labels, strict=True)}
    blocks, block = test_set.blocks(block), test_set.block_name(block)
    results = {}
    for rule in rules:
        choices = [half[rule] for half in chosen]
        sides = []
        for picks in ([choice.members for choice in choices], [[choice.best_single] for choice in choices]):
            # Members keep the order that their half gave them, because that order breaks ties in a vote.
            voted = [
                vote(test_set.task, [given[member.position].take(rows) for member in members], rules[rule])
                for members, rows in zip(picks, reversed(parts), strict=True)
            ]
            labels = place_labels(len(test_set.items), list(zip(reversed(parts), voted, strict=True)))
            sides.append(block_sums(test_set.count(labels), metric, blocks, block))
        test = compare_pair(*sides, shuffles=shuffles, seed=seed)
        results[rule] = HeldOut(defined(test.score_a), defined(test.score_b), test, mark(test), choices)
    return results


def _choose(half: Pool, metric: Metric, rules: Mapping[str, Rule], progress: Progress) -> dict[str, Choice]:
    best_single = half.members[half.best(metric.name)]
    return {
        rule: Choice([half.members[rank] for rank in ranks], best_single, exact)
        for rule, (ranks, exact) in search(half, metric, rules, progress).items()
    }
