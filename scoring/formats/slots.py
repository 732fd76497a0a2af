"""The ways of writing an utterance's slots: <slot>tags</slot>, [slot : brackets], BIO tags and JSON."""

import re
from collections.abc import Sequence
from itertools import groupby, islice, repeat
from operator import itemgetter

import msgspec
import numpy as np

from scoring.findings import Cause, Findings, Place, Remark, quote
from scoring.formats.json import parse_literal, to_json
from scoring.formats.text import composed, squash
from scoring.items import Column

Mention = tuple[str, str, int, int]
"""A slot, its value, and the range of words that it covers; NOWHERE if that is not known."""
Mentions = tuple[Mention, ...]
Values = tuple[tuple[str, str], ...]
NOWHERE = (-1, -1)

BROKEN = Cause(
    "slot tags are unbalanced or nested", "Close each tag before the next opens. Such rows get no slots."
)
UNREAD = Cause(
    "has no slots in a form that is read: <slot>value</slot>, [slot : value], BIO tags or JSON",
    "Write them in one of these. As it is, no row has slots.",
)
BAD_BIO = Cause("tags are not BIO tags", "Write each as O, B-slot or I-slot.", fatal=True)
UNEVEN = Cause("rows have more or fewer tags than words", "Give one tag per word of the input.", fatal=True)
BAD_JSON = Cause("slots have another shape", 'Write them as {"slot": ["value", ...]}.', fatal=True)

TAG = re.compile(r"<(/?)(\w[\w .:-]{0,99}+)>")
TAGGED = re.compile(r"<(\w[\w .:-]{0,99}+)>\s*+((?:[^<]*[^<\s])?)\s*+</\1>")
BRACKET = re.compile(r"\[\s?([^\W\d][\w.-]{0,99}+)\s?:")
BRACKETED = re.compile(BRACKET.pattern + r"\s*+((?:[^\[\]]*[^\[\]\s])?)\s*\]")
BIO = re.compile(r"(?:(?:O|[BIESLU](?:-\S++)?)(?:\s++|$))++")
UNTYPED = "span"
"""The slot of a bare B or I tag."""
LIST_MARKS = str.maketrans("[]'\",", "     ")
STRUCTURE = re.compile(r"""\{\s*["'}]|\[\s*(\{|\]|[\[(]\s*["'])""")
"""The start of JSON, or of the dict or list that pandas writes into a cell."""


class _Named(msgspec.Struct):
    value: str | int
    slot: str = ""
    name: str = ""
    entity: str = ""
    role: str | None = None
    start: int | None = None
    end: int | None = None

    def mention(self, text: str) -> Mention:
        slot, value = self.slot or self.name or self.entity, str(self.value).strip()
        slot = f"{slot}.{self.role}" if slot and self.role else slot
        if self.start is None or self.end is None or not (covered := text[self.start : self.end].split()):
            return slot, value, *NOWHERE
        words = text.split()
        # Offsets may count words, or include the last character.
        if 0 <= self.start < self.end and words[self.start : self.end] == value.split() != covered:
            return slot, value, self.start, self.end
        start = len(f"{text[: self.start]}{text[self.start :][:1].strip() or 'x'}".split()) - 1
        return slot, value, start, start + len(covered)


_Structure = dict[str, list[str | int] | str | int | None] | list[_Named | tuple[str, str | int]]


def is_bio(cells: Sequence[str]) -> bool:
    """Decided for a whole column, since "O" alone could be an utterance."""
    sample = list(islice(filter(None, cells), 50))
    return sum(bool(BIO.fullmatch(_unlisted(cell))) for cell in sample) * 2 > len(sample)


def holds_slots(cells: Sequence[str], texts: Sequence[str]) -> bool:
    if sum(cell == text for cell, text in zip(cells, texts, strict=False)) * 2 > len(cells):
        return True
    # A lone tag is a class, such as <unk>, and so is a lone letter.
    marked = any(has_markup(cell) and not TAG.fullmatch(cell) for cell in cells)
    return marked or (is_bio(cells) and any(cell == "O" or len(cell) > 1 for cell in cells))


def has_markup(cell: str) -> bool:
    return bool(TAG.search(cell) or BRACKET.search(cell) or STRUCTURE.match(cell))


def _unlisted(cell: str) -> str:
    """pandas writes a list of tags as ['O', 'B-city']."""
    return cell.translate(LIST_MARKS).strip() if cell.startswith("[") else cell


def read_bio(cell: str, text: str, remarks: list[Remark]) -> Mentions:
    """Spans as conlleval and seqeval find them: an I- tag with nothing to continue starts one."""
    cell = _unlisted(cell)
    if not cell:
        return ()
    tags, words, space = cell.split(), composed(text).split(), " "
    if not BIO.fullmatch(cell):
        remarks.append(Remark(BAD_BIO, next(tag for tag in tags if not BIO.fullmatch(tag))))
        return ()
    if len(words) == 1 and len(tags) == len(words[0]):
        words, space = list(words[0]), ""
    if len(tags) != len(words):
        remarks.append(Remark(UNEVEN, f"{len(tags)} tags for {len(words)} words"))
        return ()
    mentions, slot, start = [], "", 0
    for at, tag in enumerate([*tags, "O"]):
        if slot and (tag[0] in "OBSU" or (tag[2:] or UNTYPED) != slot or tags[at - 1][0] in "ESLU"):
            mentions.append((slot, space.join(words[start:at]), start, at))
            slot = ""
        if not slot and tag != "O":
            slot, start = tag[2:] or UNTYPED, at
    return tuple(mentions)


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
        slots = msgspec.convert(parse_literal(cell), _Structure)
    except ValueError:
        remarks.append(Remark(BAD_JSON, cell))
        return ()
    if isinstance(slots, list):
        named = [_Named(s[1], s[0]) if isinstance(s, tuple) else s for s in slots]
    else:
        lists = {slot: v if isinstance(v, list) else [v] for slot, v in slots.items() if v not in (None, "")}
        named = [_Named(value, slot) for slot, values in lists.items() for value in values]
    mentions = tuple(slot.mention(text) for slot in named)
    if not all(slot for slot, *_ in mentions):
        remarks.append(Remark(BAD_JSON, cell))
    return mentions


def from_labelled_words(cells: list[str], texts: Sequence[str]) -> list[str]:
    """MASSIVE's output pairs every word with its slot, or with "Other". Such a column as JSON of slots."""

    def pairs(cell: str) -> list[tuple[str, str]]:
        try:
            return msgspec.convert(parse_literal(cell), list[tuple[str, str]]) if cell[:1] == "[" else []
        except ValueError:
            return []

    def rewrite(cell: str, text: str) -> str:
        words = pairs(cell)
        space = "" if "".join(word for word, _ in words) == text else " "
        runs = groupby(words, key=itemgetter(1))
        found = [
            (slot, space.join(word for word, _ in run)) for slot, run in runs if slot not in ("Other", "O")
        ]
        return to_json(found) if words else cell

    sample = list(zip(cells[:50], texts, strict=False))
    spelt = sum(
        bool(words := pairs(cell)) and squash("".join(w for w, _ in words)) == squash(text)
        for cell, text in sample
    )
    return list(map(rewrite, cells, texts)) if spelt * 2 > len(sample) else cells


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
