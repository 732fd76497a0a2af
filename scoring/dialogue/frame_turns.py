"""Dialogues in the Schema-Guided layout as one state per user turn, as MultiWOZ 2.2 is scored."""

from functools import cache

import msgspec

from scoring.dialogue import frame_states, schema_guided
from scoring.dialogue.turns import Turns
from scoring.files import File
from scoring.findings import input_error


def read_frame_turns(file: File) -> Turns:
    """Each user turn has the slots of all its frames, its utterance, and the system's before it."""

    @cache
    def read_slots(service: str, raw: bytes) -> dict[str, list[str]] | None:
        if (state := frame_states.read_state(file.name, raw)) is None:
            return None
        # MultiWOZ's slots, such as "hotel-area", name their service already.
        return {s if "-" in s else f"{service}/{s}": v for s, v in state.values().items()}

    users, records, system = [], [], ""
    for turn in schema_guided.read_dialogues(file):
        if not turn.is_user:
            system = turn.utterance or ""
            continue
        state: dict[str, list[str]] = {}
        for frame in frame_states.states_of(turn.frames):
            if (slots := read_slots(*frame)) is None:
                raise input_error(
                    file.name, frame_states.BAD_STATE.text, frame_states.BAD_STATE.hint, turn.place
                )
            state |= slots
        fields = {"system": system if turn.position else "", "user": turn.utterance or "", "state": state}
        users.append(turn)
        records.append({name: msgspec.Raw(msgspec.json.encode(value)) for name, value in fields.items()})
        system = ""
    if not users:
        raise input_error(file.name, "has no turn of the user", schema_guided.SHAPE)
    keys = {"session": [turn.dialogue for turn in users]}
    if all(turn.turn_id for turn in users):
        keys["turn"] = [turn.turn_id for turn in users]
    return Turns(file.name, len(users), lambda row: users[row].place, keys, records)
