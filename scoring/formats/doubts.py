"""Other readings of an entry that show only once its rows are matched to the items."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from scoring.findings import input_error
from scoring.formats import arrays
from scoring.formats.declaration import Declaration
from scoring.formats.headings import KEYS, meaning
from scoring.formats.roles import PRIVATE, Assignment, Role, ask, is_fractional, plain_columns
from scoring.formats.shared_fields import read_field
from scoring.formats.table_items import counts_rows
from scoring.formats.tables import Table
from scoring.items import Column, Indices, Items

BY_PRODUCTS = {
    *("explanation", "rationale", "reason", "reasoning", "thought", "justification", "analysis"),
    *("response", "raw", "note", "notes", "remark", "remarks"),
    *("time", "timestamp", "date", "latency", "duration", "length", "count", "used", "usage"),
}
"""What a system writes beside its answer. No team expects its rows to be matched by these."""
SCORES = re.compile(r"(?:tensor\(|array\()?[\[{].*?(?:\d\.\d|\de-\d)", re.DOTALL)
"""The start of a list or an object with decimals, such as an item's logits."""
LAST_NUMBER = re.compile(r"(\d{1,9})(?=\D*$)")
FEWEST_ROWS = 4
"""With fewer, any column could be without repeats by chance."""


def check_row_numbers(table: Table, taken: Assignment, rows: Indices, items: Items) -> None:
    """Without a header or texts, 0, 1, 2 could be sorted ids, or only count rows in the gold's order."""
    if table.headed or items.secret_order or "text" in taken or table.size != len(rows) or rows.min() < 0:
        return
    if (np.diff(rows) < 0).any() and counts_rows(table.cells(*taken["id"])):
        cause = f"has {table.title(*taken['id'])}, which could hold the test set's ids, or count the rows"
        hint = 'Add a header that calls it "id", or leave it out to match rows by position.'
        raise input_error(table.file, cause, hint)


def check_order(table: Table, taken: Assignment, items: Items, classes: Sequence[str]) -> None:
    """For an entry that was matched by position, whose team may have relied on a key of its own."""
    if ("text" in taken and items.texts) or table.size < FEWEST_ROWS:
        return
    unused = [at for role in (*KEYS, "group") for at in taken.get(role, ())]
    others = [at for at in plain_columns(table, taken) if _could_be_key(table, at, classes)]
    keys = {at: table.cells(at) for at in [*unused, *others]}
    in_order = [at for at in keys if keys[at] == read_field(items, table.names[at])]
    if _tell_rows_apart([keys[at] for at in in_order]):
        return

    def is_telling(at: int) -> bool:
        name = table.names[at]
        is_public = name in items.inputs[0] or [at] == taken.get("group")
        is_moved = is_public and sorted(keys[at]) == sorted(read_field(items, name) or ())
        return is_moved or [at] == taken.get("session") or _tell_rows_apart([keys[at]])

    rest = [at for at in keys if at not in in_order]
    if found := list(filter(is_telling, rest)) or (rest if _tell_rows_apart([*keys.values()]) else []):
        titles = " and ".join(map(table.title, found[:3]))
        cause = f"has {titles}, by which its rows cannot be matched to the test set's items"
        hint = "Add the test set's ids. Or put the rows in its order, and keep only the predictions."
        raise input_error(table.file, cause, hint)


def _could_be_key(table: Table, column: int, classes: Sequence[str]) -> bool:
    said, head = meaning(table.names[column]), table.head(column)
    if said.side or said.has_word(BY_PRODUCTS) or is_fractional(head) or _are_classes(set(head), classes):
        return False
    if all(SCORES.match(cell[:200]) for cell in head):
        return False
    cells = table.cells(column)
    return not counts_rows(cells) and not _numbers_rows(cells)


def _numbers_rows(cells: Sequence[str]) -> bool:
    """As row_01, row_02 and row_03 do."""
    parts = [LAST_NUMBER.split(cell[-200:]) for cell in cells]
    frames = {tuple(own[::2]) for own in parts}
    return len(frames) == 1 and len(parts[0]) == 3 and counts_rows([str(int(own[1])) for own in parts])


def _tell_rows_apart(columns: Sequence[Sequence[str]]) -> bool:
    """Nearly, since a few texts of a test set may be the same."""
    return bool(columns) and len(set(zip(*columns, strict=True))) > 0.8 * len(columns[0])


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


def _are_classes(names: Collection[str], classes: Sequence[str]) -> bool:
    return len(set(names).intersection(classes)) * 2 > len(names)
