"""What every analysis takes: a test set, its entries, and how to rank and test them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache, partial
from itertools import chain, combinations
from operator import attrgetter

from scoring import ranking
from scoring.blocks import get_noun
from scoring.counts import Counts, Metric
from scoring.ensembles.pool import KEPT_ROWS, Pool
from scoring.files import File
from scoring.findings import input_error, quote, suggestion
from scoring.group_means import MEAN
from scoring.items import Labels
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
    paper_url: str = ""
    code_url: str = ""

    @property
    def labels(self) -> Labels:
        return self.entry.labels


PValues = dict[tuple[System, System], float]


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
    part: str = "whole"
    """Which part of a test set this is: "public", "private" or "whole"."""
    selection: str = ""
    """A sentence for every caption, if these are not all of the track's entries."""
    _p_values: dict[str, PValues] = field(default_factory=dict, init=False, repr=False)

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

    @classmethod
    def of_gold(cls, test_set: TestSet, rank_by: str | None = None) -> "Study":
        """With the gold as its one entry, which is enough to tell what suits it."""
        return cls(test_set, [System("gold", "gold", Entry("gold", "", test_set.gold))], rank_by)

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
    def main_metrics(self) -> list[str]:
        """One for each thing that the task counts, for tables of ensembles, which have no room for all."""
        chosen: dict[str, str] = {}
        for metric in (self.metric(), *self.task.metrics.values()):
            chosen.setdefault(metric.tally, metric.name)
        return [name for name in chosen.values() if not self.is_outside(name)]

    def is_outside(self, metric: str) -> bool:
        """Whether a scorer or raters give it, so that no ensemble has it."""
        return any(metric.removesuffix(MEAN) == each["name"] for each in self.task.options.outside_metrics)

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
    def scores(self) -> Mapping[System, Mapping[str, float | None]]:
        return {system: self.test_set.metrics(self.counts(system)) for system in self.systems}

    def score(self, system: System, metric: str | None = None) -> float:
        """NaN where it is undefined."""
        score = self.scores[system][self.metric(metric).name]
        return math.nan if score is None else score

    def ranks(self, metric: str | None = None) -> dict[System, int | None]:
        """The best first; of equals, the earlier. An undefined score has no rank."""
        by_time = sorted(self.systems, key=lambda s: (s.received.timestamp() if s.received else 0, s.name))
        lower = self.metric(metric).lower_is_better
        found = ranking.ranked(by_time, partial(self.score, metric=metric), lower_is_better=lower)
        return {system: rank for rank, system in found}

    @cached_property
    def ranked(self) -> list[System]:
        return list(self.ranks())

    @cached_property
    def best_of_teams(self) -> list[System]:
        lower = self.metric().lower_is_better
        return ranking.best_per_team(self.ranked, self.score, attrgetter("team"), lower_is_better=lower)

    def named(self, name: str) -> System:
        systems = {system.name: system for system in self.systems}
        if name not in systems:
            raise input_error("", f"There is no entry {quote(name)}{suggestion(name, systems)}", "")
        return systems[name]

    def named_or_best(self, name: str | None) -> System:
        return self.named(name) if name else self.ranked[0]

    def chosen(self, names: str | Iterable[str], default: Sequence[System]) -> list[System]:
        names = [names] if isinstance(names, str) else names
        return [self.named(name) for name in dict.fromkeys(names)] or list(default)

    def sums(self, system: System, metric: str | None = None) -> BlockSums:
        blocks, block = self.test_set.blocks(self.block), self.test_set.block_name(self.block)
        if not self._has_item_values(system, metric):
            cause = f"{self.metric(metric).title} has no per-item values, so it has no intervals or tests"
            raise input_error("", cause, "")
        return block_sums(self.counts(system), self.metric(metric), blocks, block)

    def _has_item_values(self, system: System, metric: str | None = None) -> bool:
        """A score from outside may be given for an entry as a whole."""
        if not self.task.options.outside_metrics or math.isnan(self.score(system, metric)):
            return True
        return self.metric(metric).score(self.counts(system)) is not None

    @cached_property
    def is_testable(self) -> bool:
        """In the ranking metric."""
        return not self.task.options.outside_metrics or all(map(self._has_item_values, self.tested()))

    def tested(self, metric: str | None = None) -> list[System]:
        """The entries that are set against each other, the best first."""
        return [system for system, rank in self.ranks(metric).items() if rank][:MAX_TESTED]

    @property
    def pair_shuffles(self) -> int:
        """No fewer than `shuffles`, and enough to reach the threshold of Holm's correction."""
        return max(self.shuffles, shuffles_needed(min(len(self.systems), MAX_TESTED)))

    def p_values(self, progress: Progress | None = None, metric: str | None = None) -> PValues:
        """For each pair of `tested` entries, the better first. They are computed once."""
        if (name := self.metric(metric).name) not in self._p_values:
            self._p_values[name] = self.test_pairs(list(combinations(self.tested(name), 2)), name, progress)
        return self._p_values[name]

    def test_pairs(
        self, pairs: list[tuple[System, System]], metric: str, progress: Progress | None
    ) -> PValues:
        sums = {system: self.sums(system, metric) for system in dict.fromkeys(chain.from_iterable(pairs))}
        return p_values(sums, pairs, shuffles=self.pair_shuffles, seed=self.seed, progress=progress)

    @cached_property
    def blocks(self) -> str:
        """Such as "1,177 sessions"."""
        count, name = len(self.test_set.blocks(self.block).values), self.test_set.block_name(self.block)
        words, noun = self.task.words, get_noun(name)
        known = {"item": (words.item, words.items), "session": (words.session, words.sessions)}
        way = f" by {self.test_set.block_title(name)}" if noun != name else ""
        return f"{count:,} {known.get(noun, (noun, f'{noun}s'))[count != 1]}{way}"

    def unsplit(self, systems: Sequence[System]) -> tuple[TestSet, list[Labels]]:
        """The test set that an entry must answer, and these entries' labels for it."""
        return self.test_set, [system.labels for system in systems]

    @cached_property
    def pool(self) -> Pool:
        """A member's position is its place in `systems`."""
        return Pool(self.test_set, [system.entry for system in self.systems], self.rank_by, self.main_metrics)
