"""The layouts in which a file lists its turns, and the keys that each gives them."""

from collections.abc import Sequence
from typing import Any

import msgspec

from scoring.dialogue.schema_guided import RECORD, Record
from scoring.findings import Place, input_error, quote
from scoring.formats.headings import USUAL_NAMES
from scoring.formats.json import excerpt, parse_json, parse_records

SHAPE = 'Give a JSON list of states, or one record per turn with "dialogue_id", "turn_id" and "state".'

KEY_NAMES = {
    "id": ["id", "guid"],
    "session": USUAL_NAMES["session"].split(),
    "turn": USUAL_NAMES["turn"].split(),
}
TURN_LISTS = ("turns", "dialogue")


def read_rows(name: str, text: str) -> tuple[list[msgspec.Raw], Place, dict[str, list[str]]]:
    """The JSON of each turn, where it stands, and the keys that its position gives it."""
    if text.lstrip().startswith("["):
        rows = parse_json(name, text, list[msgspec.Raw], SHAPE)
        if not set(first_record(name, rows, _element)).intersection(TURN_LISTS):
            return rows, _element, {}
    values, place = parse_records(name, text)
    whole = _by_dialogue_id(values) or (values[0] if len(values) == 1 else None)
    if not (dialogues := _dialogues(whole)):
        return list(map(_raw, values)), place, {}
    sessions = [session for session, turns in dialogues.items() for _ in turns]
    turns = [str(turn) for turns in dialogues.values() for turn in turns]
    rows = [_raw(value) for turns in dialogues.values() for value in turns.values()]
    keys = {"session": sessions}
    if whole and all(isinstance(turns, dict) for turns in whole.values()):
        keys["turn"] = turns
    return rows, lambda row: f"dialogue {quote(sessions[row])}, turn {turns[row][:20]}", keys


def _element(row: int) -> str:
    return f"element {row + 1}"


def first_record(name: str, rows: Sequence[msgspec.Raw], place: Place) -> Record:
    return read_record(name, rows[0], place) if rows and bytes(rows[0]).startswith(b"{") else {}


def _by_dialogue_id(values: Sequence[Any]) -> dict[str, Any]:
    """The turns of [{"dialogue_id": "d1", "turns": [...]}, ...] by dialogue; none of any other values."""
    dialogues: dict[str, Any] = {}
    for value in values:
        fields = value if isinstance(value, dict) else {}
        session = next((fields[name] for name in (*KEY_NAMES["session"], "id") if name in fields), None)
        turns = next((fields[name] for name in TURN_LISTS if name in fields), None)
        if not isinstance(session, str | int) or not isinstance(turns, list):
            return {}
        dialogues.setdefault(str(session), []).extend(turns)
    return dialogues


def _dialogues(value: Any) -> dict[str, dict[Any, Any]]:
    """The turns of {"dialogue": [state, ...]} or {"dialogue": {"0": state, ...}}; none of any other value."""
    dialogues = {}
    for session, turns in value.items() if isinstance(value, dict) else ():
        if isinstance(turns, list) and all(isinstance(turn, dict) for turn in turns):
            dialogues[session] = dict(enumerate(turns))
        elif isinstance(turns, dict) and turns and all(map(str.isdecimal, turns)):
            dialogues[session] = turns
        else:
            return {}
    return dialogues


def _raw(value: Any) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))


def read_record(name: str, raw: msgspec.Raw, place: Place, row: int = 0) -> Record:
    try:
        return RECORD.decode(raw)
    except (ValueError, RecursionError) as error:
        example = f"{place(row)}: {quote(excerpt(bytes(raw)))}"
        raise input_error(name, "has a turn that is not a JSON object", SHAPE, example) from error
