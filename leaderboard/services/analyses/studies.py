"""A track of a spec as the library's `Study`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache

from leaderboard.models import BoardStatistics, Entry, Gold, Result, StoredFile
from leaderboard.services.analyses.spec import EntrySpec, TrackSpec
from leaderboard.services.errors import Conflict
from leaderboard.services.gold import loading, release
from leaderboard.services.results.rank_statistics import TOP, pair_key
from scoring import statistics, testset
from scoring.analyses import Study, System
from scoring.analyses.study import PValues
from scoring.counts import Counts
from scoring.items import Labels
from scoring.progress import Progress

EPOCH = datetime.fromtimestamp(0, UTC)
SHUFFLES = statistics.shuffles_needed(TOP)
"""As many as the board uses, so that a pair has one p-value on every page."""


@lru_cache(maxsize=32)
def _read(gold: loading.OpenGold, entry: Entry) -> testset.Entry:
    return gold.read(entry)


class _StoredSystem(System):
    """Its file is read only if an analysis needs more than its counts."""

    part: loading.OpenPart
    result: Result

    def __init__(self, spec: EntrySpec, place: int, part: loading.OpenPart, result: Result) -> None:
        # The library puts the earlier of equal entries first. Without a time, the board's order decides.
        received = spec.received or EPOCH + timedelta(seconds=place)
        vars(self).update(name=spec.name, team=spec.team, baseline=spec.baseline, received=received)
        vars(self).update(description=spec.description, paper_url=spec.paper_url, code_url=spec.code_url)
        vars(self).update(part=part, result=result)

    @cached_property
    def entry(self) -> testset.Entry:
        """Under the name that readers may know, since a file's name is the team's text."""
        read = _read(self.part.gold, self.result.entry)
        return testset.Entry(self.name, read.sha256, read.labels.take(self.part.rows))


@dataclass(frozen=True, eq=False, kw_only=True)
class _StoredStudy(Study):
    """It draws on the counts, scores and p-values that are stored."""

    spec: TrackSpec
    open_part: loading.OpenPart
    results: Mapping[System, Result]
    board: int

    def __post_init__(self) -> None:
        """Nothing needs checking, and to check would read every entry."""

    @cached_property
    def counts(self) -> Callable[[System], Counts]:
        return lru_cache(maxsize=16)(lambda system: self.open_part.counts(self.results[system]))

    @cached_property
    def scores(self) -> Mapping[System, Mapping[str, float | None]]:
        return {system: result.metrics[self.spec.part] for system, result in self.results.items()}

    def test_pairs(
        self, pairs: list[tuple[System, System]], metric: str, progress: Progress | None
    ) -> PValues:
        kept = BoardStatistics.objects.filter(board=self.board, basis=self.spec.basis).first()
        known = kept.p_values if kept and metric == self.spec.metric else {}
        keys = {pair: pair_key(*(self.results[system].pk for system in pair)) for pair in pairs}
        tested = super().test_pairs([pair for pair in pairs if keys[pair] not in known], metric, progress)
        return {pair: tested[pair] if pair in tested else known[keys[pair]] for pair in pairs}

    def unsplit(self, systems: Sequence[System]) -> tuple[testset.TestSet, list[Labels]]:
        gold = self.open_part.gold
        return gold.whole, [_read(gold, self.results[system].entry).labels for system in systems]


def open_study(spec: TrackSpec) -> Study:
    gold = Gold.objects.select_related("file").get(pk=spec.gold)
    part = loading.open_gold(gold).parts[spec.part]
    dev = StoredFile.objects.filter(pk=spec.dev).first() if spec.dev else None
    results = Result.objects.filter(gold=gold).select_related("counts", "entry__file").defer("breakdowns")
    found = results.in_bulk([entry.result for entry in spec.entries])
    if len(found) < len(spec.entries):
        raise Conflict("The gold or the entries changed meanwhile. Load this page again.")
    systems = [
        _StoredSystem(entry, place, part, found[entry.result]) for place, entry in enumerate(spec.entries)
    ]
    return _StoredStudy(
        part.test_set if spec.private_columns else release.without_private_columns(part.test_set, spec.block),
        systems,
        rank_by=spec.metric,
        block=spec.block or None,
        shuffles=SHUFFLES,
        title=spec.title,
        gold_sha256=gold.file.sha256,
        other_sets={"Development": dev.read()} if dev else {},
        part="whole" if part.test_set is part.gold.whole else spec.part,
        selection=spec.selection,
        spec=spec,
        open_part=part,
        results={system: system.result for system in systems},
        board=gold.board_id,
    )
