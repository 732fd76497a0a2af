"""Spans with offsets: [{"start": 4, "end": 9, "label": "city"}] or [[4, 9, "city"]]."""

import re
from collections.abc import Sequence
from typing import Any

from scoring.findings import Cause, Remark
from scoring.formats.json import parse_literal
from scoring.formats.tags import UNTYPED
from scoring.formats.text import squash

Range = tuple[int, int]

BAD_SPANS = Cause(
    "spans have another shape", 'Write them as [{"start": 4, "end": 9, "label": "city"}].', True
)
OUTSIDE = Cause("spans are empty or lie outside their text", "Count from 0, and end after the span.", True)
CUT = Cause(
    "spans cut through a word, as if their offsets counted words or included the last character",
    "They are scored as they are.",
)
TYPE_KEYS = ("label", "type", "entity_group", "entity", "slot", "tag", "labels")
VALUE_KEYS = ("text", "value", "word", "filler")
UNTYPED_KEYS = {"start", "end", "start_offset", "end_offset", "score", *VALUE_KEYS}
STRUCTURE = re.compile(r"\[\s*[][({]|\{")
HAS_START = re.compile(r"""\[\s*([(\[]\s*\d+\s*,|\{[^}]*["']start)""")
WORD = re.compile(r"\S+")
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Scripts without spaces between words, like Chinese, Japanese and Thai."""
INSIDE_WORD = re.compile(rf"(?<=[^\W{UNSPACED}])[^\W{UNSPACED}]")


def word_ranges(text: str) -> list[Range]:
    return [word.span() for word in WORD.finditer(text)]


def read_offsets(
    cell: str, text: str, remarks: list[Remark], unit: str | None, indents: Sequence[int]
) -> list[tuple[str, int, int]]:
    """Each span's type and range of characters.

    `unit` is what offsets count, if that is settled. `indents` are the widths of space that may have been
    counted before the text, the likeliest first.
    """
    try:
        written = parse_literal(cell)
        # spaCy keeps them under this key.
        written = written.get("entities", written) if isinstance(written, dict) else written
        spans = list(map(_parts, written if isinstance(written, list) else [written]))
    except ValueError:
        remarks.append(Remark(BAD_SPANS, cell))
        return []
    found = []
    words = word_ranges(text) if unit == "words" or any(value for *_, value in spans) else []
    for kind, start, end, value in spans:
        readings = [] if unit == "words" else [(start - indent, end - indent) for indent in indents]
        if unit == "words" or value:
            by_word = [(words[start][0], words[end - 1][1])] if 0 <= start < end <= len(words) else []
            others = [*by_word, (start, end + 1)] if value else []
            quoted = [
                (a, b) for a, b in [*readings, *others] if a >= 0 and squash(text[a:b]) == squash(value)
            ]
            if value and quoted:
                found.append((kind, *_trimmed(quoted[0], text)))
                continue
            readings = readings or by_word
        inside = [
            _trimmed((a, b), text) for a, b in readings if 0 <= a < b <= len(text) and text[a:b].strip()
        ]
        if not inside:
            remarks.append(Remark(OUTSIDE, f"{start} to {end} of {len(text)} characters"))
            continue
        whole = [ends for ends in inside if not any(INSIDE_WORD.match(text, at) for at in ends)]
        if not whole and not unit:
            remarks.append(Remark(CUT, text[slice(*inside[0])]))
        found.append((kind, *(whole or inside)[0]))
    return found


def _parts(span: Any) -> tuple[str, int, int, str]:
    match span:
        case {"start": int(start), "end": int(end)} | {"start_offset": int(start), "end_offset": int(end)}:
            kind = next((span[key] for key in TYPE_KEYS if key in span), None)
            if kind is None and span.keys() <= UNTYPED_KEYS:
                kind = UNTYPED
            kind = kind[0] if isinstance(kind, list) and len(kind) == 1 else kind
            if isinstance(kind, str | int) and str(kind).strip():
                role = f".{span['role']}" if span.get("role") else ""
                value = next((str(span[key]) for key in VALUE_KEYS if key in span), "")
                return f"{str(kind).strip()}{role}", start, end, value
        case [int(start), int(end), str(kind)] | [str(kind), int(start), int(end)] if kind.strip():
            return kind.strip(), start, end, ""
        case [int(start), int(end)]:
            return UNTYPED, start, end, ""
    raise ValueError("it is not a span")


def _trimmed(ends: Range, text: str) -> Range:
    covered = text[ends[0] : ends[1]]
    return ends[0] + len(covered) - len(covered.lstrip()), ends[0] + len(covered.rstrip())
