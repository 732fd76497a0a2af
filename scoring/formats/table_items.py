"""The gold's rows as items."""

from collections.abc import Sequence

import numpy as np

from scoring.findings import Cause, Findings
from scoring.formats import align, arrays
from scoring.formats.headings import KEYS
from scoring.formats.tables import Table
from scoring.items import Column, Items, occurrences

Columns = dict[str, int]
"""The column of each role: id, session, turn, text, group, block, and the task's labels."""

GROUPINGS = ("session", "turn", "group", "block")
SAME_ID = Cause("rows repeat an id", "Give each item its own id, or call the column session.", fatal=True)


def table_items(
    table: Table, columns: Columns, findings: Findings, inputs: Sequence[int] = (), labels: Sequence[int] = ()
) -> Items:
    """Only the text and the `inputs` are public. Other columns of plain values become attributes."""
    cells = {role: table.cells(column) for role, column in columns.items() if role in (*KEYS, *GROUPINGS)}
    for role in sorted({"id", "session", "group", "block"} & set(cells)):
        empty = np.flatnonzero(~arrays.filled(table.array(columns[role]))).tolist()
        findings.add_rows(
            Cause(f"rows have an empty {role}", "Fill it in on every row.", True), empty, table.place
        )
    ids, sessions, turns = cells.get("id"), cells.get("session"), cells.get("turn")
    used = {*(at for role, at in columns.items() if role not in ("group", "block")), *labels, *table.nested}
    attributes = {
        name: arrays.to_column(table.array(column))
        for column, name in enumerate(table.names)
        if name not in ("", *GROUPINGS) and column not in used
    }
    attributes |= {role: Column.of(cells[role]) for role in ("group", "block", "session") if role in cells}
    is_repeated = ids is not None and len(set(ids)) < len(ids)
    if sessions:
        if is_repeated:
            ids, turns = None, turns or ids
        if turns:
            attributes["turn"] = Column.of(turns)
        places = zip(sessions, turns, strict=True) if turns else occurrences(sessions)
        ids = ids or [f"{session}:{turn}" for session, turn in places]
    elif ids and is_repeated and "group" in cells:
        attributes.setdefault("block", Column.of(ids))
        ids = within_groups(cells["group"], ids)
    ids = ids or row_numbers(table.size, start=1)
    align.check_unique(ids, SAME_ID, table.place, findings)
    public = {"text": cells["text"]} if "text" in cells else {}
    for column in inputs:
        name = table.names[column]
        public[name if name and name not in KEYS else f"input{column + 1}"] = table.cells(column)
    records = [dict(zip(public, row, strict=True)) for row in zip(*public.values(), strict=True)]
    return Items(ids, records or [{}] * table.size, attributes, cells.get("text"))


def within_groups(groups: Sequence[str], ids: Sequence[str]) -> list[str]:
    return [f"{group}:{name}" for group, name in zip(groups, ids, strict=True)]


def counts_rows(ids: Sequence[str]) -> bool:
    return ids[0] in ("0", "1") and ids == row_numbers(len(ids), int(ids[0]))


def row_numbers(size: int, start: int) -> list[str]:
    return list(map(str, range(start, start + size)))
