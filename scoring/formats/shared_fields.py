"""Matching rows to items by the gold's other fields, which an entry without ids may have kept."""

from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

from scoring.formats.tables import Table
from scoring.items import Indices, Items


def read_field(items: Items, name: str) -> list[str] | None:
    """Each item's value of an input other than the text, or of a private field."""
    if name in items.inputs[0] and name != "text":
        return [str(fields.get(name, "")) for fields in items.inputs]
    return list(items.attributes[name]) if name in items.attributes else None


def name_inputs(table: Table, text: int | None, items: Items) -> dict[int, str]:
    """In a table without a header, the columns that give each text one of its item's other inputs."""
    names = [name for name in items.inputs[0] if name != "text"]
    if table.headed or text is None or not (items.texts and names):
        return {}
    wanted = {name: Counter(zip(items.texts, read_field(items, name) or (), strict=True)) for name in names}
    texts, others = table.cells(text), set(range(len(table.names))) - {text}
    given = ((at, Counter(zip(texts, table.cells(at), strict=True))) for at in others)
    return {at: name for at, pairs in given for name in names if pairs == wanted[name]}


def match_by_fields(
    table: Table, text: int | None, used: Container[int], items: Items
) -> tuple[str, Indices] | None:
    """The names of fields that tell all items apart, and each item's row. None unless every row fits.

    Nothing is said about fields that do not fit, since they may be private.
    """
    inputs: dict[int, Sequence[str]] = {} if text is None else {text: items.texts or ()}
    private: dict[int, Sequence[str]] = {}
    names = dict(enumerate(table.names)) | name_inputs(table, text, items)
    for column, name in names.items():
        if column not in used and column not in table.nested and (cells := read_field(items, name)):
            (inputs if name in items.inputs[0] else private)[column] = cells
    fields = inputs | private
    for key in dict.fromkeys([tuple(inputs), *((at,) for at in fields), tuple(fields)]):
        if key in ((), (text,)):
            continue
        row_of = {cells: row for row, cells in enumerate(zip(*map(table.cells, key), strict=True))}
        rows = np.array([row_of.get(own, -1) for own in zip(*map(fields.__getitem__, key), strict=True)])
        if np.array_equal(np.sort(rows), np.arange(table.size)):
            return " and ".join(names[at] or "text" for at in key), rows
    return None
