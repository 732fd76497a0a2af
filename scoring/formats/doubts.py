"""Other readings of an entry that show only once its rows are matched to the items."""

from collections.abc import Sequence

import numpy as np

from scoring.findings import Cause, Findings, input_error
from scoring.formats import arrays
from scoring.formats.declaration import Declaration
from scoring.formats.roles import PRIVATE, Assignment, Role, ask, is_fractional, plain_columns
from scoring.formats.table_items import counts_rows
from scoring.formats.tables import Table
from scoring.items import Column, Indices, Items

UNKNOWN_KEY = Cause(
    "was matched by position, though it has a column that could be a key",
    "The test set lacks that column. Unless the rows are in the order of the inputs, add the inputs' ids.",
)
FEWEST_ROWS = 20
"""With fewer, any column could be without repeats by chance."""


def check_row_numbers(table: Table, taken: Assignment, rows: Indices, items: Items) -> None:
    """Without a header or texts, 0, 1, 2 could be sorted ids, or only count rows in the gold's order."""
    if table.headed or items.secret_order or "text" in taken or table.size != len(rows) or rows.min() < 0:
        return
    if (np.diff(rows) < 0).any() and counts_rows(table.cells(*taken["id"])):
        cause = f"has {table.title(*taken['id'])}, which could hold the test set's ids, or count the rows"
        hint = 'Add a header that calls it "id", or leave it out to match rows by position.'
        raise input_error(table.file, cause, hint)


def warn_of_unknown_keys(table: Table, taken: Assignment, findings: Findings) -> None:
    """For an entry that was matched by position, whose team may have relied on a key of its own."""
    for column in plain_columns(table, taken) if "text" not in taken and table.size >= FEWEST_ROWS else ():
        is_unique = len(table.array(column).unique()) == table.size
        if is_unique and not is_fractional(table.head(column)) and not counts_rows(table.cells(column)):
            findings.add(UNKNOWN_KEY, table.title(column))


def check_private_columns(
    table: Table, role: Role, taken: Assignment, rows: Indices, gold: Declaration, items: Items
) -> None:
    """In a copy of the gold, the predictions may have been written over a private column of classes.

    Only whole columns are compared, so that a refusal tells nothing about a single item.
    """
    chosen = taken[role.name]
    if rows.min() < 0 or len(chosen) > 1 or gold.fields.get(table.names[chosen[0]]) != role.name:
        return

    def read(column: int) -> Column[str]:
        return arrays.to_column(arrays.take(table.array(column), rows))

    def is_rival(column: int) -> bool:
        name = table.names[column]
        if gold.fields.get(name) != PRIVATE or name not in items.attributes:
            return False
        cells = read(column)
        return (
            (role.is_called(name) or _are_classes(cells.values, gold.classes))
            and list(cells) != list(items.attributes[name])
            # Codes go by first occurrence, so they are equal where one column only renames the other.
            and not np.array_equal(cells.codes, read(*chosen).codes)
        )

    if rivals := [[column] for column in plain_columns(table, taken) if is_rival(column)]:
        raise ask(table, role, "entry", [chosen, *rivals], ())


def _are_classes(names: Sequence[str], classes: Sequence[str]) -> bool:
    return len(set(names).intersection(classes)) * 2 > len(names)
