"""The entries that ensembles draw on, in an order that does not depend on how they were given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.counts import Counts
from scoring.ensembles.vote import decide, rule_named
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.items import Indices, Labels
from scoring.problems import InputError, Problem
from scoring.progress import Progress
from scoring.ranking import TIE
from scoring.statistics.choices import metric_named
from scoring.testset import Entry, TestSet

KEPT_ROWS = 1_000_000
"""Counts are kept up to this many items over all entries. Past that, they are made again when needed."""


@dataclass(frozen=True)
class Member:
    name: str
    position: int
    """Where the entry stood among those given to the pool. Names may repeat."""


class Pool:
    """Entries by rank, from 0: the better score in `rank_by` first, then the lower file hash.

    `counts`, in the order of `entries`, saves counting them again.
    """

    def __init__(
        self,
        test_set: TestSet,
        entries: Sequence[Entry],
        rank_by: str | None = None,
        counts: Sequence[Counts] | None = None,
    ) -> None:
        task = test_set.task
        if not task.has_facts:
            cause = f"The task {task.name!r} has no ensembles, because its output has no facts to vote on"
            raise InputError(Problem("", cause, "Its entries can still be scored and compared."))
        if not entries:
            raise InputError(Problem("", "An ensemble needs entries", "Give at least one."))
        self.test_set = test_set
        self.rank_by = metric_named(task, rank_by).name
        self._given = entries
        self._ballots: VoteMatrix | None = None
        self._counts = dict(enumerate(counts or ()))
        scores = [test_set.metrics(self._counts_at(position)) for position in range(len(entries))]
        order = sorted(
            range(len(entries)), key=lambda p: (-scores[p][self.rank_by], entries[p].sha256, entries[p].name)
        )
        self.members = [Member(entries[position].name, position) for position in order]
        self.labels = [entries[position].labels for position in order]
        self.scores = [scores[position] for position in order]

    def __len__(self) -> int:
        return len(self.members)

    def take(self, rows: Indices) -> "Pool":
        """The same entries on these rows alone, ranked anew."""
        return Pool(self.test_set.take(rows), [entry.take(rows) for entry in self._given], self.rank_by)

    def counts(self, rank: int) -> Counts:
        return self._counts_at(self.members[rank].position)

    def best(self, metric: str) -> int:
        """The rank of the best single entry in this metric."""
        values = np.array([scores[metric] for scores in self.scores])
        return int(np.argmax(values >= values.max() - TIE))

    def vote(self, rule: str, ranks: Sequence[int] | None = None) -> Labels:
        """The labels of the ensemble of these entries, or of all. `TestSet.write` makes them an entry."""
        subset = sum(1 << rank for rank in set(range(len(self)) if ranks is None else ranks))
        return decide(self.test_set.task, self.ballots(), rule_named(rule), subset)

    def ballots(self, progress: Progress | None = None) -> VoteMatrix:
        """They are cast once, for every vote and search."""
        self._ballots = self._ballots or VoteMatrix.cast(self.test_set.gold, self.labels, progress)
        return self._ballots

    def _counts_at(self, position: int) -> Counts:
        if position in self._counts:
            return self._counts[position]
        counts = self.test_set.count(self._given[position].labels)
        if len(self._counts) * len(self.test_set.items) < KEPT_ROWS:
            self._counts[position] = counts
        return counts
