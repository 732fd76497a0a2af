"""Which column of a table holds what: ids, sessions, text, intents and slots."""

from collections.abc import Mapping, Sequence
from itertools import islice

from scoring.findings import input_error, quote
from scoring.formats import contents
from scoring.formats.headings import KEYS, PANDAS_INDEX, ROLE_OF, USUAL_NAMES, meaning
from scoring.formats.rows import Columns
from scoring.formats.tables import Table
from scoring.items import Items


def is_heading(cell: str, named: Mapping[str, str]) -> bool:
    names = [name.casefold() for name in named.values() if not name.isdecimal()]
    return len(cell) < 200 and (bool(meaning(cell).role) or cell.casefold() in names)


def find_columns(
    table: Table, labels: Sequence[str], named: Mapping[str, str], side: str, items: Items | None = None
) -> Columns:
    """The column of each role that the table has, which includes every role in `labels`.

    `side` is "gold" or "entry". An entry without a header is told by comparing it with the `items`.
    """
    for role in named:
        if role not in USUAL_NAMES:
            raise input_error(
                "", f"There is no {side} column {quote(role)}", f"Name one of {', '.join(USUAL_NAMES)}."
            )
    columns = {role: table.find(name) for role, name in named.items() if role in (*KEYS, *labels)}
    find = _by_header if table.headed else _by_contents
    columns = find(table, labels, columns, side, items) if table.names else columns
    for role in labels:
        if role not in columns:
            has = f"Its columns are {', '.join(map(quote, table.names[:20]))}. " if table.headed else ""
            hint = f"{has}Add one with the header {quote(role)}, or set the {side} column for {role}."
            raise input_error(table.file, f"has no column of {role.removesuffix('s')}s", hint)
    return columns


def _by_header(
    table: Table, labels: Sequence[str], named: Columns, side: str, items: Items | None
) -> Columns:
    columns = dict(named)
    for role in (*KEYS, *labels):
        if role not in columns and (found := _by_name(table, role, side, columns)):
            columns[role] = _only(table, role, side, found)
    for role in {"id", "session"} & set(columns):
        contents.check_unrounded(table, columns[role])
    if items is None:
        return _with_gold_keys(table, columns)
    for role in labels:
        if role in columns and role not in named:
            _only(table, role, side, [columns[role], *_rivals(table, columns, role)])
    return contents.unusual_keys(table, columns, items)


def _by_contents(
    table: Table, labels: Sequence[str], named: Columns, side: str, items: Items | None
) -> Columns:
    contents.check_unrounded(table, 0)
    keys = (
        contents.entry_keys(table, named, items) if items else contents.gold_keys(table, named, bool(labels))
    )
    columns = keys | named
    for role, found in contents.label_columns(table, columns, "slots" in labels).items():
        if role in labels and role not in columns and found:
            columns[role] = _only(table, role, side, found)
    return columns


def _by_name(table: Table, role: str, side: str, taken: Columns) -> list[int]:
    meanings = {at: meaning(name) for at, name in enumerate(table.names) if at not in taken.values()}
    found = [column for column in meanings if meanings[column].role == role]
    if role in KEYS:
        found.sort(key=lambda column: list(ROLE_OF).index(meanings[column].plain))
        return list(islice((column for column in found if any(table.cells(column))), 1))
    # A name such as "labels" may stand over BIO tags.
    tagged = [at for at in meanings if meanings[at].role == "intent" and contents.holds_tags(table.cells(at))]
    if role == "intent":
        found = [column for column in found if column not in table.nested and column not in tagged]
    elif not found:
        found = tagged
    # A column that says it is the other side's is read only if there is no other, as when gold is scored.
    return [column for column in found if meanings[column].side in ("", side)] or found


def _with_gold_keys(table: Table, columns: Columns) -> Columns:
    """Gold whose keys were overlooked would have entries in another order matched by position."""
    if "id" in columns or "session" in columns:
        return columns
    free = contents.unused(table, columns)
    if 0 in free and table.names[0] in PANDAS_INDEX and contents.numbers_items(table.cells(0)):
        return columns | {"id": 0}
    # It is not taken on a guess, since the text is handed out.
    if "text" not in columns and (found := [at for at in free if contents.holds_utterances(table.cells(at))]):
        cause = f"has no column of texts or ids under a usual name, but {table.title(found[0])} could be one"
        raise input_error(table.file, cause, "Call it text, or set the gold column for text.")
    return columns


def _rivals(table: Table, columns: Columns, role: str) -> list[int]:
    """A column such as "label" may be the gold's, with the prediction beside it under a model's name."""
    if meaning(table.names[columns[role]]).side == "entry":
        return []
    names = {at: meaning(name) for at, name in enumerate(table.names) if at not in columns.values()}
    others = [at for at in contents.unused(table, columns) if names[at].side != "gold"]
    if role == "slots":
        return [at for at in others if contents.holds_slots(table.cells(at), ())]
    # A list of the best few guesses cannot be read, but shows that the other column is no prediction.
    guesses = [at for at in sorted(table.nested & set(names)) if names[at][:2] == ("intent", "entry")]
    guesses = [at for at in guesses if not contents.holds_slots(table.cells(at), ())]
    return [*contents.lookalikes(table, columns[role], others), *guesses]


def _only(table: Table, role: str, side: str, found: Sequence[int]) -> int:
    if any(table.cells(column) != table.cells(found[0]) for column in found[1:]):
        cause = f"has several columns that could hold the {role}: {', '.join(map(table.title, found[:8]))}"
        raise input_error(
            table.file, cause, f"Keep only the one that is meant, or set the {side} column for {role}."
        )
    return found[0]
