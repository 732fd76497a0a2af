"""JSON Lines that serve every task: {"id": ..., "facts": [[kind, ...], ...]}, and the public inputs."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import msgspec
import numpy as np

from scoring.files import File
from scoring.findings import Cause, Findings, Remark, input_error, quote
from scoring.formats import align
from scoring.formats.archives import single
from scoring.formats.json import convert_records, parse_json, parse_records, to_json
from scoring.formats.text import decode
from scoring.items import Column, Facts, Items, Label, Labels, answered
from scoring.problems import Problem

Flaw = Callable[[Label], str | None]

SHAPE = 'Write each line as {"id": "7", "facts": [["intent", "music.play"]]}.'
FLAWED = Cause("facts do not make a valid prediction", "See the task's facts in the manual.", fatal=True)


def label_key(label_type: Any) -> str:
    """Labels that are not facts stand under a key that no ordinary table has."""
    return "facts" if label_type == Facts else "task_label"


def label_to_json(label: Label) -> Any:
    return sorted(label) if isinstance(label, frozenset) else msgspec.to_builtins(label, order="sorted")


@cache
def _record(key: str, label_type: Any, *others: tuple[str, Any]) -> type:
    return msgspec.defstruct("Record", [*others, ("label", label_type)], rename={"label": key})


def holds_facts(file: File, key: str = "facts") -> bool:
    """Whether the first record of a plain file has `key`, and a list there if it is for facts."""
    start = file.data[:4096].replace(b"\0", b"")
    value = rb"\s*\[" if key.endswith("facts") else b""
    return bool(re.match(rb'[^\w{]*\{(?:[^{}]*|[^\n]*)"%b"\s*:%b' % (key.encode(), value), start))


def read_facts(
    file: File, items: Items, flaw: Flaw, partial: bool, key: str = "facts", label_type: Any = Facts
) -> tuple[Labels, list[Problem]]:
    lines, where = convert_records(file, _record(key, label_type, ("id", str | int)), SHAPE)

    def place(row: int) -> str:
        return f"{where(row)}, id {quote(str(lines[row].id))}"

    def check(label: Label, remarks: list[Remark]) -> Label:
        if fault := _flaw(label, flaw):
            remarks.append(Remark(FLAWED, fault))
        return label

    findings = Findings(file.name)
    rows = align.match(items, items.ids, [str(line.id) for line in lines], place, findings, partial)
    found = rows[rows >= 0].tolist()
    labels = findings.read(Column.of(lines[row].label for row in found), check, lambda at: place(found[at]))
    return align.spread(labels, rows), findings.finish()


def read_answer(answer: Mapping[str, Any], flaw: Flaw, label_type: Any = Facts) -> Label:
    label = parse_json("the answer", to_json(answer), _record(label_key(label_type), label_type), SHAPE).label
    if fault := _flaw(label, flaw):
        raise input_error("the answer", FLAWED.text, FLAWED.hint, quote(fault))
    return label


def write_facts(items: Items, labels: Labels, name: str, key: str = "facts") -> File:
    facts = labels.map(lambda label: to_json(label_to_json(label)))
    rows = np.flatnonzero(answered(labels)).tolist()
    return File(
        name, "".join(f'{{"id": {to_json(items.ids[r])}, "{key}": {facts[r]}}}\n' for r in rows).encode()
    )


def write_records(name: str, records: Iterable[Mapping[str, Any]]) -> File:
    return File(name, "".join(f"{to_json(record)}\n" for record in records).encode())


def write_inputs(items: Items) -> File:
    sessions = items.attributes.get("session")
    records = (
        {"id": items.ids[row], **({"session": sessions[row]} if sessions else {}), **items.inputs[row]}
        for row in range(len(items))
    )
    return write_records("inputs.jsonl", records)


def read_inputs(file: File) -> Items:
    records, _ = parse_records(file.name, decode(single(file)))
    if not records or not all(isinstance(record, dict) and "id" in record for record in records):
        raise input_error(
            file.name, 'has a line without an "id"', "Use the inputs file as it was handed out."
        )
    ids = [str(record.pop("id")) for record in records]
    sessions = Column.of(str(record.pop("session", "")) for record in records)
    return Items(ids, records, {"session": sessions} if any(sessions.values) else {})


def _flaw(label: Label, flaw: Flaw) -> str | None:
    return "a fact is an empty list" if isinstance(label, frozenset) and () in label else flaw(label)
