"""Semantic tags compared word by word, where words end at either side's spaces and tag edges.

All items are laid out on one line, each at `row << SHIFT`, so that they are compared at once.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from scoring.counts import Tally
from scoring.dialogue.semantic import word_starts
from scoring.items import Column, Fact, Indices, Items, Labels, Mask, per_items
from scoring.metrics import GOLD, PREDICTED, RIGHT
from scoring.tallies import count_cells

SHIFT = 32
SPACE, OTHER = -1, -2
Kind = tuple[str, ...]
"""A tag's name and attributes."""


@dataclass(frozen=True)
class _Side:
    """The tags of the gold or of an entry, in order along the line, and the spaces that it adds."""

    starts: Indices
    ends: Indices
    kinds: Indices
    spaces: Indices
    numbers: dict[Kind, int]
    """Of each kind. An entry's continue the gold's."""

    @classmethod
    def of(cls, labels: Labels, known: Mapping[Kind, int]) -> "_Side":
        numbers = defaultdict(count(len(known)).__next__, known)
        facts = Column.of(chain.from_iterable(labels.values))
        table = np.array([_numbered(fact, numbers) for fact in facts.values], np.intp).reshape(-1, 3)
        origins, places = _laid_out(map(len, labels.values), labels.codes)
        starts, ends, kinds = table[facts.codes[places]].T
        starts, ends = origins + starts, origins + ends
        tags = np.flatnonzero(kinds >= 0)
        tags = tags[np.argsort(starts[tags], kind="stable")]
        return cls(starts[tags], ends[tags], kinds[tags], starts[kinds == SPACE], dict(numbers))

    def tag_words(self, words: Indices) -> tuple[Mask, Indices]:
        """Per word, whether it begins a tag, and the kind of its tag, or -1 outside any."""
        tag = self.starts.searchsorted(words, side="right")
        inside = words < np.r_[0, self.ends][tag]
        return words == np.r_[-1, self.starts][tag], np.where(inside, np.r_[-1, self.kinds][tag], -1)


def tag_tallies(items: Items, gold: Labels, predicted: Labels) -> dict[str, Tally]:
    """(right, predicted, gold) words per tag name. What has to agree grows from one tally to the next."""
    sides = _gold_side(gold), _Side.of(predicted, _gold_side(gold).numbers)
    kinds = sides[1].numbers
    breaks = [_transcript_breaks(items), *chain(*((s.starts, s.ends, s.spaces) for s in sides))]
    words = np.sort(np.concatenate(breaks), kind="stable")
    words = words[np.diff(words, prepend=-1) > 0]
    (gold_begins, gold_kind), (begins, kind) = (side.tag_words(words) for side in sides)

    keys = {name: code for code, name in enumerate(sorted({name for name, _ in kinds}))}
    names = np.array([*(keys[name] for name, _ in kinds), -1])
    gold_name, name = names[gold_kind], names[kind]
    detected = (gold_kind >= 0) & (kind >= 0) & (gold_begins == begins)

    def tally(right: Mask) -> Tally:
        numbers = {RIGHT: (right, name), PREDICTED: (kind >= 0, name), GOLD: (gold_kind >= 0, gold_name)}
        rows = np.concatenate([words[found] >> SHIFT for found, _ in numbers.values()])
        columns = np.concatenate([key[found] * 3 + number for number, (found, key) in numbers.items()])
        return Tally(tuple(keys), 3, count_cells(rows, columns, (len(items), len(keys) * 3)))

    return {
        "detection": tally(detected),
        "classes": tally(detected & (gold_name == name)),
        "tags": tally(detected & (gold_kind == kind)),
    }


def _numbered(fact: Fact, numbers: Mapping[Kind, int]) -> tuple[int, int, int]:
    """A fact's start, end and kind."""
    if fact[0] == "tag":
        return int(fact[1]), int(fact[2]), numbers[fact[3:]]
    return (int(fact[1]), 0, SPACE) if fact[0] == "space" else (0, 0, OTHER)


@per_items
def _gold_side(gold: Labels) -> _Side:
    return _Side.of(gold, {})


@per_items
def _transcript_breaks(items: Items) -> Indices:
    texts = Column.of(items.texts or [""] * len(items))
    offsets = [list(word_starts(text)) for text in texts.values]
    origins, places = _laid_out(map(len, offsets), texts.codes)
    return origins + np.fromiter(chain.from_iterable(offsets), np.intp)[places]


def _laid_out(lengths: Iterable[int], codes: Indices) -> tuple[Indices, Indices]:
    """For every record of every item: where the item lies, and the record's place among those of all values.

    `lengths` says how many records each distinct value has.
    """
    sizes = np.fromiter(lengths, np.intp)
    counts = sizes[codes]
    shifts = (np.cumsum(sizes) - sizes)[codes] - (np.cumsum(counts) - counts)
    origins = np.repeat(np.arange(len(codes)) << SHIFT, counts)
    return origins, np.repeat(shifts, counts) + np.arange(len(origins))
