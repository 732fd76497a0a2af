"""What a column holds, told from its cells, where there is no header or the header does not say."""

import re
from collections.abc import Callable, Container, Sequence

from scoring.findings import input_error, quote
from scoring.formats import slots
from scoring.formats.headings import PANDAS_INDEX
from scoring.formats.rows import Columns, counts_rows, squashed_texts
from scoring.formats.tables import Table
from scoring.formats.text import squash
from scoring.items import Items

SAMPLE = 50
LEADING_WORD = re.compile(r"([^\s|]+)[\s|]")
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")
CONFIDENCE = re.compile(r"-?\d*[.,]\d+(e-?\d+)?|[01]|")


def unused(table: Table, columns: Columns) -> list[int]:
    taken = {*columns.values(), *table.nested}
    return [column for column in range(len(table.names)) if column not in taken and any(table.cells(column))]


def check_unrounded(table: Table, column: int) -> None:
    """A spreadsheet saves a long id as 1.17E+08, which merges it with its neighbours."""
    if ROUNDED.fullmatch(first := table.cells(column)[0]):
        hint = "Format the column as text in the spreadsheet, and fill it in again."
        raise input_error(
            table.file,
            "has ids that were saved as rounded numbers",
            hint,
            f"{table.place(0)}: {quote(first)}",
        )


def gold_keys(table: Table, named: Columns, labelled: bool) -> Columns:
    """The session or id and the text, which come first in gold without a header."""
    free = unused(table, named)
    plain = [at for at in free[:3] if at < 2 or not holds_slots(table.cells(at), table.cells(free[0]))]
    variety = {column: len(set(table.cells(column))) for column in plain}
    spare = len(plain) - (labelled and "intent" not in named)
    if spare < 1:
        return {}
    if spare == 1 and "text" not in named:
        # Of two columns, the intents are the one that repeats more.
        first = max(plain, key=variety.__getitem__)
        return {"id" if all(map(str.isdecimal, table.cells(first))) else "text": first}
    # Taking the labels for the text would hand them out as the public inputs.
    swapped = labelled and len(plain) == 3 and table.size > 10 and variety[plain[1]] < variety[plain[2]]
    if swapped or any(" " in cell for cell in table.cells(plain[0])):
        cause = "has no header, and its columns are not session, text and intent"
        raise input_error(table.file, cause, "Add a header row that names them, such as: text, intent.")
    return {"session": plain[0]} | ({} if "text" in named else {"text": plain[1]})


def entry_keys(table: Table, named: Columns, items: Items) -> Columns:
    """The session or id and the text, which come first in an entry without a header."""
    free = unused(table, named)
    keys: Columns = {}
    sessions = items.attributes.get("session")
    if free == [0] and not named:
        leads = [lead[1] if (lead := LEADING_WORD.match(cell)) else "" for cell in table.cells(0)[:SAMPLE]]
        if any(leads) and _mostly(leads, {*items.ids, *(sessions.values if sessions else ())}):
            raise input_error(
                table.file, "has spaces or bars between its columns", "Use tabs, commas or semicolons."
            )
    if free[:1] == [0] and len(free) + len(named) > 1:
        first = table.cells(0)[:SAMPLE]
        numbers = all(map(str.isdecimal, first))
        if sessions and _mostly(first, set(sessions.values)):
            keys["session"] = 0
        elif len(set(first)) * 2 > len(first) and (numbers or _mostly(first, set(items.ids))):
            keys["id"] = 0
        elif sessions and numbers and len(free) > 2:
            keys["session"] = 0
    rest = free[len(keys) :]
    text = _text_column(table, rest[:2], items)
    if text is None and items.texts and "session" in keys and len(rest) > 1:
        # The queries are another test set's, which the check of the queries will say.
        text = None if holds_slots(table.cells(rest[1]), items.texts) else rest[0]
    return keys | ({} if text is None else {"text": text})


