"""The scorer of last resort, for any rule and metric: it builds each ensemble and counts it."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from scoring.counts import Floats, Metric
from scoring.ensembles.oracle.subsets import Scored, best_in_run, merits
from scoring.ensembles.pool import Pool
from scoring.ensembles.rules import Rule
from scoring.progress import Progress, stages

MAX_EXACT = 12
EXACT_ITEMS = 2**22
"""Every subset is tried while their items come to no more than this in all."""
SAMPLE = 2_000
"""A beam search on more items than this is guided by a sample of this many."""


class RecountingScorer:
    beam = 4

    def __init__(self, pool: Pool, metric: Metric) -> None:
        self.pool, self.metric, self.entries = pool, metric, len(pool)
        self.exact_up_to = min(
            MAX_EXACT, max(self.beam, (EXACT_ITEMS // len(pool.test_set.items)).bit_length() - 1)
        )

    def scores(self, rule: Rule, subsets: Sequence[int], progress: Progress) -> Floats:
        found = []
        for subset, report in stages(subsets, progress):
            found.append(self.pool.score(rule, subset, self.metric.name))
            report(1)
        return merits(self.metric, np.array(found, np.float64))

    def best_of_all(self, rule: Rule, progress: Progress) -> Scored:
        return best_in_run(1, self.scores(rule, range(1, 2**self.entries), progress))

    def sampled(self) -> "RecountingScorer":
        size = len(self.pool.test_set.items)
        if size <= SAMPLE:
            return self
        sample = copy(self)
        sample.pool = self.pool.sample(np.sort(np.random.default_rng(0).choice(size, SAMPLE, replace=False)))
        return sample
