"""Semantic tags compared word by word, where words end at either side's spaces and tag edges.

All items are laid out on one line, each at `row << SHIFT`, so that they are compared at once.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from scoring.counts import Tally
from scoring.formats.semantic import word_starts
from scoring.items import Column, Indices, Items, Labels, Mask, per_items
from scoring.metrics import GOLD, PREDICTED, RIGHT

SHIFT = 32


@dataclass(frozen=True)
class _Side:
    """The tags of the gold or of an entry, in order along the line, and the spaces that it adds."""

    starts: Indices
    ends: Indices
    kinds: Indices
    spaces: Indices

    @classmethod
    def of(cls, labels: Labels, kinds: dict[tuple[str, ...], int]) -> "_Side":
        """`kinds` numbers each name with its attributes, alike for both sides."""
        tags = [
            sorted(
                (int(f[1]), int(f[2]), kinds.setdefault(f[3:], len(kinds))) for f in label if f[0] == "tag"
            )
            for label in labels.values
        ]
        spaces = [[(int(fact[1]),) for fact in label if fact[0] == "space"] for label in labels.values]
        origins, spans = _laid_out(tags, labels.codes, 3)
        space_origins, offsets = _laid_out(spaces, labels.codes, 1)
        return cls(origins + spans[:, 0], origins + spans[:, 1], spans[:, 2], space_origins + offsets[:, 0])

    def tag_words(self, words: Indices) -> tuple[Mask, Indices]:
        """Per word, whether it begins a tag, and the kind of its tag, or -1 outside any."""
        tag = self.starts.searchsorted(words, side="right")
        inside = words < np.r_[0, self.ends][tag]
        return words == np.r_[-1, self.starts][tag], np.where(inside, np.r_[-1, self.kinds][tag], -1)


def tag_tallies(items: Items, gold: Labels, predicted: Labels) -> dict[str, Tally]:
    """(right, predicted, gold) words per tag name. What has to agree grows from one tally to the next."""
    kinds: dict[tuple[str, ...], int] = {}
    sides = _Side.of(gold, kinds), _Side.of(predicted, kinds)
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
        cells = (np.ones(len(rows), np.int32), (rows.astype(np.int32), columns.astype(np.int32)))
        return Tally(tuple(keys), 3, sparse.csr_array(cells, shape=(len(items), len(keys) * 3)))

    return {
        "detection": tally(detected),
        "classes": tally(detected & (gold_name == name)),
        "tags": tally(detected & (gold_kind == kind)),
    }


@per_items
def _transcript_breaks(items: Items) -> Indices:
    texts = Column.of(items.texts or [""] * len(items))
    origins, offsets = _laid_out(
        [[(at,) for at in word_starts(text)] for text in texts.values], texts.codes, 1
    )
    return origins + offsets[:, 0]


def _laid_out(records: list[list[tuple]], codes: Indices, width: int) -> tuple[Indices, Indices]:
    """Each item's records, from those of each distinct value: where the item lies, and their numbers."""
    table = np.fromiter(chain.from_iterable(chain.from_iterable(records)), np.intp).reshape(-1, width)
    sizes = np.fromiter(map(len, records), np.intp)
    counts = sizes[codes]
    shifts = (np.cumsum(sizes) - sizes)[codes] - (np.cumsum(counts) - counts)
    origins = np.repeat(np.arange(len(codes)) << SHIFT, counts)
    return origins, table[np.repeat(shifts, counts) + np.arange(len(origins))]
