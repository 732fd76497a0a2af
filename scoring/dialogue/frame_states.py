"""The state of a Schema-Guided frame as facts, each with its service.

They are ("intent", service, name), ("request", service, slot) and ("value", service, slot, value). A slot's
further values are ("spelling", service, slot, value) in the gold, and are dropped from an entry.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import msgspec

from scoring.dialogue.schema_guided import RECORD, Record, Service, refuse_predictions
from scoring.findings import Cause, Remark
from scoring.formats.json import excerpt
from scoring.formats.text import composed
from scoring.items import Fact, Facts

MAX_CHARACTERS = 1_000

BAD_STATE = Cause(
    "a frame's state is missing or has another shape",
    'Write it as {"active_intent": "FindHotel", "requested_slots": [], "slot_values": {"area": ["north"]}}.',
    fatal=True,
)
TOO_LONG = Cause(f"a slot's value has more than {MAX_CHARACTERS:,} characters", "Shorten it.", fatal=True)
NO_FRAME = Cause("frames are missing", "Give each user turn a frame for each service in the inputs.", True)
TWO_FRAMES = Cause("a turn has two frames for one service", "Keep one of them.", fatal=True)
NO_INTENT = Cause('states have no "active_intent"', 'It counts as wrong. Write "NONE" for no intent.')
UNKNOWN_SERVICE = Cause("services are not in the schema", "Give the schema of these dialogues.", fatal=True)
UNKNOWN_SLOT = Cause("slots are not in the schema of their service", "They are ignored.")
UNKNOWN_INTENT = Cause("intents are not in the schema of their service", "They count as wrong.")

Frames = tuple[tuple[str, bytes], ...]
"""Each service with its state as JSON."""

_Value = str | int | float | bool


class State(msgspec.Struct):
    slot_values: dict[str, list[_Value] | _Value | None]
    active_intent: str | None = None
    requested_slots: list[str] = []

    def values(self) -> dict[str, list[str]]:
        """Those of each filled slot. A truth value is written as the schemas write it, "True"."""
        given = {s: v if isinstance(v, list) else [v] for s, v in self.slot_values.items() if v is not None}
        texts = {slot: [composed(str(v)) for v in values if v != ""] for slot, values in given.items()}
        return {slot: values for slot, values in texts.items() if values}


def read_state(file: str, raw: bytes) -> State | None:
    """None if it has another shape."""
    try:
        fields = RECORD.decode(raw)
        refuse_predictions(file, fields.keys() - State.__struct_fields__)
        return msgspec.json.decode(raw, type=State)
    except (ValueError, RecursionError):
        return None


def states_of(frames: Sequence[tuple[str, Record]]) -> Frames:
    return tuple((service, bytes(frame.get("state", b"null"))) for service, frame in frames)


class FrameReader:
    def __init__(self, file: str, schema: Mapping[str, Service], is_gold: bool = False) -> None:
        self._file, self._is_gold = file, is_gold
        self._slots = {name: {slot.name for slot in service.slots} for name, service in schema.items()}
        self._intents = {name: {"NONE", *(i.name for i in each.intents)} for name, each in schema.items()}
        self._read_frame = cache(self._parse_frame)
        self.slot_counts: Counter[bool] = Counter()
        """How many slots of the distinct states are in the schema, and how many are not."""

    def read(self, turn: tuple[tuple[str, ...], Frames], remarks: list[Remark]) -> Facts:
        """From the services that the inputs ask about, and the frames. Any other frame is ignored."""
        services, frames = turn
        states = dict(frames)
        if len(states) < len(frames):
            remarks.append(Remark(TWO_FRAMES, ""))
        facts: list[Fact] = []
        for service in services:
            if service in states:
                found, faults = self._read_frame(service, states[service])
                facts += found
                remarks += faults
            else:
                remarks.append(Remark(NO_FRAME, service))
        return frozenset(facts)

    def _parse_frame(self, service: str, raw: bytes) -> tuple[list[Fact], list[Remark]]:
        if service not in self._slots:
            return [], [Remark(UNKNOWN_SERVICE, service, self._slots)]
        if (state := read_state(self._file, raw)) is None:
            return [], [Remark(BAD_STATE, excerpt(raw))]
        slots, intents = self._slots[service], self._intents[service]
        facts: list[Fact] = [("request", service, slot) for slot in state.requested_slots]
        remarks = []
        if state.active_intent is None:
            remarks.append(Remark(NO_INTENT, ""))
        else:
            facts.append(("intent", service, state.active_intent))
            if state.active_intent not in intents:
                remarks.append(Remark(UNKNOWN_INTENT, state.active_intent, intents))
        for slot, (first, *others) in state.values().items():
            self.slot_counts[slot in slots] += 1
            if slot not in slots:
                remarks.append(Remark(UNKNOWN_SLOT, slot, slots))
            elif len(first) > MAX_CHARACTERS:
                remarks.append(Remark(TOO_LONG, first))
            else:
                facts.append(("value", service, slot, first))
                facts += [("spelling", service, slot, other) for other in others if self._is_gold]
        return facts, remarks
