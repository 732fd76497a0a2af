"""The general scorer, for any task and metric.

However many subsets there are, an item's vote has few outcomes. Items whose facts have the same masks and
constraints share one pattern. `Task.count` counts each outcome once, and each subset adds up its own.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.counts import Floats, Metric
from scoring.ensembles.oracle import general_kernels
from scoring.ensembles.oracle.patterns import VotePattern
from scoring.ensembles.oracle.subsets import Scored, Words, as_words, best_in_run, merits
from scoring.ensembles.pool import Pool
from scoring.ensembles.rules import FactRule
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.items import MISSING, Column, Label
from scoring.progress import Progress, stages
from scoring.statistics.parts import CELLS
from scoring.statistics.sparse_rows import scrambled, widened

SUMS = 2**24
"""The most sums decided at once, over all columns and subsets."""
OUTCOMES = 2**24
ROWS = 20_000
"""Patterns wait to be counted together until they hold this many outcomes, or need this many rows."""
SAMPLE = 5_000
"""With more patterns than this, a sample of the items that holds about as many guides a beam search."""


@dataclass(frozen=True, eq=False)
class PatternOutcomes:
    pattern: VotePattern
    outcomes: NDArray[np.uint16]
    """Each subset's outcome."""
    keeps: list[list[bool] | None]
    """Which facts each outcome keeps; None where no member answers."""


class GeneralScorer:
    exact_up_to = 16
    beam = 32

    def __init__(self, pool: Pool, matrix: VoteMatrix, metric: Metric, progress: Progress) -> None:
        self.test_set, self.metric = pool.test_set, metric
        self.entries, self.words = len(pool), matrix.masks.shape[1]
        self.patterns = pool.vote_patterns(progress)
        self.salts = scrambled(np.arange(max(len(e.masks) for e in self.patterns), dtype=np.uint64))
        tally = metric.tally_of(pool.counts(0))
        self.keys, self.width = tally.keys, tally.width

    def scores(self, rule: FactRule, subsets: Sequence[int], progress: Progress) -> Floats:
        step = min(2**16 - 1, SUMS // (max(1, len(self.keys)) * self.width) + 1)
        runs = stages([subsets[start : start + step] for start in range(0, len(subsets), step)], progress)
        return np.concatenate([self._scores(rule, run, report) for run, report in runs])

    def best_of_all(self, rule: FactRule, progress: Progress) -> Scored:
        return best_in_run(1, self.scores(rule, range(1, 2**self.entries), progress))

    def sampled(self) -> "GeneralScorer":
        if len(self.patterns) <= SAMPLE:
            return self
        drawn = np.random.default_rng(0).random(len(self.test_set.items)) < SAMPLE / len(self.patterns)
        sample = copy(self)
        sample.patterns = [part for pattern in self.patterns if (part := pattern.among(drawn)).rows]
        return sample

    def _scores(self, rule: FactRule, subsets: Sequence[int], progress: Progress) -> Floats:
        sums = np.zeros((len(self.keys), self.width, len(subsets)))
        constant = np.zeros((len(self.keys), self.width))
        for batch in self._batches(rule, subsets, progress):
            keys = self.keys
            counts = self._count(batch)
            if self.keys != keys:
                sums, constant = (widened(array, keys, self.keys) for array in (sums, constant))
            # Adding each outcome as a change from the pattern's first skips the columns that never change.
            sizes = np.array([len(decided.keeps) for decided in batch])
            firsts = np.cumsum(sizes) - sizes
            constant += counts[firsts].sum(axis=0).reshape(constant.shape)
            changes = counts - counts[np.repeat(firsts, sizes)]
            starts, columns = changes.indptr.astype(np.intp), changes.indices.astype(np.intp)
            flat = sums.reshape(-1, len(subsets))
            for decided, first in zip(batch, firsts.tolist(), strict=True):
                own = starts[first : first + len(decided.keeps) + 1]
                general_kernels.add_outcomes(flat, decided.outcomes, own, columns, changes.data)
        step = max(256, CELLS // max(1, constant.size))
        runs = (
            sums[..., start : start + step] + constant[..., None] for start in range(0, len(subsets), step)
        )
        return merits(self.metric, np.concatenate([self.metric(run.transpose(2, 0, 1)) for run in runs]))

    def _batches(
        self, rule: FactRule, subsets: Sequence[int], progress: Progress
    ) -> Iterator[list[PatternOutcomes]]:
        words = as_words(subsets, self.words).T.copy()
        quorums = np.array([rule.quorum(subset.bit_count()) for subset in subsets], np.int32)
        batch, rows = [], 0
        for done, pattern in enumerate(self.patterns, 1):
            batch.append(self._outcomes(pattern, words, quorums))
            rows += len(batch[-1].keeps) * sum(map(len, pattern.rows.values()))
            if rows >= ROWS or len(batch) * len(subsets) >= OUTCOMES or done == len(self.patterns):
                yield batch
                batch, rows = [], 0
                progress(done / len(self.patterns))

    def _outcomes(self, pattern: VotePattern, subsets: Words, quorums: NDArray[np.int32]) -> PatternOutcomes:
        outcomes, keeps = general_kernels.outcomes_of(
            pattern.masks,
            pattern.depths,
            pattern.requires,
            pattern.conflicts,
            self.salts,
            subsets,
            quorums,
        )
        if not any(pattern.unanswered):
            return PatternOutcomes(pattern, outcomes, keeps.tolist())
        outcomes[~(subsets & ~pattern.unanswered[:, None]).any(axis=0)] = len(keeps)
        return PatternOutcomes(pattern, outcomes, [*keeps.tolist(), None])

    def _count(self, batch: list[PatternOutcomes]) -> sparse.csr_array:
        """A row per pattern and outcome: its counts, summed over the pattern's items."""
        labels: list[Label] = []
        rows: list[int] = []
        outcomes: list[int] = []
        size = 0
        for decided in batch:
            for facts, items in decided.pattern.rows.items():
                own = [
                    MISSING if kept is None else frozenset(compress(facts, kept)) for kept in decided.keeps
                ]
                for item in items:
                    labels += own
                    rows += [item] * len(own)
                    outcomes += range(size, size + len(own))
            size += len(decided.keeps)
        taken, test_set = np.array(rows), self.test_set
        predicted = Column.of(labels)
        counts = test_set.task.count(test_set.items.take(taken), test_set.gold.take(taken), predicted)
        tally = self.metric.tally_of(counts)
        self.keys = tuple(sorted({*self.keys, *tally.keys}))
        return tally.with_keys(self.keys).summed(np.array(outcomes), size).matrix
