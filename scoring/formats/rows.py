"""Which row of a table belongs to which item."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from scoring.findings import Cause, Findings, Place, quote
from scoring.formats import align, arrays
from scoring.formats.headings import KEYS
from scoring.formats.row_texts import check_texts, has_texts_of_ids, is_reordered, squashed_texts
from scoring.formats.shared_fields import match_by_fields
from scoring.formats.spelling import respeller
from scoring.formats.table_items import Columns, counts_rows, row_numbers, table_items, within_groups
from scoring.formats.tables import Table
from scoring.formats.text import squash
from scoring.items import Indices, Items, occurrences, per_items

# Plug-ins import `table_items` from here.
__all__ = ["known_ids", "match_rows", "table_items"]

UNCLEAR = Cause(
    "rows could belong to more than one item", "Add the ids or sessions of the inputs file.", True
)


@per_items
def known_ids(items: Items) -> frozenset[str]:
    return frozenset(items.ids)


@per_items
def _id_array(items: Items) -> arrays.Array:
    return arrays.from_texts(items.ids)


def match_rows(
    table: Table, columns: Columns, items: Items, findings: Findings, partial: bool
) -> tuple[Indices, str]:
    """Each item's row (-1 in a partial entry), and what the match went by. Raises if any is in doubt."""
    text = columns.get("text") if items.texts else None
    by_id = _items_by_id(table, columns, items) if "id" in columns else None
    has_sessions = "session" in columns and "session" in items.attributes
    if by_id is not None and (
        _is_whole(by_id, items) or (not has_sessions and has_texts_of_ids(table, text, by_id, items))
    ):
        way, rows = "id", align.invert(items, by_id, _place(table, columns, "id"), findings, partial)
    elif has_sessions:
        way, rows = _match_sessions(table, columns, items, findings, partial)
    elif by_fields := match_by_fields(table, text, columns.values(), items):
        way, rows = by_fields
    elif text is not None and is_reordered(table, text, items, partial):
        way, rows = "text", _match_repeated(table, columns, items, findings, partial, "text")
    else:
        way, rows = "position", align.by_position(items, table.size, findings, text is not None)
    findings.finish()
    if text is not None and way not in ("text", "session and text"):
        check_texts(table, text, items, rows, findings)
    return rows, way


def _place(table: Table, columns: Columns, way: str) -> Place:
    roles = [role for role in way.split(" and ") if role in columns]
    return lambda row: ", ".join(
        [table.place(row), *(f"{role} {quote(table.array(columns[role])[row].as_py())}" for role in roles)]
    )


def _is_whole(item_of_row: Indices, items: Items) -> bool:
    return len(item_of_row) == len(items) and item_of_row.min() >= 0


def _items_by_id(table: Table, columns: Columns, items: Items) -> Indices:
    """Each row's item, or -1."""
    given, known = table.array(columns["id"]), _id_array(items)
    if given.equals(known):
        return np.arange(len(items))
    found = arrays.positions(given, known)
    if found.min() >= 0:
        return found
    ids = given.to_pylist()
    if "group" in columns and found.max() < 0:
        ids = within_groups(table.cells(columns["group"]), ids)
    elif not items.secret_order and counts_rows(items.ids):
        # One side may count from 0, and the other from 1.
        shifted = arrays.positions(given, arrays.from_texts(row_numbers(len(items), 1 - int(items.ids[0]))))
        if _is_whole(shifted, items):
            return shifted
    return arrays.positions(arrays.from_texts(list(map(respeller(items.ids), ids))), known)


def _keys(table: Table, columns: Columns, items: Items, role: str) -> tuple[list[str], list[str]]:
    """The items' values of a role, and the rows'."""
    cells = table.cells(columns[role])
    if role == "text":
        return squashed_texts(items), list(map(squash, cells))
    expected = list(items.attributes[role])
    respell = respeller(items.attributes[role].values)
    return expected, cells if cells == expected else list(map(respell, cells))


def _match_sessions(
    table: Table, columns: Columns, items: Items, findings: Findings, partial: bool
) -> tuple[str, Indices]:
    expected, given = _keys(table, columns, items, "session")
    if "turn" in items.attributes and ("turn" in columns or "id" in columns):
        way, columns = "session and turn", {"turn": columns.get("id", 0)} | columns
        turns = _keys(table, columns, items, "turn")
        wanted, found = (list(zip(*pair, strict=True)) for pair in zip((expected, given), turns, strict=True))
        return way, align.match(items, wanted, found, _place(table, columns, way), findings, partial)
    if expected == given and "turn" not in columns:
        return "session", np.arange(len(items))
    has_texts = "text" in columns and bool(items.texts)
    # Only the texts can tell which rows of a session are missing or extra.
    way = "session and text" if has_texts and (partial or Counter(expected) != Counter(given)) else "session"
    return way, _match_repeated(table, columns, items, findings, partial, way)


def _match_repeated(
    table: Table, columns: Columns, items: Items, findings: Findings, partial: bool, way: str
) -> Indices:
    """By keys that several items may share. Those are then taken in their order."""
    roles = way.split(" and ")
    sides = zip(*(_keys(table, columns, items, role) for role in roles), strict=True)
    expected, given = (list(zip(*side, strict=True)) for side in sides)
    turns = table.cells(columns["turn"]) if way == "session" and "turn" in columns else None

    def describe(item: int) -> str:
        session = [f"session {quote(expected[item][0])}"] if "session" in roles else []
        text = [f"text {quote(items.texts[item])}"] if "text" in roles and items.texts else []
        return ", ".join(session + text) if text else f"a row of {session[0]}"

    place = _place(table, columns, way)
    rows = align.match(
        items, occurrences(expected), _in_turn(given, turns), place, findings, partial, describe
    )
    predictions = [table.cells(at) for role, at in columns.items() if role not in KEYS and way == "text"]
    findings.add_rows(UNCLEAR, _unclear(expected, given, predictions, partial), place)
    return rows


def _in_turn(sessions: Sequence[Hashable], turns: list[str] | None) -> Sequence[Hashable]:
    """Each row's session and its position there, going by the entry's own numbers if it has any."""
    if not turns or not all(turn.isdecimal() and len(turn) < 20 for turn in turns):
        return occurrences(sessions)
    order = sorted(range(len(turns)), key=lambda row: int(turns[row]))
    places = dict(zip(order, occurrences(sessions[row] for row in order), strict=True))
    return [places[row] for row in range(len(turns))]


def _unclear(
    expected: Sequence[Hashable],
    given: Sequence[Hashable],
    predictions: Sequence[Sequence[str]],
    partial: bool,
) -> list[int]:
    """Rows that share a key where it matters which is which: some are absent, or predictions differ."""
    wanted, present = Counter(expected), Counter(given)
    doubtful = {key for key, times in present.items() if partial and wanted[key] not in (0, times)}
    if predictions:
        answers = Counter(key for key, *_ in set(zip(given, *predictions, strict=True)))
        doubtful |= {key for key, times in answers.items() if times > 1 and wanted[key] > 1}
    return [row for row, key in enumerate(given) if key in doubtful]
