"""Which row of an entry belongs to which item."""

from collections.abc import Hashable, Sequence

import numpy as np

from scoring.findings import Cause, Findings, Place, quote
from scoring.items import Indices, Items, Labels, occurrences, place_labels

ABSENT = Cause("items are missing", "Give every item of the test set a prediction.", fatal=True)
EXTRA = Cause(
    "items are not in the test set", "Remove them, and check that this is the right test set.", True
)
TWICE = Cause("items are given twice", "Keep one prediction per item.", fatal=True)
COUNT_AS_WRONG = "The missing ones count as wrong."
IGNORED = Cause("items are not in the test set", "They are ignored.")


def check_unique(ids: Sequence[str], cause: Cause, place: Place, findings: Findings) -> None:
    """Report each row of the gold that repeats an id."""
    if len(set(ids)) < len(ids):
        repeats = [row for row, (name, number) in enumerate(occurrences(ids)) if name and number > 1]
        findings.add_rows(cause, repeats, lambda row: f"{place(row)}: {quote(ids[row])}")


def match(
    items: Items,
    expected: Sequence[Hashable],
    given: Sequence[Hashable],
    place: Place,
    findings: Findings,
    partial: bool = False,
    describe: Place | None = None,
) -> Indices:
    """For each item's key in `expected`, the row of `given` that has it, or -1 in a partial entry."""
    if given == expected:
        return np.arange(len(items))
    index = {key: item for item, key in enumerate(expected)}
    return invert(
        items, np.array([index.get(key, -1) for key in given], np.intp), place, findings, partial, describe
    )


def invert(
    items: Items,
    item_of_row: Indices,
    place: Place,
    findings: Findings,
    partial: bool,
    describe: Place | None = None,
) -> Indices:
    """The row of each item, from the item of each row, which is -1 for a row that is not in the test set."""
    rows = np.full(len(items), -1)
    rows[item_of_row] = np.arange(len(item_of_row))
    if len(item_of_row) == len(rows) and min(item_of_row.min(), rows.min()) >= 0:
        return rows
    known = np.flatnonzero(item_of_row >= 0)
    rows.fill(-1)
    rows[item_of_row[known[::-1]]] = known[::-1]
    absent = np.flatnonzero(rows < 0).tolist()
    partial = partial and len(known) > 0
    if not len(known) and len(item_of_row):
        hint = (
            "Use the ids of the inputs file that was handed out, and check that this is the right test set."
        )
        findings.add_rows(Cause(EXTRA.text, hint, fatal=True), range(len(item_of_row)), place)
        return rows
    cause = ABSENT
    if partial:
        covered = len(items) - len(absent)
        cause = Cause(f"covers {covered:,} of {len(items):,} items", COUNT_AS_WRONG)
    findings.add_rows(cause, absent, describe or (lambda item: f"id {quote(items.ids[item])}"))
    findings.add_rows(IGNORED if partial else EXTRA, np.flatnonzero(item_of_row < 0).tolist(), place)
    findings.add_rows(TWICE, known[rows[item_of_row[known]] != known].tolist(), place)
    return rows


def by_position(items: Items, size: int, findings: Findings, has_texts: bool = False) -> Indices:
    """Rows without ids must be complete, even in a partial entry: nothing says which are left out."""
    if items.secret_order and not has_texts:
        cause = "has no ids or texts, and its order cannot be told: the inputs are not in the gold's order"
        hint = "Add the id column of the inputs file that this site hands out."
        findings.add(Cause(cause, hint, fatal=True))
    elif size != len(items):
        cause = f"has {size:,} predictions for {len(items):,} items, and no ids to tell which are meant"
        hint = "Give one prediction per item in the test set's order, or add ids."
        header = " If the first row is a header, use the sample entry's." if size == len(items) + 1 else ""
        findings.add(Cause(cause, hint + header, fatal=True))
    return np.arange(len(items))


def spread(labels: Labels, rows: Indices) -> Labels:
    """Every item's label, from the labels of the items that `rows` found, in order."""
    if len(labels) == len(rows):
        return labels
    return place_labels(len(rows), [(np.flatnonzero(rows >= 0), labels)])
