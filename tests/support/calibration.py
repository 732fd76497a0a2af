"""How often a task's intervals cover the truth, and how often its tests find a difference that is not there.

A simulated population of blocks gives the true scores, and samples of its blocks stand for test sets. Two
systems that each answer a block as either of two entries would, by the toss of a coin, do not differ.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from scoring.counts import Counts
from scoring.items import Column
from scoring.statistics import ALPHA, block_sums, interval, p_values

POPULATION = 3_000
BLOCK_SIZE = 3


@dataclass(frozen=True)
class Calibration:
    metric: str
    coverage: float
    rejections: float


def calibrate(
    simulate: Callable, *, blocks: int, trials: int, errors: float = 0.3, shuffles: int = 199, seed: int = 0
) -> Iterator[Calibration]:
    """`errors` is the entries' mean chance of a mistake. The items of a block share their chance."""
    rng, size = np.random.default_rng(seed), POPULATION * BLOCK_SIZE
    slips = rng.beta(2 * errors, 2 * (1 - errors), (2, POPULATION)).repeat(BLOCK_SIZE, axis=1)
    test_set, (a, b) = simulate(rng, slips)
    both = test_set.take(np.tile(np.arange(size), 2)).count(Column.of([*a, *b]))
    names = Column.of(str(row // BLOCK_SIZE) for row in range(blocks * BLOCK_SIZE))
    metrics = test_set.task.metrics
    truths = {name: metric.score(both) for name, metric in metrics.items()}
    covered, rejected = dict.fromkeys(metrics, 0), dict.fromkeys(metrics, 0)
    for trial in range(trials):
        drawn, coins = rng.integers(POPULATION, size=blocks), rng.integers(2, size=blocks)
        sides: list[Counts] = [
            both.take(np.add.outer((drawn + POPULATION * side) * BLOCK_SIZE, range(BLOCK_SIZE)).ravel())
            for side in (coins, 1 - coins)
        ]
        for name, metric in metrics.items():
            sums = dict(enumerate(block_sums(side, metric, names, "session") for side in sides))
            found = interval(sums[0])
            covered[name] += found.low <= truths[name] <= found.high
            rejected[name] += p_values(sums, [(0, 1)], shuffles=shuffles, seed=trial)[0, 1] <= ALPHA
    return (Calibration(name, covered[name] / trials, rejected[name] / trials) for name in metrics)
