"""What every analysis takes: a test set, its entries, and how to rank and test them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import combinations

from scoring.counts import Counts, Metric
from scoring.ensembles.pool import KEPT_ROWS, Pool
from scoring.files import File
from scoring.findings import input_error, quote, suggestion
from scoring.items import Labels
from scoring.problems import InputError
from scoring.progress import Progress
from scoring.statistics import SHUFFLES, BlockSums, block_sums, p_values, shuffles_needed
from scoring.statistics.choices import metric_named
from scoring.statistics.randomization import check_shuffles
from scoring.tasks.base import Task
from scoring.testset import Entry, TestSet

MAX_TESTED = 100
"""Only the best so many entries are set against each other, pair by pair."""


@dataclass(frozen=True, eq=False)
class System:
    """An entry, under the names by which its readers may know it."""

    name: str
    team: str
    entry: Entry
    baseline: bool = False
    received: datetime | None = None
    description: str = ""

    @property
    def labels(self) -> Labels:
        return self.entry.labels


@dataclass(frozen=True, eq=False)
class Study:
    """One track. For a part of a test set, take the same rows of the test set and of each entry."""

    test_set: TestSet
    systems: Sequence[System]
    rank_by: str | None = None
    block: str | None = None
    shuffles: int = SHUFFLES
    seed: int = 0
    title: str = ""
    """The track's title; by default the task's."""
    gold_sha256: str = ""
    other_sets: Mapping[str, File] = field(default_factory=dict)
    """Labelled data besides the task's training file, by title, for the corpus statistics."""
    _p_values: dict[tuple[System, System], float] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.systems:
            raise input_error("", "There are no entries to analyse", "Give at least one.")
        name, times = Counter(system.name for system in self.systems).most_common(1)[0]
        if times > 1:
            raise input_error("", f"{times} entries are called {quote(name)}", "Give each a name of its own.")
        if any(len(system.labels) != len(self.test_set.items) for system in self.systems):
            raise ValueError("Each entry needs the same rows as the test set.")
        metric_named(self.task, self.rank_by)
        self.test_set.block_name(self.block)
        check_shuffles(self.shuffles, self.seed)

    @property
    def task(self) -> Task:
        return self.test_set.task

    @property
    def track(self) -> str:
        role = self.task.options.role
        return self.title or self.task.title + (f", {role}" if role else "")

    def metric(self, name: str | None = None) -> Metric:
        """By default, the ranking metric."""
        return metric_named(self.task, name or self.rank_by)

    @cached_property
    def main_metrics(self) -> list[Metric]:
        """One for each thing that the task counts, for tables that have no room for all."""
        chosen: dict[str, Metric] = {}
        for metric in (self.metric(), *self.task.metrics.values()):
            chosen.setdefault(metric.tally, metric)
        return list(chosen.values())

    @cached_property
    def counts(self) -> Callable[[System], Counts]:
        """An entry's counts. Only so many are kept as fit in memory."""
        test_set = self.test_set
        keep = lru_cache(maxsize=4 + KEPT_ROWS // len(test_set.items))
        return keep(lambda system: test_set.count(system.labels))

    @cached_property
    def gold_counts(self) -> Counts:
        """Those of a perfect entry, which say what there is to find."""
        return self.test_set.count(self.test_set.gold)

    @cached_property
    def scores(self) -> dict[System, dict[str, float]]:
        return {system: self.test_set.metrics(self.counts(system)) for system in self.systems}

    def score(self, system: System) -> float:
        return self.scores[system][self.metric().name]

    @cached_property
    def ranked(self) -> list[System]:
        """The best first; of equals, the earlier."""
        return sorted(
            self.systems, key=lambda s: (-self.score(s), s.received.timestamp() if s.received else 0, s.name)
        )

    @cached_property
    def best_of_teams(self) -> list[System]:
        best: dict[str, System] = {}
        for system in self.ranked:
            best.setdefault(system.team, system)
        return list(best.values())

    def named(self, name: str) -> System:
        systems = {system.name: system for system in self.systems}
        if name not in systems:
            raise input_error("", f"There is no entry {quote(name)}{suggestion(name, systems)}", "")
        return systems[name]

    def chosen(self, names: str | Iterable[str], default: Sequence[System]) -> list[System]:
        names = [names] if isinstance(names, str) else names
        return [self.named(name) for name in dict.fromkeys(names)] or list(default)

    def sums(self, system: System, metric: str | None = None) -> BlockSums:
        blocks, block = self.test_set.blocks(self.block), self.test_set.block_name(self.block)
        return block_sums(self.counts(system), self.metric(metric), blocks, block)

    @cached_property
    def tested(self) -> dict[System, BlockSums]:
        return {system: self.sums(system) for system in self.ranked[:MAX_TESTED]}

    @property
    def pair_shuffles(self) -> int:
        """No fewer than `shuffles`, and enough to reach the threshold of Holm's correction."""
        return max(self.shuffles, shuffles_needed(min(len(self.systems), MAX_TESTED)))

    def p_values(self, progress: Progress | None = None) -> dict[tuple[System, System], float]:
        """For each pair of `tested` entries, the better first. They are computed once."""
        if not self._p_values:
            pairs, shuffles = combinations(self.tested, 2), self.pair_shuffles
            self._p_values.update(
                p_values(self.tested, pairs, shuffles=shuffles, seed=self.seed, progress=progress)
            )
        return self._p_values

    @cached_property
    def blocks(self) -> str:
        """Such as "1,177 sessions"."""
        count = len(self.test_set.blocks(self.block).values)
        return f"{count:,} {self.test_set.block_name(self.block)}{'s' if count != 1 else ''}"

    @cached_property
    def pool(self) -> Pool:
        """A member's position is its place in `systems`."""
        return Pool(self.test_set, [system.entry for system in self.systems], self.rank_by)

    @property
    def files(self) -> dict[str, File]:
        """The labelled data besides the test set, by title."""
        train = self.task.options.train
        return {**({"Training": train} if train else {}), **self.other_sets}

    @cached_property
    def sets(self) -> dict[str, TestSet | None]:
        """Each labelled set by title, the test set last. None where a file is not laid out as gold."""
        return {**{title: self._labelled(file) for title, file in self.files.items()}, "Test": self.test_set}

    def _labelled(self, file: File) -> TestSet | None:
        task = copy(self.task)  # Reading gold can give a task more metrics.
        try:
            items, labels, _ = task.read_gold(file)
        except InputError:  # Training data is handed out in any layout; the corpus table says it is left out.
            return None
        return TestSet(task, items, labels) if len(items) else None
