"""A table's rows as items: the gold's rows become them, and an entry's rows are matched to them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from operator import eq

import numpy as np

from scoring.files import File
from scoring.findings import Cause, Findings, quote
from scoring.formats import align
from scoring.formats.facts import write_records
from scoring.formats.headings import KEYS
from scoring.formats.tables import Table
from scoring.formats.text import squash
from scoring.items import Column, Indices, Items, occurrences, per_items

Columns = dict[str, int]
"""The column of each role: id, session, turn, text, and the task's labels."""

NO_KEY = Cause("rows have an empty id or session", "Fill it in on every row.", fatal=True)
SAME_ID = Cause("rows repeat an id", "Give each item its own id, or call the column session.", fatal=True)
OTHER_TEXT = Cause(
    "queries are not the test set's", "Keep the queries, their order in a session, and UTF-8.", True
)
UNCLEAR = Cause(
    "rows could belong to more than one item", "Add the ids or sessions of the inputs file.", True
)


@per_items
def squashed_texts(items: Items) -> frozenset[str]:
    return frozenset(map(squash, items.texts or ()))


def table_items(table: Table, columns: Columns, findings: Findings) -> Items:
    """Only the text is public. Every other column of plain values becomes an attribute."""
    cells = {role: table.cells(column) for role, column in columns.items()}
    for role in {"id", "session"} & set(cells):
        findings.add_rows(NO_KEY, [row for row, cell in enumerate(cells[role]) if not cell], table.place)
    ids, sessions = cells.get("id"), cells.get("session")
    if sessions and not table.headed and not ids and len(set(sessions)) == table.size > 1:
        ids, sessions = sessions, None

    attributes = {
        name: Column.of(table.cells(column))
        for column, name in enumerate(table.names)
        if name not in ("", "session", "turn") and column not in {*columns.values(), *table.nested}
    }
    if sessions:
        attributes["session"] = Column.of(sessions)
        turns = cells.get("turn")
        if ids and len(set(ids)) < len(ids):
            ids, turns = None, turns or ids
        if turns:
            attributes["turn"] = Column.of(turns)
        places = zip(sessions, turns, strict=True) if turns else occurrences(sessions)
        ids = ids or [f"{session}:{turn}" for session, turn in places]
    ids = ids or _numbers(table.size, start=1)
    align.check_unique(ids, SAME_ID, table.place, findings)
    texts = cells.get("text")
    return Items(ids, [{"text": text} for text in texts] if texts else [{}] * table.size, attributes, texts)


def match_rows(
    table: Table, columns: Columns, items: Items, findings: Findings, partial: bool
) -> tuple[Indices, str]:
    """Each item's row (-1 in a partial entry), and what the match went by. Raises if any is in doubt."""
    cells = {role: table.cells(column) for role, column in columns.items()}
    texts = cells.get("text") if items.texts else None
    way, expected, given = _keys(cells, items, texts, partial)

    def place(row: int) -> str:
        return ", ".join([table.place(row), *(f"{r} {quote(cells[r][row])}" for r in way.split(" and "))])

    if way == "position":
        rows = align.by_position(items, table.size, findings, bool(texts))
    elif expected == given and "turn" not in cells:
        rows = np.arange(len(items))
    elif way in ("id", "session and turn"):
        rows = align.match(items, expected, given, place, findings, partial)
    else:
        places = _in_turn(cells["session"], cells.get("turn")) if way == "session" else occurrences(given)
        rows = align.match(items, occurrences(expected), places, place, findings, partial)
        predictions = [cells[role] for role in cells if role not in KEYS]
        unclear = _unclear(expected, given, predictions if way == "text" else [], partial)
        findings.add_rows(UNCLEAR, unclear, place)
    if texts and "text" not in way and (way != "position" or table.size == len(items)):
        _check_texts(table, texts, items.texts or (), rows, findings)
    findings.finish()
    return rows, way


