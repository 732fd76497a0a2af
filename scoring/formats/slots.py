"""The ways of writing an utterance's slots: <slot>tags</slot>, [slot : brackets], BIO tags and JSON."""

import re
from collections.abc import Sequence
from itertools import islice, repeat

import msgspec
import numpy as np

from scoring.findings import Cause, Findings, Place, Remark
from scoring.formats.text import composed
from scoring.items import Column

Mention = tuple[str, str, int, int]
"""A slot, its value, and the range of words that it covers; NOWHERE if that is not known."""
Mentions = tuple[Mention, ...]
Values = tuple[tuple[str, str], ...]
NOWHERE = (-1, -1)

BROKEN = Cause(
    "slot tags are unbalanced or nested", "Close each tag before the next opens. Such rows get no slots."
)
BAD_BIO = Cause("tags are not BIO tags", "Write each as O, B-slot or I-slot.", fatal=True)
UNEVEN = Cause("rows have more or fewer tags than words", "Give one tag per word of the input.", fatal=True)
BAD_JSON = Cause("slots have another shape", 'Write them as {"slot": ["value", ...]}.', fatal=True)

TAG = re.compile(r"<(/?)(\w[\w .:-]{0,99}+)>")
TAGGED = re.compile(r"<(\w[\w .:-]{0,99}+)>([^<]*+)</\1>")
BRACKET = re.compile(r"\[\s?([^\W\d][\w.-]{0,99}+)\s?:")
BRACKETED = re.compile(BRACKET.pattern + r"\s*+((?:[^\[\]]*[^\[\]\s])?)\s*\]")
BIO = re.compile(r"(?:(?:O|[BIES]-\S++)(?:\s++|$))++")
LIST_MARKS = str.maketrans("[]'\",", "     ")
JSON_STARTS = ('{"', "{}", '[{"', "[]")


class _Named(msgspec.Struct):
    value: str | int
    slot: str = ""
    name: str = ""
    entity: str = ""


_JSON = msgspec.json.Decoder(dict[str, list[str | int] | str | int | None] | list[_Named])


def is_bio(cells: Sequence[str]) -> bool:
    """Decided for a whole column, since "O" alone could be an utterance."""
    sample = list(islice(filter(None, cells), 50))
    return sum(bool(BIO.fullmatch(_unlisted(cell))) for cell in sample) * 2 > len(sample)


def has_markup(cell: str) -> bool:
    return bool(TAG.search(cell) or BRACKET.search(cell) or cell.startswith(JSON_STARTS))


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
        if slot and (tag[0] in "OBS" or tag[2:] != slot or tags[at - 1][0] in "ES"):
            mentions.append((slot, space.join(words[start:at]), start, at))
            slot = ""
        if not slot and tag != "O":
            slot, start = tag[2:], at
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
    if sum(marks.values()) == marks_per_value * sum(map(len, found)):
        return found
    present = sum(np.fromiter(map(str.count, cells, repeat(mark)), np.intp) for mark in marks)
    odd = np.flatnonzero(present != marks_per_value * np.fromiter(map(len, found), np.intp)).tolist()
    mentions = findings.read(Column.of(cells[row] for row in odd), read_markup, lambda at: place(odd[at]))
    for row, values in zip(odd, mentions.map(without_places), strict=True):
        found[row] = values
    return found


def without_places(mentions: Mentions) -> Values:
    return tuple([mention[:2] for mention in mentions])


def read_markup(cell: str, remarks: list[Remark]) -> Mentions:
    """One cell's slots, from any form but BIO tags."""
    cell = composed(cell)
    if cell.startswith(JSON_STARTS):
        return _read_json(cell, remarks)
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
        mentions.append((slot, value, start, end))
    return tuple(mentions)


def _read_json(cell: str, remarks: list[Remark]) -> Mentions:
    try:
        slots = _JSON.decode(cell)
    except (ValueError, RecursionError):
        remarks.append(Remark(BAD_JSON, cell))
        return ()
    if isinstance(slots, list):
        pairs = [(named.slot or named.name or named.entity, named.value) for named in slots]
    else:
        lists = {slot: v if isinstance(v, list) else [v] for slot, v in slots.items() if v not in (None, "")}
        pairs = [(slot, value) for slot, values in lists.items() for value in values]
    if not all(slot for slot, _ in pairs):
        remarks.append(Remark(BAD_JSON, cell))
    return tuple((slot, str(value).strip(), *NOWHERE) for slot, value in pairs)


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
