"""Which field of a turn's record holds the state. Names decide, and never how well values match the gold."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from scoring.dialogue.schema_guided import Record
from scoring.dialogue.slot_names import slot_key
from scoring.formats.headings import meaning

STATE_WORDS = {"state", "states", "belief", "dialogue", "dialog", "label", "bs", "dst", "slot", "values"}
STATE_STARTS = (b"{", b"[]", b"null")


def find_state_fields(record: Record, side: str) -> list[str]:
    """Those named like "state" or "predBeliefState". The other side's are meant only if there is no other."""
    named = [name for name in record if _is_state_name(name)]
    if side == "entry" and (predictions := [name for name in named if meaning(name).side == side]):
        # Whatever its form: if it cannot be read, the state beside it is no stand-in.
        return predictions
    states = [name for name in named if bytes(record[name]).startswith(STATE_STARTS)]
    return [name for name in states if meaning(name).side in ("", side)] or states


def _is_state_name(name: str) -> bool:
    said = meaning(name)
    return said.is_side_only or set(said.plain.split("_")) <= STATE_WORDS


def find_rivals(name: str, records: Sequence[Record], inputs: Sequence[str]) -> list[str]:
    """A field such as "state" may be the gold's, with the prediction beside it under a model's name."""
    if meaning(name).side == "entry":
        return []
    fields: dict[str, list[Any]] = {}
    for record in records:
        for other, raw in record.items():
            if other == name or (other not in inputs and meaning(other).side != "gold"):
                fields.setdefault(other, []).append(msgspec.json.decode(raw))
    own = fields.pop(name, [])
    keys = {key for state in own if isinstance(state, dict) for key in state}
    slots = {slot_key(path) for state in own for path in _list_paths(state)} - {""}

    def could_be_state(other: str, value: Any) -> bool:
        if not isinstance(value, dict | list | str):
            return False
        if meaning(other).side == "entry" or (isinstance(value, dict) and not keys.isdisjoint(value)):
            return True
        written = slot_key(msgspec.json.encode(value)[:2000].decode(errors="ignore"))
        return any(slot in written for slot in slots)

    return [other for other, values in fields.items() if any(could_be_state(other, v) for v in values)]


def _list_paths(state: Any, depth: int = 3) -> Iterator[str]:
    for key, value in state.items() if isinstance(state, dict) and depth else ():
        yield from [f"{key}/{path}" for path in _list_paths(value, depth - 1)] or [key]
