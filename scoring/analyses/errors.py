"""What entries get wrong, and whether they get the same things wrong."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from scoring.analyses.facts import (
    ERROR_TYPES,
    claims,
    class_of,
    final_turns,
    listed,
    outside_class,
    paired,
    slot_errors,
    written,
)
from scoring.analyses.study import MAX_TESTED, Study, System
from scoring.analyses.tables import table_of, title_of
from scoring.figures.matrices import MAX_CLASSES
from scoring.items import MISSING, Column

UNKNOWN = "(not in the gold)"
"""Stands for every class that only an entry gives, since that may be any text at all."""
MIN_TEAMS = 3


def error_types(study: Study, entry: Sequence[str] = ()) -> pd.DataFrame:
    """Wrong slots by type, for each team's best entry."""
    final = final_turns(study.test_set)
    rows = []
    for system in study.chosen(entry, study.best_of_teams):
        pairs = paired(study.test_set.gold, system.labels)
        found = dict.fromkeys(ERROR_TYPES, 0)
        for code, times in Counter(pairs.codes[final].tolist()).items():
            for _, kind in slot_errors(study.task, *pairs.values[code]):
                found[kind] += times
        rows.append({"entry": system.name, **found, "total": sum(found.values())})
    note = "" if final.all() else "Counted at each segment's last turn (schedule 2)."
    return table_of(
        rows, {"entry": "Entry", **ERROR_TYPES, "total": "Total"}, note=note, link={"error": "any"}
    )


def confusion(study: Study, entry: str | None = None) -> pd.DataFrame:
    """A row per gold class and predicted class that occur together; by default, for the best entry."""
    system = study.named_or_best(entry)
    gold, predicted = (
        labels.map(lambda label: class_of(study.task, label))
        for labels in (study.test_set.gold, system.labels)
    )
    known = {*gold.values, outside_class(study.task)}
    cells = Counter(zip(gold, predicted.map(lambda name: name if name in known else UNKNOWN), strict=True))
    sizes, kind, words = Counter(gold), study.task.class_kind, study.task.words
    rows = [
        {"entry": system.name, kind: wanted, "predicted": given, "items": n, "share": n / sizes[wanted]}
        for (wanted, given), n in sorted(cells.items())
    ]
    titles = {
        "entry": "Entry",
        kind: "Gold",
        "predicted": "Predicted",
        "items": title_of(words.items),
        "share": "Share",
    }
    many = len({name for cell in cells for name in cell}) > MAX_CLASSES
    note = (
        f"Entry: {system.name}." + many * f" The figure shows the {MAX_CLASSES} most confused {words.labels}."
    )
    return table_of(rows, titles, note=note)


def error_overlap(study: Study, entry: Sequence[str] = ()) -> pd.DataFrame:
    """Per pair of entries, the errors that both make over those that either makes (Jaccard's index).

    An error is a fact of an item that only the gold has, or only the entry: what a vote decides on.
    """
    systems = study.chosen(entry, study.ranked)[:MAX_TESTED]
    errors = _errors(study, systems)
    shared = (errors @ errors.T).toarray()
    rows = []
    for a, b in combinations(range(len(systems)), 2):
        both, either = shared[a, b], shared[a, a] + shared[b, b] - shared[a, b]
        rows.append(
            {"a": systems[a].name, "b": systems[b].name, "both": both, "either": either}
            | {"overlap": both / either if either else np.nan}
        )
    return table_of(rows, {"a": "A", "b": "B", "both": "Both", "either": "Either", "overlap": "Overlap"})


def _errors(study: Study, systems: Sequence[System]) -> sparse.csr_array:
    """A row per entry, and a column per item and fact that any of them gets wrong."""
    sides = [study.test_set.gold, *(system.labels for system in systems)]
    labels = [claims(study.task, label) for side in sides for label in side.values]
    facts = Column.of(chain.from_iterable(labels))
    ends = np.cumsum([0, *map(len, labels)])
    table = sparse.csr_array(
        (np.ones(len(facts), np.int8), facts.codes, ends), (len(labels), len(facts.values))
    )
    table.sort_indices()
    gold, cells = table[sides[0].codes], []
    for side, start in zip(sides[1:], np.cumsum([len(side.values) for side in sides]), strict=False):
        items, wrong = (gold != table[start + side.codes]).nonzero()
        cells.append(items.astype(np.int64) * len(facts.values) + wrong)
    columns, distinct = pd.factorize(np.concatenate(cells))
    ends = np.cumsum([0, *map(len, cells)])
    return sparse.csr_array((np.ones(len(columns), np.int32), columns, ends), (len(systems), len(distinct)))


def likely_label_errors(study: Study) -> pd.DataFrame:
    """Items where more than half of the teams give one label that is not the gold."""
    test_set, teams = study.test_set, [system for system in study.best_of_teams if not system.baseline]
    sides = [test_set.gold, *(system.labels for system in teams)]
    labels = Column.of(claims(study.task, label) for side in sides for label in side.values)
    starts = np.cumsum([0, *(len(side.values) for side in sides)])
    gold, *given = (labels.codes[start + side.codes] for start, side in zip(starts, sides, strict=False))
    # A label that more than half give is the middle one of the sorted votes.
    votes = np.sort(given, axis=0)
    common = votes[len(teams) // 2]
    agreeing = (votes == common).sum(axis=0)
    found = (2 * agreeing > len(teams)) & (common != gold) & ~Column(common, labels.values).where(MISSING)
    texts, rows = test_set.items.texts, list[dict[str, Any]]()
    for row in np.flatnonzero(found & final_turns(test_set)).tolist():
        wanted, agreed = (written(test_set, row, labels.values[code[row]]) for code in (gold, common))
        rows.append(
            {"item": test_set.items.ids[row], "agreeing": agreeing[row], "teams": len(teams)}
            | {"missed": len(wanted - agreed), "added": len(agreed - wanted)}
            | {"text": texts[row] if texts else "", "gold": listed(wanted), "agreed": listed(agreed)}
        )
    # Teams that all add a fact are better evidence than teams that all miss one.
    rows.sort(key=lambda row: (not row["added"], -row["agreeing"]))
    titles = {"item": "Item", "agreeing": "Teams that agree", "teams": "Teams"}
    titles |= {"missed": "Gold facts that they lack", "added": "Facts that they add"}
    return table_of(rows, titles | {"text": "Text", "gold": "Gold", "agreed": "Their label"})
