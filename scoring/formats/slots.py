"""The ways of writing an utterance's slots: <slot>tags</slot>, [slot : brackets], BIO tags and JSON."""

import re
from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import Any

import msgspec
import numpy as np

from scoring.findings import Cause, Findings, Place, Remark, quote
from scoring.formats.json import parse_literal
from scoring.formats.offsets import TYPE_KEYS, VALUE_KEYS
from scoring.formats.tags import find_unit, is_bio, read_runs
from scoring.formats.text import composed, squash
from scoring.items import Column

Mention = tuple[str, str, int, int]
"""A slot, its value, and the range of words that it covers; NOWHERE if that is not known."""
Mentions = tuple[Mention, ...]
Values = tuple[tuple[str, str], ...]
NOWHERE = (-1, -1)
NAMES = (
    "slot tags slot_tags slot_labels bio bio_tags seq_out ner_tags annot_utt annotation slot_annotation "
    "tagged tagged_query tagged_text semantic_tagged entities 槽位"
)
"""What their column is usually called."""

BROKEN = Cause(
    "slot tags are unbalanced or nested", "Close each tag before the next opens. Such rows get no slots."
)
UNREAD = Cause(
    "has no slots in a form that is read: <slot>value</slot>, [slot : value], BIO tags or JSON",
    "Write them in one of these. As it is, no row has slots.",
)
BAD_JSON = Cause("slots have another shape", 'Write them as {"slot": ["value", ...]}.', fatal=True)

TAG = re.compile(r"<(/?)(\w[\w .:-]{0,99}+)>")
TAGGED = re.compile(r"<(\w[\w .:-]{0,99}+)>\s*+((?:[^<]*[^<\s])?)\s*+</\1>")
BRACKET = re.compile(r"\[\s?([^\W\d][\w.-]{0,99}+)\s?:")
BRACKETED = re.compile(BRACKET.pattern + r"\s*+((?:[^\[\]]*[^\[\]\s])?)\s*\]")
STRUCTURE = re.compile(r"""\{\s*["'}]|\[\s*(\{|\]|[\[(]\s*["'])""")
"""The start of JSON, or of the dict or list that pandas writes into a cell."""


class _Named(msgspec.Struct):
    value: str | int
    slot: str
    role: str | None = None
    start: int | None = None
    end: int | None = None

    def mention(self, text: str) -> Mention:
        slot, value = self.slot, str(self.value).strip()
        slot = f"{slot}.{self.role}" if slot and self.role else slot
        if self.start is None or self.end is None or not (covered := text[self.start : self.end].split()):
            return slot, value, *NOWHERE
        words = text.split()
        # Offsets may count words, or include the last character.
        if 0 <= self.start < self.end and words[self.start : self.end] == value.split() != covered:
            return slot, value, self.start, self.end
        start = len(f"{text[: self.start]}{text[self.start :][:1].strip() or 'x'}".split()) - 1
        return slot, value, start, start + len(covered)


_Structure = dict[str, list[str | int] | str | int | None] | list[dict[str, Any] | tuple[str, str | int]]


def holds_slots(cells: Sequence[str], texts: Sequence[str]) -> bool:
    if sum(cell == text for cell, text in zip(cells, texts, strict=False)) * 2 > len(cells):
        return True
    # A lone tag is a class, such as <unk>, and so is a lone letter.
    marked = any(has_markup(cell) and not TAG.fullmatch(cell) for cell in cells)
    return marked or (is_bio(cells) and any(cell == "O" or len(cell) > 1 for cell in cells))


def has_markup(cell: str) -> bool:
    return bool(TAG.search(cell) or BRACKET.search(cell) or STRUCTURE.match(cell))


def read_bio(cell: str, text: str, remarks: list[Remark]) -> Mentions:
    size, runs = read_runs(cell, remarks)
    if not (unit := find_unit(size, text := composed(text), remarks)):
        return ()
    tokens, space = (text.split(), " ") if unit == "words" else (list(text), "")
    return tuple((run.type, space.join(tokens[run.start : run.end]), run.start, run.end) for run in runs)


