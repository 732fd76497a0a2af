"""The general scorer, for any task and metric.

However many subsets there are, an item's vote has few outcomes. Items whose facts have the same masks and
constraints share one election. `Task.count` counts each outcome once, and each subset adds up its own.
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
from scoring.ensembles.oracle.patterns import VotePattern, elections_of
from scoring.ensembles.oracle.subsets import Scored, Words, as_words, best_in_run
from scoring.ensembles.pool import Pool
from scoring.ensembles.vote import Rule
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.items import MISSING, Column, Label
from scoring.progress import Progress, stages
from scoring.statistics.parts import CELLS
from scoring.statistics.sparse_rows import scrambled, widened

SUMS = 2**24
"""The most sums held at once, over all columns and subsets."""
OUTCOMES = 2**24
ROWS = 20_000
"""Elections wait to be counted together until they hold this many outcomes, or need this many rows."""
SAMPLE = 5_000
"""With more elections than this, a sample of the items that holds about as many guides a beam search."""


@dataclass(frozen=True, eq=False)
class BatchOutcomes:
    election: VotePattern
    outcomes: NDArray[np.uint16]
    """Each subset's outcome."""
    keeps: list[list[bool] | None]
    """Which facts each outcome keeps; None where no member answers."""


class GeneralScorer:
    exact_up_to = 16

    def __init__(self, pool: Pool, ballots: VoteMatrix, metric: Metric, progress: Progress) -> None:
        self.test_set, self.metric = pool.test_set, metric
        self.entries, self.words = len(pool), ballots.masks.shape[1]
        self.elections = elections_of(pool.test_set.task, ballots, progress)
        self.salts = scrambled(np.arange(max(len(e.masks) for e in self.elections), dtype=np.uint64))
        tally = metric.tally_of(pool.counts(0))
        self.keys, self.width = tally.keys, tally.width

    def scores(self, rule: Rule, subsets: Sequence[int], progress: Progress) -> Floats:
        step = min(2**16 - 1, SUMS // (max(1, len(self.keys)) * self.width) + 1)
        runs = stages([subsets[start : start + step] for start in range(0, len(subsets), step)], progress)
        return np.concatenate([self._scores(rule, run, report) for run, report in runs])

    def best_of_all(self, rule: Rule, progress: Progress) -> Scored:
        return best_in_run(1, self.scores(rule, range(1, 2**self.entries), progress))

    def sampled(self) -> "GeneralScorer":
        if len(self.elections) <= SAMPLE:
            return self
        drawn = np.random.default_rng(0).random(len(self.test_set.items)) < SAMPLE / len(self.elections)
        sample = copy(self)
        sample.elections = [part for election in self.elections if (part := election.among(drawn)).rows]
        return sample

    def _scores(self, rule: Rule, subsets: Sequence[int], progress: Progress) -> Floats:
        sums = np.zeros((len(self.keys), self.width, len(subsets)))
        constant = np.zeros((len(self.keys), self.width))
        for batch in self._held(rule, subsets, progress):
            keys = self.keys
            counts = self._count(batch)
            if self.keys != keys:
                sums, constant = (widened(array, keys, self.keys) for array in (sums, constant))
            # Adding each outcome as a change from the election's first skips the columns that never change.
            sizes = np.array([len(held.keeps) for held in batch])
            firsts = np.cumsum(sizes) - sizes
            constant += counts[firsts].sum(axis=0).reshape(constant.shape)
            changes = counts - counts[np.repeat(firsts, sizes)]
            starts, columns = changes.indptr.astype(np.intp), changes.indices.astype(np.intp)
            flat = sums.reshape(-1, len(subsets))
            for held, first in zip(batch, firsts.tolist(), strict=True):
                own = starts[first : first + len(held.keeps) + 1]
                general_kernels.add_outcomes(flat, held.outcomes, own, columns, changes.data)
        step = max(256, CELLS // max(1, constant.size))
        runs = (
            sums[..., start : start + step] + constant[..., None] for start in range(0, len(subsets), step)
        )
        return np.concatenate([self.metric(run.transpose(2, 0, 1)) for run in runs])

    def _held(self, rule: Rule, subsets: Sequence[int], progress: Progress) -> Iterator[list[BatchOutcomes]]:
        words = as_words(subsets, self.words).T.copy()
        quorums = np.array([rule.quorum(subset.bit_count()) for subset in subsets], np.int32)
        batch, rows = [], 0
        for done, election in enumerate(self.elections, 1):
            batch.append(self._hold(election, words, quorums))
            rows += len(batch[-1].keeps) * sum(map(len, election.rows.values()))
            if rows >= ROWS or len(batch) * len(subsets) >= OUTCOMES or done == len(self.elections):
                yield batch
                batch, rows = [], 0
                progress(done / len(self.elections))

    def _hold(self, election: VotePattern, subsets: Words, quorums: NDArray[np.int32]) -> BatchOutcomes:
        outcomes, keeps = general_kernels.outcomes_of(
            election.masks,
            election.depths,
            election.requires,
            election.conflicts,
            self.salts,
            subsets,
            quorums,
        )
        if not any(election.unanswered):
            return BatchOutcomes(election, outcomes, keeps.tolist())
        outcomes[~(subsets & ~election.unanswered[:, None]).any(axis=0)] = len(keeps)
        return BatchOutcomes(election, outcomes, [*keeps.tolist(), None])

    def _count(self, batch: list[BatchOutcomes]) -> sparse.csr_array:
        """A row per election and outcome: its counts, summed over the election's items."""
        labels: list[Label] = []
        rows: list[int] = []
        outcomes: list[int] = []
        size = 0
        for held in batch:
            for facts, items in held.election.rows.items():
                own = [MISSING if kept is None else frozenset(compress(facts, kept)) for kept in held.keeps]
                for item in items:
                    labels += own
                    rows += [item] * len(own)
                    outcomes += range(size, size + len(own))
            size += len(held.keeps)
        taken, test_set = np.array(rows), self.test_set
        predicted = Column.of(labels)
        counts = test_set.task.count(test_set.items.take(taken), test_set.gold.take(taken), predicted)
        tally = self.metric.tally_of(counts)
        self.keys = tuple(sorted({*self.keys, *tally.keys}))
        return tally.with_keys(self.keys).summed(np.array(outcomes), size).matrix
