"""The entries that ensembles draw on, in an order that does not depend on how they were given."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field

from scoring.counts import Counts, Metric
from scoring.ensembles.oracle.patterns import VotePattern, patterns_of
from scoring.ensembles.oracle.subsets import ranks_in
from scoring.ensembles.rules import FactRule, Rule, rules_named, rules_of
from scoring.ensembles.vote import decide
from scoring.ensembles.vote_matrix import VoteMatrix
from scoring.findings import input_error
from scoring.items import Indices, Labels
from scoring.progress import Progress
from scoring.ranking import ordered
from scoring.statistics import BlockSums, block_sums
from scoring.statistics.choices import metric_named
from scoring.testset import Entry, TestSet

KEPT_ROWS = 1_000_000
"""Counts are kept up to this many items over all entries. Past that, they are made again when needed."""


@dataclass(frozen=True)
class PoolEntry:
    name: str
    position: int
    """Where the entry stood among those given to the pool. Names may repeat."""


@dataclass
class _Kept:
    """What the searches and tests of several rules and metrics share."""

    votes: VoteMatrix | None = None
    patterns: list[VotePattern] | None = None
    counts: dict[int, Counts] = field(default_factory=dict)
    sums: dict[tuple[str, str | None], BlockSums] = field(default_factory=dict)
    parts: dict[bytes, "Pool"] = field(default_factory=dict)
    scores: dict[tuple[Rule, int], dict[str, float | None]] = field(default_factory=dict)


class Pool:
    """Entries by rank, from 0: the better score in `rank_by` first, then the lower file hash."""

    def __init__(
        self,
        test_set: TestSet,
        entries: Sequence[Entry],
        rank_by: str | None = None,
        searched: Sequence[str] = (),
    ) -> None:
        """The `searched` metrics are scored together, so that their searches build an ensemble only once."""
        task = test_set.task
        if not rules_of(task):
            cause = f"The task {task.name!r} has no ensembles, because its output has no facts to vote on"
            raise input_error("", cause, "Its entries can still be scored and compared.")
        if not entries:
            raise input_error("", "An ensemble needs entries", "Give at least one.")
        self.test_set = test_set
        self.rank_by = metric_named(task, rank_by).name
        self._given, self._searched = entries, searched
        self._kept = _Kept()
        scores = [test_set.metrics(self._counts_at(position)) for position in range(len(entries))]
        by_hash = sorted(range(len(entries)), key=lambda p: (entries[p].sha256, entries[p].name))
        is_lower = task.metrics[self.rank_by].lower_is_better
        order = ordered(by_hash, lambda p: scores[p][self.rank_by], lower_is_better=is_lower)
        self.members = [PoolEntry(entries[position].name, position) for position in order]
        self.labels = [entries[position].labels for position in order]
        self.scores = [scores[position] for position in order]

    def __len__(self) -> int:
        return len(self.members)

    def take(self, rows: Indices) -> "Pool":
        """The same entries on these rows alone, ranked anew."""
        if (key := rows.tobytes()) not in self._kept.parts:
            entries = [entry.take(rows) for entry in self._given]
            self._kept.parts[key] = Pool(self.test_set.take(rows), entries, self.rank_by, self._searched)
        return self._kept.parts[key]

    def sample(self, rows: Indices) -> "Pool":
        """The same entries on these rows alone, with the ranks and scores that they have here."""
        sample = copy(self)
        sample.test_set, sample._kept = self.test_set.take(rows), _Kept()
        sample._given = [entry.take(rows) for entry in self._given]
        sample.labels = [sample._given[member.position].labels for member in self.members]
        return sample

    def counts(self, rank: int) -> Counts:
        return self._counts_at(self.members[rank].position)

    def best(self, metric: str) -> int:
        """The rank of the best single entry in this metric."""
        is_lower = self.test_set.task.metrics[metric].lower_is_better
        return ordered(range(len(self)), lambda rank: self.scores[rank][metric], lower_is_better=is_lower)[0]

    def sums_of_best(self, metric: Metric, block: str | None) -> BlockSums:
        """Those of the best single entry in this metric, against which every ensemble is tested."""
        if (key := (metric.name, block)) not in self._kept.sums:
            counts = self.counts(self.best(metric.name))
            blocks, name = self.test_set.blocks(block), self.test_set.block_name(block)
            self._kept.sums[key] = block_sums(counts, metric, blocks, name)
        return self._kept.sums[key]

    def choose_rules(self, metric: Metric, names: Iterable[str] | None) -> dict[str, Rule]:
        """By default the usual ones, without votes on facts if those drop what the metric needs."""
        task = self.test_set.task
        if names is None and task.ensemble_rules and metric.can_be_undefined:
            voted = task.voted(self.labels[self.best(metric.name)])
            names = task.ensemble_rules if metric.score(self.test_set.count(voted)) is None else None
        return rules_named(task, names)

    def vote(self, rule: str, ranks: Sequence[int] | None = None) -> Labels:
        """The labels of the ensemble of these entries, or of all. `TestSet.write` makes them an entry."""
        return self.combine(
            rules_named(self.test_set.task, [rule])[rule], range(len(self)) if ranks is None else ranks
        )

    def combine(self, rule: Rule, ranks: Sequence[int]) -> Labels:
        members = sorted(set(ranks))
        if isinstance(rule, FactRule):
            return decide(self.test_set.task, self.vote_matrix(), rule, sum(1 << rank for rank in members))
        return rule([self.labels[rank] for rank in members])

    def score(self, rule: Rule, subset: int, metric: str) -> float | None:
        """Of one ensemble."""
        known = self._kept.scores.setdefault((rule, subset), {})
        if metric not in known:
            counts = self.test_set.count(self.combine(rule, ranks_in(subset)))
            known |= {
                name: self.test_set.task.metrics[name].score(counts) for name in {metric, *self._searched}
            }
        return known[metric]

    def vote_matrix(self, progress: Progress | None = None) -> VoteMatrix:
        """It is built once, for every vote and search."""
        if not self._kept.votes:
            gold, *members = map(self.test_set.task.voted, [self.test_set.gold, *self.labels])
            self._kept.votes = VoteMatrix.of(gold, members, progress)
        return self._kept.votes

    def vote_patterns(self, progress: Progress) -> list[VotePattern]:
        if not self._kept.patterns:
            self._kept.patterns = patterns_of(self.test_set.task, self.vote_matrix(), progress)
        return self._kept.patterns

    def _counts_at(self, position: int) -> Counts:
        if position in self._kept.counts:
            return self._kept.counts[position]
        counts = self.test_set.count(self._given[position].labels)
        if len(self._kept.counts) * len(self.test_set.items) < KEPT_ROWS:
            self._kept.counts[position] = counts
        return counts
