"""The ontology of DSTC4 and DSTC5: which values each topic's slots may have."""

from typing import Any

import msgspec

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats.json import read_json
from scoring.formats.text import composed

Tagsets = dict[str, dict[str, frozenset[str]]]
"""By topic and slot."""


class _Reference(msgspec.Struct):
    """Stands for one field of every record of a source of knowledge."""

    source: str
    slot: str


class _Ontology(msgspec.Struct):
    tagsets: dict[str, dict[str, list[str | _Reference]]]
    knowledge: dict[str, list[dict[str, Any]]] = {}


def read_tagsets(file: File) -> Tagsets:
    ontology = read_json(file, _Ontology, 'It should be {"tagsets": {"TOPIC": {"SLOT": ["value", ...]}}}.')

    def expand(value: str | _Reference) -> list[str]:
        if isinstance(value, str):
            return [value]
        if value.source not in ontology.knowledge:
            cause = f"refers to the source {quote(value.source)}, which it lacks"
            raise input_error(file.name, cause, 'Add it under "knowledge".')
        fields = [record.get(value.slot) for record in ontology.knowledge[value.source]]
        return [
            v
            for field in fields
            for v in (field if isinstance(field, list) else [field])
            if isinstance(v, str)
        ]

    return {
        topic: {
            slot: frozenset(composed(v) for value in values for v in expand(value))
            for slot, values in slots.items()
        }
        for topic, slots in ontology.tagsets.items()
    }
