"""Which columns of an entry hold its keys and its predictions. The gold's labels play no part in this."""

import re
from collections.abc import Callable, Container, Mapping, Sequence

from scoring.findings import input_error
from scoring.formats import conll
from scoring.formats.declaration import Declaration
from scoring.formats.headings import CONFIDENCE, GROUPS, KEYS, PANDAS_INDEX, meaning
from scoring.formats.roles import (
    ITEM_ROLES,
    Assignment,
    Role,
    ask,
    assign_named,
    assign_usual_keys,
    check_unrounded,
    free_columns,
    is_fractional,
    is_numeric,
    plain_columns,
    sort_by_role,
    spread_columns,
    without_copies,
)
from scoring.formats.rows import known_ids, squashed_texts
from scoring.formats.spelling import canonical
from scoring.formats.table_items import counts_rows
from scoring.formats.tables import Table
from scoring.formats.text import squash
from scoring.items import Items

LEADING_WORD = re.compile(r"([^\s|]+)[\s|]")


def find_columns(
    table: Table, roles: Sequence[Role], named: Mapping[str, str], gold: Declaration, items: Items
) -> Assignment:
    taken = assign_named(table, roles, named, "entry")
    declared = {field.casefold(): role for field, role in gold.fields.items() if gold.header}
    check_unrounded(table, taken)
    if table.headed:
        for column in free_columns(table, taken):
            key = declared.get(table.names[column].casefold(), "")
            if key in (*KEYS, "group") and table.is_filled(column):
                taken.setdefault(key, [column])
        assign_usual_keys(table, taken)
        check_unrounded(table, taken)
        _assign_group(table, taken, items)
        _assign_unusual_keys(table, roles, taken, items)
    elif table.names:
        taken = _keys_by_place(table, roles, taken, items) | taken
    for role, columns in zip(roles, sort_by_role(table, roles, taken).values(), strict=True):
        if role in scored_roles(roles, gold) and role.name not in taken:
            taken[role.name] = _prediction(table, role, columns, declared, free_columns(table, taken))
    return taken


def scored_roles(roles: Sequence[Role], gold: Declaration) -> list[Role]:
    """Those that the gold has. Where only the inputs are known, that may be any."""
    scored = [role for role in roles if role.is_scored]
    return [role for role in scored if gold.named(role.name)] or scored


def _prediction(
    table: Table, role: Role, columns: list[int], declared: Mapping[str, str], others: list[int]
) -> list[int]:
    said = {at: meaning(table.names[at]) for at in columns}
    in_gold = {at: declared.get(table.names[at].casefold()) for at in columns}

    def is_input(at: int) -> bool:
        if in_gold[at] in ITEM_ROLES:
            return in_gold[at] == "input" or not (said[at].side == "entry" or said[at].plain == role.name)
        if role.holds and conll.INNER.fullmatch(table.names[at]):
            # Such as parts of speech before the tags.
            return not role.holds(table.head(at), ())
        is_index = table.headed and table.names[at] in PANDAS_INDEX and is_numeric(table.head(at))
        return is_index or (bool(said[at].role) and not in_gold[at])

    def is_confidence(at: int) -> bool:
        if role.is_called(table.names[at]) or said[at].is_side_only or in_gold[at] == role.name:
            return False
        head, is_named = table.head(at), not CONFIDENCE.isdisjoint(said[at].plain.split("_"))
        if role.is_number:
            return is_named
        return is_fractional(head) or (is_named and set(head) <= {"0", "1"})

    own = [at for at in columns if not is_input(at)]
    left = [at for at in own if said[at].side != "gold"]
    if not left and all(in_gold[at] for at in own):
        # The gold itself, whose labels may well call themselves gold.
        left = own
    spread = spread_columns(table, role, left) if role.has_classes or role.may_spread else []
    left = [at for at in left if at not in spread]
    choices = [[at] for at in left if not is_confidence(at)] + [spread] * bool(spread)
    if not table.headed:
        choices = choices or [[at] for at in left]
    claimed = [choice for choice in choices if said[choice[0]].side == "entry"]
    if choices and not claimed:
        # Beside "pred_prob", a column that is only called "label" is likely to be the gold's.
        choices += [[at] for at in left if said[at].side == "entry"]
    golds = {meaning(field).plain for field, name in declared.items() if name == role.name}
    claimed = (
        [choice for choice in claimed if said[choice[0]].plain in golds] or claimed if role.holds else claimed
    )
    if len(found := without_copies(table, claimed or choices)) != 1:
        raise ask(table, role, "entry", choices, others)
    return found[0]


def _keys_by_place(table: Table, roles: Sequence[Role], named: Assignment, items: Items) -> Assignment:
    """The session or id and the text, which come first in an entry without a header."""
    free = plain_columns(table, named)
    keys: Assignment = {}
    sessions = set(items.attributes["session"].values) if "session" in items.attributes else set()
    first = table.head(0)
    if free == [0] and not named:
        leads = [lead[1] if (lead := LEADING_WORD.match(cell)) else "" for cell in first]
        if any(leads) and (_mostly(leads, known_ids(items)) or _mostly(leads, sessions)):
            cause = "has spaces or bars between its columns"
            raise input_error(table.file, cause, "Use tabs, commas or semicolons.")
    if free[:1] == [0] and len(free) + len(named) > 1:
        numbers = all(canonical(cell).isdecimal() for cell in first)
        if _mostly(first, sessions):
            keys["session"] = [0]
        elif len(set(first)) * 2 > len(first) and (numbers or _mostly(first, known_ids(items))):
            keys["id"] = [0]
        elif sessions and numbers and len(free) > 2:
            keys["session"] = [0]
    rest = free[len(keys) :]
    texts = _text_columns(table, rest[:2], items)
    if not texts and items.texts and "session" in keys and len(rest) > 1:
        # The texts are another test set's, which their check will say.
        is_last = any(role.holds and role.holds(table.head(rest[1]), items.texts) for role in roles)
        texts = [] if is_last else rest[:1]
    return keys | ({"text": texts[:1]} if texts else {})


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
    is_index = table.names[column] in PANDAS_INDEX
    if text and items.texts and counts_rows(cells):
        # pandas numbers the rows anew after a shuffle. The texts tell such numbers from ids.
        said = dict(zip(items.ids, map(squash, items.texts), strict=True))
        return list(map(said.get, cells)) == list(map(squash, table.cells(*text)))
    if cells == items.ids or text or (is_index and not counts_rows(cells)):
        return True
    if counts_rows(cells) and set(cells) != known_ids(items):
        return False
    cause = f"has {table.title(column)}, which could hold the test set's ids, or other numbers"
    raise input_error(table.file, cause, 'Call it "id", or leave it out to match rows by position.')


def _text_columns(table: Table, among: Sequence[int], items: Items) -> list[int]:
    return [column for column in among if _mostly(table.head(column), squashed_texts(items), squash)]


def _mostly(cells: Sequence[str], known: Container[str], spell: Callable[[str], str] = str) -> bool:
    return sum(spell(cell) in known for cell in cells) * 2 > len(cells)
