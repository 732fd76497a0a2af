"""Stored gold, entries and counts, opened as the scoring library's objects."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from leaderboard.models import Entry, Gold, Part, Result, StoredFile
from leaderboard.models.tracks import ScoringOptions
from leaderboard.services.gold import item_matching
from leaderboard.services.gold.splits import Layout
from scoring import testset
from scoring.counts import Counts
from scoring.counts_io import load_counts
from scoring.files import File
from scoring.formats import facts
from scoring.items import Indices
from scoring.tasks.base import Options


def _read(stored: StoredFile | None) -> File | None:
    return stored.read() if stored else None


def options(source: ScoringOptions) -> Options:
    return Options(
        ontology=_read(source.ontology),
        train=_read(source.train),
        dictionaries=_read(source.dictionaries),
        role=source.role or None,
        gold_columns=source.gold_columns,
        entry_columns=source.entry_columns,
        partial=source.partial,
    )


@dataclass(frozen=True)
class OpenPart:
    """The public or private part of a test set. Nothing in it, or read through it, depends on the other."""

    gold: "OpenGold"
    rows: Indices
    test_set: testset.TestSet

    def entry(self, entry: Entry) -> testset.Entry:
        return self.gold.read(entry).take(self.rows)

    def counts(self, result: Result) -> Counts:
        assert result.counts is not None
        return load_counts(result.counts.read().data).take(self.rows)


class OpenGold:
    def __init__(self, original: testset.TestSet, layout: Layout) -> None:
        self.original = original
        self.layout = layout
        # `whole` is in the order, and has the ids, that teams get. Stored counts follow it.
        self.order, self.whole = layout.handout(original)

    @cached_property
    def parts(self) -> dict[str, OpenPart]:
        """By `Part`. Without a split, both are the same object."""
        private = self.layout.private_rows(self.original)[self.order]
        if not private.any():
            return dict.fromkeys(Part.values, OpenPart(self, np.arange(len(private)), self.whole))
        rows = {Part.PUBLIC.value: np.flatnonzero(~private), Part.PRIVATE.value: np.flatnonzero(private)}
        return {part: OpenPart(self, kept, self.whole.take(kept)) for part, kept in rows.items()}

    def read(self, entry: Entry) -> testset.Entry:
        assert entry.file is not None
        if entry.live:
            # A run may end early, or have met an older gold. It cannot be sent again, so it is not refused.
            file, whole = entry.file.read(), self.whole
            labels, warnings = facts.read_facts(file, whole.items, whole.task.validate_label, partial=True)
            return testset.Entry(file.name, file.sha256, labels, tuple(warnings))
        if earlier := self.earlier_reading(entry):
            return earlier
        if entry.follows_gold and self.whole is not self.original:
            return self.original.read(entry.file.read()).take(self.order)
        return self.whole.read(entry.file.read())

    def earlier_reading(self, entry: Entry) -> testset.Entry | None:
        """For a file that answers another version's items, of which this one dropped or fixed some."""
        if entry.file is None or entry.live or entry.number is None:
            return None
        accepted = entry.results.filter(gold__board=entry.board_id, counts__isnull=False)
        first = accepted.select_related("gold").defer("breakdowns").order_by("pk").first()
        old = open_gold(first.gold) if first else self
        if (rows := _old_rows(old, self)) is None:
            return None
        if not entry.follows_gold:
            rows = np.argsort(old.order)[rows]
        answered = old.original if entry.follows_gold else old.whole
        return replace(answered, task=self.whole.task).read(entry.file.read()).take(rows[self.order])


@lru_cache(maxsize=4)
def _old_rows(old: OpenGold, new: OpenGold) -> Indices | None:
    """None if the items are the same, or if some were added, which no reading can make up for."""
    before, after = old.original.items, new.original.items
    if (before.ids, before.texts) == (after.ids, after.texts):
        return None
    rows = item_matching.match_items(before, after)
    return rows if rows.min() >= 0 else None


def open_gold(gold: Gold) -> OpenGold:
    return _open(gold, gold.layout_id, gold.created)


@lru_cache(maxsize=16)
def _open(gold: Gold, *_identity: object) -> OpenGold:
    original = testset.TestSet.load(gold.task, gold.file.read(), options(gold))
    return OpenGold(original, Layout.parse(gold.layout.read()))
