"""How early in a segment a tracker finds what it ends up getting right."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from scoring.analyses.study import Study
from scoring.analyses.tables import table_of


def turn_offsets(study: Study, entry: Sequence[str] = ()) -> pd.DataFrame:
    """Pairs that are right at a segment's end, by the turn, from 0, where the entry first gave them."""
    segments: dict[str, list[int]] = {}
    for row, segment in enumerate(study.test_set.items.attributes["segment"]):
        segments.setdefault(segment, []).append(row)
    found = {}
    for system in study.chosen(entry, study.best_of_teams):
        labels, offsets = list(system.labels), Counter[int]()
        for rows in segments.values():
            right = study.test_set.gold[rows[-1]] & labels[rows[-1]]
            offsets.update(next(at for at, row in enumerate(rows) if fact in labels[row]) for fact in right)
        found[system.name] = offsets
    length = 1 + max(max(offsets, default=0) for offsets in found.values())
    table = [
        {"entry": name, "offset": offset, "pairs": pairs[offset]}
        for name, pairs in found.items()
        for offset in range(length)
    ]
    return table_of(table, {"entry": "Entry", "offset": "Turn offset", "pairs": "Correct pairs"})
