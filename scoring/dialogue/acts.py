"""DSTC4's speech acts, [{"act": "QST", "attributes": ["WHERE"]}], and the part of its ontology for them."""

from collections.abc import Collection
from typing import Any

import msgspec

from scoring.files import File
from scoring.findings import Cause, Remark
from scoring.formats.json import excerpt, read_json
from scoring.items import EMPTY, Fact, Label

NONE = "NONE"

BAD_ACTS = Cause(
    "a speech_act has another shape", 'Write it as [{"act": "QST", "attributes": ["WHERE"]}].', fatal=True
)
UNKNOWN_ACT = Cause("speech acts are not in the ontology", "They are scored as they are.")
UNKNOWN_ATTRIBUTE = Cause("attributes of speech acts are not in the ontology", "They are scored as they are.")


class _KnownActs(msgspec.Struct):
    category: list[str] = []
    attribute: list[str] = []


class PilotTagsets(msgspec.Struct):
    """What is not listed is not checked."""

    speech_act: _KnownActs = msgspec.field(default_factory=_KnownActs)
    semantic: dict[str, dict[str, list[str]]] = {}
    """The values of each tag's attributes."""


class _Ontology(msgspec.Struct):
    pilot_tagsets: PilotTagsets


class _Act(msgspec.Struct):
    act: str | None
    attributes: list[str | None] | str | None = None


_ACTS = msgspec.json.Decoder(list[_Act] | _Act | None)


def read_pilot_tagsets(file: File | None) -> PilotTagsets:
    if file is None:
        return PilotTagsets()
    hint = 'It should be {"pilot_tagsets": {"speech_act": {"category": [...], "attribute": [...]}, ...}}.'
    return read_json(file, _Ontology, hint).pilot_tagsets


def read_acts(raw: bytes, remarks: list[Remark]) -> Label:
    """("act", act) and ("attribute", act, attribute) facts, from the JSON of one `speech_act`."""
    try:
        acts = _ACTS.decode(raw) or []
    except (ValueError, RecursionError):
        remarks.append(Remark(BAD_ACTS, excerpt(raw)))
        return EMPTY
    facts: set[Fact] = set()
    for act in acts if isinstance(acts, list) else [acts]:
        attributes = act.attributes if isinstance(act.attributes, list) else [act.attributes]
        facts.add(("act", _name(act.act)))
        facts.update(("attribute", _name(act.act), _name(attribute)) for attribute in attributes or [NONE])
    return frozenset(facts)


def check_acts(label: Label, tagsets: PilotTagsets, remarks: list[Remark]) -> None:
    known: dict[str, tuple[Cause, Collection[str]]] = {
        "act": (UNKNOWN_ACT, set(map(_name, tagsets.speech_act.category))),
        "attribute": (UNKNOWN_ATTRIBUTE, set(map(_name, tagsets.speech_act.attribute))),
    }
    for kind, *_, name in sorted(label):
        cause, names = known[kind]
        if names and name not in names and name != NONE:
            remarks.append(Remark(cause, name, names))


def write_acts(label: Label) -> list[dict[str, Any]]:
    facts = sorted(label)
    return [
        {"act": fact[1], "attributes": [other[2] for other in facts if other[:2] == ("attribute", fact[1])]}
        for fact in facts
        if fact[0] == "act"
    ]


def _name(text: str | None) -> str:
    return (text or "").strip().upper() or NONE
