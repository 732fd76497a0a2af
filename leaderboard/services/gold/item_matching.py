"""Which items of a corrected gold are which items of an earlier version."""

from collections.abc import Hashable, Sequence

import numpy as np

from scoring.items import Indices, Items, occurrences


def match_items(old: Items, new: Items) -> Indices:
    """For each new item its old row, or -1 if it was added.

    Ids may only count rows, and shift when one is dropped, so an equal text weighs more than an equal id.
    An id alone stands for a fixed text, unless so many changed that this is another test set.
    """
    rows = np.full(len(new), -1)
    before, after = _contents(old), _contents(new)
    _pair(rows, list(zip(old.ids, before, strict=True)), list(zip(new.ids, after, strict=True)))
    if old.texts and new.texts:
        _pair(rows, before, after)
        if np.mean(rows >= 0) > 0.5:
            _pair(rows, old.ids, new.ids)
    return rows


def _contents(items: Items) -> list[tuple[str, str]]:
    blank = [""] * len(items)
    return list(zip(items.attributes.get("session") or blank, items.texts or blank, strict=True))


def _pair(rows: Indices, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
    """Of the items that are still single on both sides, those with equal keys, in their order."""
    old_rows = np.setdiff1d(np.arange(len(old)), rows).tolist()
    new_rows = np.flatnonzero(rows < 0).tolist()
    found = dict(zip(occurrences([old[row] for row in old_rows]), old_rows, strict=True))
    rows[new_rows] = [found.get(key, -1) for key in occurrences([new[row] for row in new_rows])]
