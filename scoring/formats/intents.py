"""The ontology of intents: each intent's slots, and which intent stands for "none of these"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from scoring.files import File
from scoring.findings import Cause, Findings, input_error, quote, suggestion
from scoring.formats.json import check_keys, read_json
from scoring.formats.text import composed, read_text, split_lines

NEAR = 70
"""How similar, out of 100, a name must be to another to be taken for a misspelling of it."""
SHAPE = 'It should be {"intents": {"music.play": ["song"], "OTHERS": []}, "outside": "OTHERS"}.'
CLASS_LIST = 'It should be {"classes": ["joy", "anger"]}, or have one class on each line.'


class _ClassList(msgspec.Struct):
    classes: list[str | int] = []
    labels: list[str | int] = []
    intents: Any = None


class _Written(msgspec.Struct):
    intents: dict[str, list[str]] | list[str]
    outside: str | None = None


@dataclass(frozen=True)
class IntentOntology:
    """Empty where the track has none. Names are looked up by their case-folded form."""

    intents: Mapping[str, str] = field(default_factory=dict)
    slots: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By intent. An ontology that only lists intents has none, and then slots are not filtered."""
    outside: str | None = None
    lists_outside: bool = True

    def doubt_outside(self, findings: Findings) -> None:
        """For gold without the outside intent. Unless the ontology lists it too, it may be misspelt."""
        if self.outside and not self.lists_outside:
            near = suggestion(self.outside, set(self.intents.values()) - {self.outside}, at_least=NEAR)
            cause = "never has the ontology's outside intent, which is not among its intents either"
            hint = 'Fix "outside" in the ontology, or list it under "intents".'
            findings.add(Cause(cause, hint, fatal=bool(near)), quote(self.outside) + near)

    def allows(self, intent: str, slot: str) -> bool:
        return not self.slots or self.slots.get(intent, {}).get(slot.casefold()) == slot

    @cached_property
    def all_slots(self) -> dict[str, str]:
        return {folded: slot for slots in self.slots.values() for folded, slot in slots.items()}


def read_intents(file: File) -> IntentOntology:
    written = read_json(file, _Written, SHAPE)
    if not written.outside:
        check_keys(file, _Written, SHAPE)
    if not written.intents:
        raise input_error(file.name, "lists no intents", SHAPE)
    intents = _by_folded_name(file, list(written.intents))
    listed = written.intents if isinstance(written.intents, dict) else {}
    slots = {_tidy(intent): _by_folded_name(file, names) for intent, names in listed.items()}
    outside = _tidy(written.outside) if written.outside else None
    lists_outside = not outside or outside.casefold() in intents
    if outside:
        outside = intents.setdefault(outside.casefold(), outside)
        if slots.get(outside):
            raise input_error(
                file.name, f"gives slots to the outside intent {quote(outside)}", "Remove them."
            )
    return IntentOntology(intents, slots, outside, lists_outside)


def read_class_list(file: File) -> IntentOntology:
    """A name to a line, a JSON list, or an object with that list, such as an ontology of intents."""
    text, _ = read_text(file)
    if text.lstrip().startswith(("[", "{")):
        written = read_json(file, list[str | int] | _ClassList, CLASS_LIST)
        listed = written if isinstance(written, list) else written.classes or written.labels
        if not listed and isinstance(written, _ClassList) and written.intents:
            listed = list(read_intents(file).intents.values())
        names = list(map(str, listed))
    else:
        names = split_lines(text)
    if not (names := [name for name in names if name.strip()]):
        raise input_error(file.name, "lists no classes", CLASS_LIST)
    return IntentOntology(_by_folded_name(file, names))


def _by_folded_name(file: File, names: list[str]) -> dict[str, str]:
    folded: dict[str, str] = {}
    for name in map(_tidy, names):
        if folded.setdefault(name.casefold(), name) != name:
            raise input_error(
                file.name, "has names that differ only in letter case", "Keep one.", quote(name)
            )
    return folded


def _tidy(name: str) -> str:
    return composed(name).strip()