def _keys(
    cells: Mapping[str, list[str]], items: Items, texts: list[str] | None, partial: bool
) -> tuple[str, Sequence[Hashable], Sequence[Hashable]]:
    """The surest way to tell items apart that the entry offers, with the items' keys and the entry's."""
    ids, sessions, turns = cells.get("id"), items.attributes.get("session"), items.attributes.get("turn")
    if ids and (ids == items.ids or set(ids) == set(items.ids)):
        return "id", items.ids, ids
    if sessions and "session" in cells:
        if turns and (given := cells.get("turn") or ids):
            pairs = list(zip(sessions, turns, strict=True))
            return "session and turn", pairs, list(zip(cells["session"], given, strict=True))
        if partial and texts:
            pairs = list(zip(sessions, map(squash, items.texts or ()), strict=True))
            return "session and text", pairs, list(zip(cells["session"], map(squash, texts), strict=True))
        return "session", list(sessions), cells["session"]
    if ids and not items.secret_order and counts_rows(items.ids):
        # One side may count from 0, and the other from 1.
        shifted = _numbers(len(items), start=1 - int(items.ids[0]))
        if set(ids) == set(shifted):
            return "id", shifted, ids
    if ids and (not texts or _share_items(ids, texts, items)):
        return "id", items.ids, ids
    if texts and items.texts and texts != items.texts:
        expected, given = list(map(squash, items.texts)), list(map(squash, texts))
        # In rows that are mostly in order, an altered text is best reported beside the one that it replaces.
        in_order = len(given) == len(expected) and sum(map(eq, given, expected)) * 2 > len(given)
        if expected != given and (partial or not in_order or set(given) <= set(expected)):
            return "text", expected, given
    return "position", (), ()


def _numbers(size: int, start: int) -> list[str]:
    return list(map(str, range(start, start + size)))


def counts_rows(ids: Sequence[str]) -> bool:
    return ids[0] in ("0", "1") and ids == _numbers(len(ids), int(ids[0]))


def _share_items(ids: Sequence[str], texts: Sequence[str], items: Items) -> bool:
    """Whether the ids are the test set's, and not those of another file with the same texts."""
    known = dict(zip(items.ids, items.texts or (), strict=True))
    same = [
        name in known and squash(known[name]) == squash(text)
        for name, text in zip(ids[:50], texts, strict=False)
    ]
    return sum(same) * 2 > len(same)


def _in_turn(sessions: list[str], turns: list[str] | None) -> Sequence[Hashable]:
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


def _check_texts(
    table: Table, given: list[str], texts: Sequence[str], rows: Indices, findings: Findings
) -> None:
    if given == texts and np.array_equal(rows, np.arange(len(rows))):
        return
    found = rows.tolist()
    wrong = [
        item
        for item, (row, text) in enumerate(zip(found, texts, strict=True))
        if row >= 0 and given[row] != text and squash(given[row]) != squash(text)
    ]

    def place(item: int) -> str:
        return f"{table.place(found[item])}: {quote(given[found[item]])} in place of {quote(texts[item])}"

    findings.add_rows(OTHER_TEXT, wrong, place)


def write_table(
    stem: str, items: Items, labels: Mapping[str, Sequence[str]], named: Mapping[str, str]
) -> File:
    """The public inputs with any columns of labels: in NLPCC's layout where that says all, else as CSV.

    `named` gives the heading or the number of any column that is not to go by its role.
    """
    sessions = items.attributes.get("session")
    columns: dict[str, Sequence[str]] = {"id": items.ids}
    columns |= {"session": list(sessions)} if sessions else {}
    columns |= {"turn": list(items.attributes["turn"])} if "turn" in items.attributes else {}
    columns |= {"text": items.texts} if items.texts else {}
    columns |= labels
    columns = _arranged(columns, named, len(items))
    rows = list(zip(*columns.values(), strict=True))
    if not named and _fits_nlpcc(items, columns):
        return File(f"{stem}.txt", "".join("\t".join(row[1:]) + "\n" for row in rows).encode())
    # A spreadsheet would run such a cell as a formula, and escaping it would change the input.
    if any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row):
        return write_records(f"{stem}.jsonl", (dict(zip(columns, row, strict=True)) for row in rows))
    buffer = io.StringIO()
    csv.writer(buffer).writerows([list(columns), *rows])
    return File(f"{stem}.csv", buffer.getvalue().encode())


def _arranged(
    columns: Mapping[str, Sequence[str]], named: Mapping[str, str], size: int
) -> dict[str, Sequence[str]]:
    numbered = {
        int(name): role for role, name in named.items() if role in columns and re.fullmatch(r"[1-9]\d?", name)
    }
    others = [
        (named.get(role, role), cells) for role, cells in columns.items() if role not in numbered.values()
    ]
    for number, role in sorted(numbered.items()):
        others += [(f"unused{place}", [""] * size) for place in range(len(others) + 1, number)]
        others.insert(number - 1, (role, columns[role]))
    return dict(others)


def _fits_nlpcc(items: Items, columns: Mapping[str, Sequence[str]]) -> bool:
    sessions = columns.get("session", ())
    return (
        list(columns)[:3] == ["id", "session", "text"]
        and len(set(sessions)) < len(sessions)
        and all(map(str.isdecimal, sessions))
        and all(all(cells) and not set("".join(cells)) & set('\t\r\n"') for cells in columns.values())
        and items.ids == [f"{session}:{number}" for session, number in occurrences(sessions)]
    )
