"""Stored gold, entries and counts, opened as the scoring library's objects."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from leaderboard.models import Entry, Gold, Part, Result, StoredFile
from leaderboard.models.tracks import ScoringOptions
from leaderboard.services.gold import declarations, item_matching, verification
from leaderboard.services.gold.splits import Layout
from scoring import testset
from scoring.counts import Counts
from scoring.counts_io import load_counts
from scoring.files import File
from scoring.formats.declaration import read_notes
from scoring.items import Indices
from scoring.outside import CUSTOM
from scoring.outside.values import pad_counts
from scoring.tasks.base import Options


def _read(stored: StoredFile | None) -> File | None:
    return stored.read() if stored else None


def options(source: ScoringOptions) -> Options:
    return Options(
        ontology=_read(source.ontology),
        train=_read(source.train),
        dictionaries=_read(source.dictionaries),
        gold_columns=source.gold_columns,
        entry_columns=source.entry_columns,
        partial=source.partial,
        options=source.options,
        declaration=declarations.from_stored(source.declaration) if isinstance(source, Gold) else None,
        public_classes=source.public_classes or source.ontology is not None,
        outside_metrics=source.outside_metrics,
        items=_read(source.items) if isinstance(source, Gold) else None,
        format=source.format,
    )


@dataclass(frozen=True)
class OpenPart:
    """The public or private part of a test set. Nothing in it, or read through it, depends on the other."""

    gold: "OpenGold"
    rows: Indices
    test_set: testset.TestSet

    def counts(self, result: Result) -> Counts:
        assert result.counts is not None
        counts, whole = load_counts(result.counts.read().data), self.gold.whole
        return self.take(pad_counts(counts, whole) if whole.task.name == CUSTOM else counts)

    def take(self, counts: Counts) -> Counts:
        """This part of the counts of the whole test set."""
        return counts if self.test_set is self.gold.whole else counts.take(self.rows)


class OpenGold:
    def __init__(self, original: testset.TestSet, layout: Layout, shuffled: bool) -> None:
        self.original = original
        self.layout = layout
        # `whole` is in the order, and has the ids, that teams get. Stored counts follow it.
        self.order, self.whole = (
            layout.shuffle(original) if shuffled else (np.arange(len(original.items)), original)
        )

    @cached_property
    def parts(self) -> dict[str, OpenPart]:
        """By `Part`. Without a split, both are the same object."""
        private = self.layout.private_rows(self.original)[self.order]
        if not private.any():
            return dict.fromkeys(Part.values, OpenPart(self, np.arange(len(private)), self.whole))
        rows = {Part.PUBLIC.value: np.flatnonzero(~private), Part.PRIVATE.value: np.flatnonzero(private)}
        return {part: OpenPart(self, kept, self.whole.take(kept)) for part, kept in rows.items()}

    def get_sizes(self, block: str) -> dict[str, dict[str, Any]]:
        """By `Part`, for a track's `block` setting."""
        task = self.whole.task
        if task.name == CUSTOM and task.options.items is None:
            return {name: {"items": 0, "block": "item", "blocks": 0} for name in self.parts}
        return {name: part.test_set.size(block or None) for name, part in self.parts.items()}

    def read(self, entry: Entry) -> testset.Entry:
        assert entry.file is not None
        if entry.live:
            # A run may end early, or have met an older gold. It cannot be sent again, so it is not refused.
            return self.whole.read_run(entry.file.read())
        first = _find_first_gold(entry)
        if earlier := self._read_as_answer_to(first, entry):
            return earlier
        accepted = first is not None or self._was_accepted(entry)
        answered = self.original if entry.follows_gold else self.lenient if accepted else self.whole
        read = _read_again(answered, entry) if accepted else answered.read(entry.file.read(), entry.columns)
        if entry.follows_gold:
            read = read.take(self.order)
        if not accepted:
            verification.verify(entry, read, self.whole, self.parts[Part.PUBLIC].rows)
        return read

    def _was_accepted(self, entry: Entry) -> bool:
        """A bundle's entry has its number before it is read, but only an export's was accepted earlier."""
        if entry.number is None:
            return False
        is_exported = entry.uses_quota or self.whole.task.options.format == 1
        return is_exported or entry.results.filter(counts__isnull=False).exists()

    @cached_property
    def lenient(self) -> testset.TestSet:
        """`whole`, for an entry that was accepted once and stays so, though it may go by position."""
        return replace(self.whole, items=replace(self.whole.items, secret_order=False))

    def earlier_reading(self, entry: Entry) -> testset.Entry | None:
        """For a file that answers another version's items, of which this one dropped or fixed some."""
        return None if entry.live else self._read_as_answer_to(_find_first_gold(entry), entry)

    def _read_as_answer_to(self, old: "OpenGold | None", entry: Entry) -> testset.Entry | None:
        if old is None or (rows := _old_rows(old, self)) is None:
            return None
        if not entry.follows_gold:
            rows = np.argsort(old.order)[rows]
        answered = old.original if entry.follows_gold else old.lenient
        return _read_again(replace(answered, task=self.whole.task), entry).take(rows[self.order])


def _find_first_gold(entry: Entry) -> OpenGold | None:
    """The version of its board's gold that first accepted an entry."""
    if entry.file_id is None or entry.number is None:
        return None
    accepting = Gold.objects.filter(board=entry.board_id, results__entry=entry, results__counts__isnull=False)
    first = accepting.order_by("results__pk").first()
    return open_gold(first) if first else None


def get_columns(entry: Entry, named: Mapping[str, str]) -> dict[str, str]:
    """Those that an entry was read from before, unless the track has since `named` others."""
    columns = read_notes(entry.result.remarks) if entry.result else {}
    return {**columns, **named, **entry.columns}


def _read_again(test_set: testset.TestSet, entry: Entry) -> testset.Entry:
    assert entry.file is not None
    columns = get_columns(entry, test_set.task.options.entry_columns)
    return test_set.read(entry.file.read(), columns, accepted=True)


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
    return OpenGold(load_original(gold), Layout.parse(gold.layout.read()), gold.shuffled)


def load_original(gold: Gold) -> testset.TestSet:
    return testset.TestSet.load(gold.task, gold.file.read(), options(gold))
