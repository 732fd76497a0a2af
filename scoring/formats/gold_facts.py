"""A test set as one file of facts, in the order and under the ids that teams were given."""

from typing import Any

import msgspec

from scoring.files import File
from scoring.findings import Findings
from scoring.formats import facts
from scoring.formats.align import TWICE, check_unique
from scoring.formats.declaration import Declaration
from scoring.formats.json import convert_records
from scoring.items import Column, Items, Labels, input_texts

SHAPE = "Use the file of labels as it was released."


class _Item(msgspec.Struct):
    id: str
    inputs: dict[str, Any]
    attributes: dict[str, str] = {}
    table: Declaration | None = None
    """On the first line: the roles and classes of the table that it came from, by which entries are read."""


def gold_key(label_type: Any) -> str:
    """Commands overwrite a file with the plain key, which they take for their own earlier output."""
    return f"gold_{facts.label_key(label_type)}"


def write_gold(items: Items, gold: Labels, label_type: Any, declared: Declaration | None) -> File:
    key, written = gold_key(label_type), list(map(facts.label_to_json, gold.values))
    attributes = {name: list(column) for name, column in items.attributes.items()}
    records = [
        {
            "id": items.ids[row],
            key: written[code],
            "inputs": items.inputs[row],
            "attributes": {name: cells[row] for name, cells in attributes.items()},
        }
        for row, code in enumerate(gold.codes.tolist())
    ]
    if declared:  # Its sample of rows would show the private columns.
        fields = {"id": "id", **declared.fields}
        records[0]["table"] = {"fields": fields, "header": declared.header, "classes": declared.classes}
    return File("gold.jsonl", msgspec.json.Encoder().encode_lines(records))


def read_gold(file: File, flaw: facts.Flaw, label_type: Any) -> tuple[Items, Labels, Declaration | None]:
    lines, place = convert_records(file, _Item, SHAPE)
    findings = Findings(file.name)
    check_unique([line.id for line in lines], TWICE, place, findings)
    findings.finish()
    inputs = [line.inputs for line in lines]
    names = lines[0].attributes
    attributes = {name: Column.of(line.attributes.get(name, "") for line in lines) for name in names}
    has_texts = all("text" in own for own in inputs)
    texts = [str(own["text"]) for own in inputs] if has_texts else input_texts(inputs)
    items = Items([line.id for line in lines], inputs, attributes, texts)
    labels, _ = facts.read_facts(file, items, flaw, False, gold_key(label_type), label_type)
    return items, labels, lines[0].table
