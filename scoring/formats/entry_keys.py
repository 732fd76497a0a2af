"""Which columns of an entry say which item a row answers."""

import re
from collections.abc import Callable, Container, Mapping, Sequence

from scoring.findings import input_error
from scoring.formats.headings import GROUPS, KEYS, ROW_INDEX, meaning
from scoring.formats.roles import (
    Assignment,
    Role,
    assign_usual_keys,
    check_unrounded,
    free_columns,
    plain_columns,
)
from scoring.formats.row_texts import known_texts, squashed_texts
from scoring.formats.rows import known_ids
from scoring.formats.spelling import canonical
from scoring.formats.table_items import counts_rows
from scoring.formats.tables import Table
from scoring.formats.text import squash
from scoring.items import Items

LEADING_WORD = re.compile(r"([^\s|,;]+)[\s|,;]")


def assign_keys(
    table: Table, roles: Sequence[Role], taken: Assignment, declared: Mapping[str, str], items: Items
) -> None:
    """`declared` has the role of each of the gold's fields, in lower case."""
    check_unrounded(table, taken)
    if len(table.names) == 1:
        _check_unsplit(table, items)
    if not table.headed:
        taken |= _keys_by_place(table, roles, taken, items) | taken if table.names else {}
        return
    for column in free_columns(table, taken):
        key = declared.get(table.names[column].casefold(), "")
        if key in (*KEYS, "group") and table.is_filled(column):
            taken.setdefault(key, [column])
    has_id = "id" in taken
    assign_usual_keys(table, taken)
    check_unrounded(table, taken)
    is_index = not has_id and "id" in taken and table.names[taken["id"][0]] in ROW_INDEX
    if is_index and "session" not in taken and counts_rows(table.cells(*taken["id"])):
        del taken["id"]
    _assign_group(table, taken, items)
    _assign_unusual_keys(table, roles, taken, items)


def _check_unsplit(table: Table, items: Items) -> None:
    """A key at the start of each cell would be scored as part of the prediction."""
    leads = [lead[1] if (lead := LEADING_WORD.match(cell)) else "" for cell in table.head(0)]
    sessions = items.attributes["session"].values if "session" in items.attributes else ()
    firsts = [lead or cell for lead, cell in zip(leads, table.head(0), strict=True)]
    are_ids = any(leads) and len(set(firsts)) * 2 > len(firsts) and _mostly(firsts, known_ids(items))
    if are_ids or (any(leads) and not table.headed and _mostly(leads, set(sessions))):
        cause = "has spaces or bars between its columns, or rows of different lengths"
        raise input_error(table.file, cause, "Put one tab between the id and the prediction.")


def _keys_by_place(table: Table, roles: Sequence[Role], named: Assignment, items: Items) -> Assignment:
    """The session or id and the text, which come first in an entry without a header."""
    free = plain_columns(table, named)
    keys: Assignment = {}
    sessions = set(items.attributes["session"].values) if "session" in items.attributes else set()
    first = table.head(0)
    later = [at for at in free[1:3] if _holds_named_ids(table.head(at), items)]
    if len(later) == 1 and not _holds_named_ids(first, items) and not sessions:
        keys["id"] = later
    elif free[:1] == [0] and len(free) + len(named) > 1:
        numbers = all(canonical(cell).isdecimal() for cell in first)
        if _mostly(first, sessions):
            keys["session"] = [0]
        elif len(set(first)) * 2 > len(first) and (numbers or _mostly(first, known_ids(items))):
            keys["id"] = [0]
        elif sessions and numbers and len(free) > 2:
            keys["session"] = [0]
    rest = [at for at in free if [at] not in keys.values()]
    texts = _text_columns(table, rest[:2], items)
    if not texts and items.texts and "session" in keys and len(rest) > 1:
        # The texts are another test set's, which their check will say.
        is_last = any(role.holds and role.holds(table.head(rest[1]), items.texts) for role in roles)
        texts = [] if is_last else rest[:1]
    return keys | ({"text": texts[:1]} if texts else {})


def _holds_named_ids(cells: Sequence[str], items: Items) -> bool:
    """Ids that are numbers could as well be classes or ranks."""
    names = [cell for cell in cells if not cell.isdecimal()]
    return len(set(names)) * 2 > len(cells) and _mostly(names, known_ids(items))


def _assign_group(table: Table, taken: Assignment, items: Items) -> None:
    """One file may answer gold that is a file per group, with a column of its own for the group."""
    if "group" in items.attributes and "group" not in taken:
        known = set(items.attributes["group"].values)
        for column in plain_columns(table, taken):
            said = meaning(table.names[column])
            if said.plain in GROUPS and not said.side and known.issuperset(table.head(column)):
                taken.setdefault("group", [column])


def _assign_unusual_keys(table: Table, roles: Sequence[Role], taken: Assignment, items: Items) -> None:
    """Columns that tell items apart under a name that does not say so.

    Were they overlooked, rows in another order would be matched by position.
    """
    sessions = items.attributes.get("session")
    if sessions and "id" in taken and "session" not in taken:
        ids = set(table.cells(*taken["id"]))
        if ids <= set(sessions.values) and not ids <= known_ids(items):
            taken["session"] = taken.pop("id")
    if "id" in taken or (sessions and "session" in taken):
        return
    free = plain_columns(table, taken)
    free = [at for at in free if not any(role.is_called(table.names[at]) for role in roles)]
    free = [at for at in free if not meaning(table.names[at]).side]
    if "text" not in taken and (texts := _text_columns(table, free, items)):
        taken["text"] = [free.pop(free.index(texts[0]))]
    # Row numbers are the last resort, since pandas makes them anew after a shuffle.
    free.sort(key=lambda at: table.names[at] in ROW_INDEX)
    for column in free if len(plain_columns(table, taken)) > 1 else ():
        cells = table.cells(column)
        if sessions and sorted(cells) == sorted(sessions):
            taken["session"] = [column]
            return
        if len(set(cells)) == len(cells) > 1 and _is_id(table, column, cells, items, taken.get("text")):
            taken["id"] = [column]
            return


def _is_id(table: Table, column: int, cells: list[str], items: Items, text: list[int] | None) -> bool:
    if not all(map(str.isdecimal, cells)):
        return _mostly(table.head(column), known_ids(items))
    is_index = table.names[column] in ROW_INDEX
    if text and items.texts and counts_rows(cells):
        # pandas numbers the rows anew after a shuffle. The texts tell such numbers from ids.
        said = dict(zip(items.ids, squashed_texts(items), strict=True))
        return list(map(said.get, cells)) == list(map(squash, table.cells(*text)))
    if cells == items.ids or text or (is_index and not counts_rows(cells)):
        return True
    if counts_rows(cells) and set(cells) != known_ids(items):
        return False
    cause = f"has {table.title(column)}, which could hold the test set's ids, or other numbers"
    raise input_error(table.file, cause, 'Call it "id", or leave it out to match rows by position.')


def _text_columns(table: Table, among: Sequence[int], items: Items) -> list[int]:
    return [column for column in among if _mostly(table.head(column), known_texts(items), squash)]


def _mostly(cells: Sequence[str], known: Container[str], spell: Callable[[str], str] = str) -> bool:
    return sum(spell(cell) in known for cell in cells) * 2 > len(cells)
