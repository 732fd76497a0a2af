"""Dialogue states as nested JSON, such as {"hotel": {"area": ["north"]}}, and their ontology."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

import msgspec

from scoring.dialogue.schema_guided import RECORD
from scoring.dialogue.slot_names import SlotNames
from scoring.files import File
from scoring.findings import Cause, Remark
from scoring.formats.json import check_keys, excerpt, read_json
from scoring.formats.text import composed
from scoring.items import EMPTY, Fact, Label

MAX_DEPTH = 8

BAD_STATE = Cause("a state is not a JSON object", 'Write it as {"hotel": {"area": ["north"]}}.', fatal=True)
BAD_VALUE = Cause("a slot's value has another shape", "Give it text, a number or a list of those.", True)
TOO_DEEP = Cause(f"a state is nested more than {MAX_DEPTH} deep", "Flatten it.", fatal=True)
UNCOUNTED = Cause("slots are not in the ontology", "They do not count.")
UNFILLED = {"", "none", "not mentioned", "not_mentioned", "<none>", "[none]"}
DONT_CARE = re.compile(r"do ?n'?t[ _]?care|do not care", re.IGNORECASE)
"""MultiWOZ and the programs that prepare it spell this value in many ways. An ontology has aliases."""

_Value = str | bool | int | float | None
_VALUES = msgspec.json.Decoder(list[_Value] | _Value)


class StateOntology(msgspec.Struct, dict=True):
    slots: list[str] = []
    """The slots that count. If none is listed, all do."""
    ignore_case: bool = False
    aliases: dict[str, str] = {}
    trim: bool = True

    @cached_property
    def counted(self) -> frozenset[str]:
        return frozenset(self.slots)

    @cached_property
    def _aliases(self) -> Mapping[str, str]:
        return {self._plain(alias): self._plain(value) for alias, value in self.aliases.items()}

    def spell(self, value: str) -> str:
        """The form in which values are compared."""
        value = self._plain(value)
        return self._aliases.get(value, value)

    def _plain(self, value: str) -> str:
        value = composed(value).strip() if self.trim else composed(value)
        return value.lower() if self.ignore_case else value


def read_state_ontology(file: File) -> StateOntology:
    hint = 'It should be {"slots": ["hotel/area", ...]}, and may set ignore_case, aliases and trim.'
    check_keys(file, StateOntology, hint)
    return read_json(file, StateOntology, hint)


class StateReader:
    """Turns states into ("pair", slot, value) facts. Most parts of a state recur, and are read only once."""

    def __init__(self, ontology: StateOntology, known: SlotNames, is_literal: bool) -> None:
        """Unless `is_literal`, slots are spelt as in `known`, "none" is no value, and "a|b" is two."""
        self.ontology, self._known, self._is_literal = ontology, known, is_literal
        self.slots: Counter[str] = Counter()
        """How many distinct values each slot was given, whether it counts or not."""
        self._parts: dict[tuple[str, bytes], tuple[list[Fact], list[Remark]]] = {}

    def read(self, raw: bytes, remarks: list[Remark]) -> Label:
        if raw.startswith(b"{"):
            return frozenset(self._object("", raw, 1, remarks))
        if raw not in (b"null", b"[]"):
            remarks.append(Remark(BAD_STATE, excerpt(raw)))
        return EMPTY

    def _object(self, prefix: str, raw: bytes, depth: int, remarks: list[Remark]) -> list[Fact]:
        try:
            members = RECORD.decode(raw) if depth <= MAX_DEPTH else None
        except (ValueError, RecursionError):
            members = None
        if members is None:
            remarks.append(Remark(TOO_DEEP if depth > MAX_DEPTH else BAD_STATE, excerpt(raw)))
            return []
        facts: list[Fact] = []
        for name, member in members.items():
            key = (prefix + name, bytes(member))
            part = self._parts.get(key)
            if part is None:
                part = self._parts[key] = self._part(*key, depth)
            facts += part[0]
            remarks += part[1]
        return facts

    def _part(self, path: str, raw: bytes, depth: int) -> tuple[list[Fact], list[Remark]]:
        remarks: list[Remark] = []
        if raw.startswith(b"{"):
            return self._object(f"{path}/", raw, depth + 1, remarks), remarks
        slots = self.ontology.counted
        path = path if self._is_literal else self._known.spell(path)
        counts = not slots or path in slots
        try:
            given = _VALUES.decode(raw)
        except ValueError:
            return [], [Remark(BAD_VALUE, path) if counts else Remark(UNCOUNTED, path, slots)]
        values = self._values(map(_as_text, given if isinstance(given, list) else [given]))
        facts: list[Fact] = [("pair", path, value) for value in values]
        if values:
            self.slots[path] += 1
        return (facts, []) if counts or not facts else ([], [Remark(UNCOUNTED, path, slots)])

    def _values(self, texts: Iterable[str]) -> list[str]:
        if self._is_literal:
            return list(filter(None, map(self.ontology.spell, texts)))
        values = (self.ontology.spell(part) for text in texts for part in text.split("|"))
        if not self.ontology.slots:
            values = ("dontcare" if DONT_CARE.fullmatch(value) else value for value in values)
        return [value for value in values if value.casefold() not in UNFILLED]


def _as_text(value: _Value) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    # A table with gaps holds 4 as 4.0.
    return msgspec.json.encode(value).decode().removesuffix(".0")