def unusual_keys(table: Table, columns: Columns, items: Items) -> Columns:
    """An entry's columns, with those added that tell items apart under a name that does not say so.

    Were they overlooked, rows in another order would be matched by position.
    """
    sessions = items.attributes.get("session")
    if sessions and "id" in columns and "session" not in columns:
        ids = set(table.cells(columns["id"]))
        if ids <= set(sessions.values) and not ids <= set(items.ids):
            return {"session" if role == "id" else role: column for role, column in columns.items()}
    if "id" in columns or (sessions and "session" in columns):
        return columns
    free = unused(table, columns)
    if "text" not in columns and (text := _text_column(table, free, items)) is not None:
        columns = columns | {"text": text}
    for column in (column for column in free if column not in columns.values()):
        cells = table.cells(column)
        if sessions and sorted(cells) == sorted(sessions):
            return columns | {"session": column}
        if counts_rows(cells) and "text" not in columns and table.names[column] in PANDAS_INDEX:
            _check_fresh_index(table, cells, items)
        distinct = len(set(cells)) == len(cells) > 1 and not counts_rows(cells)
        if distinct and (all(map(str.isdecimal, cells)) or _mostly(cells, set(items.ids))):
            return columns | {"id": column}
    return columns


def _check_fresh_index(table: Table, numbers: Sequence[str], items: Items) -> None:
    if numbers != items.ids and set(numbers) == set(items.ids):
        cause = "has an unnamed first column that could hold the test set's ids, or only count the rows"
        raise input_error(table.file, cause, 'Call it "id", or leave it out to match rows by position.')


def label_columns(table: Table, keys: Columns, wants_slots: bool) -> dict[str, list[int]]:
    """The columns that could hold the intents and the slots, in a table without a header."""
    free = unused(table, keys)
    texts = table.cells(keys["text"]) if "text" in keys else []
    marked = [column for column in free if holds_slots(table.cells(column), texts)]
    others = [column for column in free if column not in marked]
    others = [at for at in others if not all(map(CONFIDENCE.fullmatch, table.cells(at)[:SAMPLE]))] or others
    if wants_slots and not marked and others and len(others) + ("intent" in keys) == 2:
        marked = [others.pop()]
    return {"intent": others, "slots": marked}


def lookalikes(table: Table, column: int, among: Sequence[int]) -> list[int]:
    """The columns whose cells are mostly values that `column` has too."""
    values = set(table.cells(column)) - {""} if among else set()
    return [other for other in among if _mostly(table.cells(other), values)]


def numbers_items(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


def holds_utterances(cells: Sequence[str]) -> bool:
    """Whether the cells are mostly different, and mostly more than a word or a number."""
    sample = cells[:SAMPLE]
    phrases = {cell for cell in sample if " " in cell or not cell.isascii()}
    return len(phrases) * 2 > len(sample) > 1 and not holds_slots(cells, ())


def holds_tags(cells: Sequence[str]) -> bool:
    return slots.is_bio(cells) and any(" " in cell for cell in cells[:SAMPLE])


def holds_slots(cells: Sequence[str], texts: Sequence[str]) -> bool:
    sample = cells[:SAMPLE]
    if sum(cell == text for cell, text in zip(sample, texts, strict=False)) * 2 > len(sample):
        return True
    # A lone tag is a label, such as <unk>.
    marked = any(slots.has_markup(cell) and not slots.TAG.fullmatch(cell) for cell in sample)
    return marked or slots.is_bio(cells)


def _text_column(table: Table, among: Sequence[int], items: Items) -> int | None:
    known = squashed_texts(items) if among else frozenset()
    return next((column for column in among if _mostly(table.cells(column), known, squash)), None)


def _mostly(cells: Sequence[str], known: Container[str], spell: Callable[[str], str] = str) -> bool:
    sample = cells[:SAMPLE]
    return sum(spell(cell) in known for cell in sample) * 2 > len(sample)