def read_values(cells: Sequence[str], place: Place, findings: Findings) -> list[Values]:
    """Each cell's slots and values, from any form but BIO tags.

    One pattern reads the whole column. Only the cells with a mark that it did not use go to `read_markup`.
    """
    whole = "".join(cells)
    cells = cells if composed(whole) == whole else list(map(composed, cells))
    marks = {mark: whole.count(mark) for mark in "<[{" if mark in whole}
    pattern, marks_per_value = (TAGGED, 2) if marks.get("<", 0) >= marks.get("[", 0) else (BRACKETED, 1)
    found: list[Values] = list(map(tuple, map(pattern.findall, cells)))
    used = marks_per_value * np.fromiter(map(len, found), np.intp)
    if sum(marks.values()) == used.sum():
        return found
    present = sum(np.fromiter(map(str.count, cells, repeat(mark)), np.intp) for mark in marks)
    odd = np.flatnonzero(present != used).tolist()
    mentions = findings.read(Column.of(cells[row] for row in odd), read_markup, lambda at: place(odd[at]))
    for row, values in zip(odd, mentions.map(without_places), strict=True):
        found[row] = values
    return found


def without_places(mentions: Mentions) -> Values:
    return tuple([mention[:2] for mention in mentions])


def read_markup(cell: str, remarks: list[Remark], text: str = "") -> Mentions:
    """One cell's slots, from any form but BIO tags."""
    cell = composed(cell)
    if STRUCTURE.match(cell):
        return _read_json(cell, remarks, text)
    parts = TAG.split(cell)
    if len(parts) > 1:
        slots, values, plain = parts[2::6], parts[3::6], parts[::6]
        sound = not any(parts[1::6]) and all(parts[4::6]) and slots == parts[5::6]
    else:
        parts = BRACKETED.split(cell)
        slots, values, plain = parts[1::3], parts[2::3], parts[::3]
        sound = not any(map(BRACKET.search, plain))
    if not sound:
        remarks.append(Remark(BROKEN, cell))
        return ()
    mentions, end = [], 0
    for before, slot, value in zip(plain, slots, values, strict=False):
        start = end + len(before.split())
        end = start + len(value.partition("||")[0].split())
        mentions.append((slot, value.strip(), start, end))
    return tuple(mentions)


def _read_json(cell: str, remarks: list[Remark], text: str) -> Mentions:
    try:
        named = _list_slots(msgspec.convert(parse_literal(cell), _Structure))
    except ValueError:
        remarks.append(Remark(BAD_JSON, cell))
        return ()
    mentions = tuple(slot.mention(text) for slot in named)
    if not all(slot for slot, *_ in mentions):
        remarks.append(Remark(BAD_JSON, cell))
    return mentions


def _list_slots(slots: _Structure) -> list[_Named]:
    def name(fields: dict[str, Any]) -> _Named:
        slot = next(filter(None, map(fields.get, ("slot", "name", "entity", *TYPE_KEYS))), "")
        value = next((fields[key] for key in ("value", *VALUE_KEYS) if key in fields), None)
        return msgspec.convert(fields | {"slot": slot, "value": value}, _Named)

    if isinstance(slots, list):
        return [_Named(each[1], each[0]) if isinstance(each, tuple) else name(each) for each in slots]
    lists = {slot: v if isinstance(v, list) else [v] for slot, v in slots.items() if v not in (None, "")}
    return [_Named(value, slot) for slot, values in lists.items() for value in values]


def have_offsets(cells: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether all values are placed in their texts, each on words of its own."""
    if not any("start" in cell for cell in cells) or not all(map(STRUCTURE.match, filter(None, cells))):
        return False
    places = [sorted(m[2:] for m in read_markup(c, [], text)) for c, text in zip(cells, texts, strict=False)]
    are_apart = all(a[1] <= b[0] for own in places for a, b in pairwise([(0, 0), *own]))
    return any(places) and are_apart and sum(" " in text for text in texts) * 2 > len(texts)


def check_plain(cells: Sequence[str], texts: Sequence[str] | None, place: Place, findings: Findings) -> None:
    """In a column that gave no slot, cells other than the bare text have slots in a form that is not read."""
    rows = enumerate(zip(cells, texts or repeat(""), strict=False))
    odd = [row for row, (cell, text) in rows if cell not in ("", text) and squash(cell) != squash(text)]
    odd = [row for row in odd if not has_markup(cells[row])]
    findings.add_rows(UNREAD, odd, lambda row: f"{place(row)}: {quote(cells[row])}")


def locate(mentions: Mentions, text: str) -> Mentions:
    """Place each value that has no place at its first free occurrence in the text."""
    words: list[str | None] = list(composed(text).split())
    placed = []
    for slot, value, start, end in mentions:
        if start < 0 and (wanted := value.partition("||")[0].split()):
            start = next((at for at in range(len(words)) if words[at : at + len(wanted)] == wanted), -1)
            if start >= 0:
                end = start + len(wanted)
                words[start:end] = [None] * len(wanted)
        placed.append((slot, value, start, end))
    return tuple(placed)
