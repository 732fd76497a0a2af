"""An order's subject as the library's `Study`, drawing on what scoring and ranking have stored."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from itertools import combinations

from leaderboard.models import BoardStatistics, Gold, Result, StoredFile
from leaderboard.models import Entry as StoredEntry
from leaderboard.services.analyses.orders import Member, Subject
from leaderboard.services.errors import Conflict
from leaderboard.services.gold import loading
from leaderboard.services.results import significance
from scoring import statistics
from scoring.analyses import Study, System
from scoring.counts import Counts
from scoring.progress import Progress
from scoring.testset import Entry

EPOCH = datetime.fromtimestamp(0, UTC)
SHUFFLES = statistics.shuffles_needed(significance.TOP)
"""As many as the board uses, so that a pair has one p-value on every page."""


@lru_cache(maxsize=32)
def _read(gold: loading.OpenGold, entry: StoredEntry) -> Entry:
    return gold.read(entry)


class StoredSystem(System):
    """Its file is read only if an analysis needs more than its counts."""

    part: loading.OpenPart
    result: Result

    def __init__(self, member: Member, place: int, part: loading.OpenPart, result: Result) -> None:
        # The library puts the earlier of equal entries first. Without a time, the board's order decides.
        received = member.received or EPOCH + timedelta(seconds=place)
        vars(self).update(name=member.name, team=member.team, baseline=member.baseline, received=received)
        vars(self).update(description=member.description, part=part, result=result)

    @cached_property
    def whole(self) -> Entry:
        """Both parts, and under the name that readers may know, since a file's name is the team's text."""
        read = _read(self.part.gold, self.result.entry)
        return Entry(self.name, read.sha256, read.labels)

    @cached_property
    def entry(self) -> Entry:
        return self.whole.take(self.part.rows)


def stored(system: System) -> StoredSystem:
    assert isinstance(system, StoredSystem)
    return system


class StoredStudy(Study):
    subject: Subject
    board: int

    def __post_init__(self) -> None:
        """Nothing needs checking, and to check would read every entry."""

    @cached_property
    def counts(self) -> Callable[[System], Counts]:
        return lru_cache(maxsize=16)(lambda system: stored(system).part.counts(stored(system).result))

    @cached_property
    def scores(self) -> dict[System, dict[str, float]]:
        found = {system: stored(system).result.metrics[self.subject.part] for system in self.systems}
        return {system: {name: found[system][name] for name in self.task.metrics} for system in found}

    def p_values(self, progress: Progress | None = None) -> dict[tuple[System, System], float]:
        """The board has tested most pairs already."""
        kept = BoardStatistics.objects.filter(board=self.board, basis=self.subject.basis).first()
        known = kept.p_values if kept else {}
        keys = {
            (a, b): significance.pair_key(stored(a).result.pk, stored(b).result.pk)
            for a, b in combinations(self.ranked[: significance.TOP], 2)
        }
        if new := [pair for pair, key in keys.items() if key not in known]:
            tested = statistics.p_values(self.tested, new, shuffles=self.pair_shuffles, progress=progress)
            known |= {keys[pair]: p_value for pair, p_value in tested.items()}
        return {pair: known[key] for pair, key in keys.items()}


def study(subject: Subject, stand_ins: int = 1) -> Study:
    """Without members, entries that repeat the gold stand in, since every study needs one."""
    gold = Gold.objects.select_related("file").get(pk=subject.gold)
    part = loading.open_gold(gold).parts[subject.part]
    dev = StoredFile.objects.filter(pk=subject.dev).first() if subject.dev else None
    perfect = Entry("gold", "", part.test_set.gold)
    found = (StoredStudy if subject.members else Study)(
        part.test_set,
        _systems(subject, part)
        or [System(str(n), str(n), perfect, received=EPOCH + timedelta(n)) for n in range(stand_ins)],
        rank_by=subject.metric,
        block=subject.block or None,
        shuffles=SHUFFLES,
        title=subject.title,
        gold_sha256=gold.file.sha256,
        other_sets={"Development": dev.read()} if dev else {},
    )
    vars(found).update(subject=subject, board=gold.board_id)
    return found


def _systems(subject: Subject, part: loading.OpenPart) -> list[System]:
    results = Result.objects.filter(gold=subject.gold).select_related("counts", "entry__file")
    found = results.defer("breakdowns").in_bulk([member.result for member in subject.members])
    if len(found) < len(subject.members):
        raise Conflict("The gold or the entries changed meanwhile. Load this page again.")
    return [StoredSystem(m, place, part, found[m.result]) for place, m in enumerate(subject.members)]
