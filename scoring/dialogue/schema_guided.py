"""The Schema-Guided layout of DSTC8 and MultiWOZ 2.2: dialogues of turns, each with a frame per service."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats.archives import base_name, single, unpack
from scoring.formats.headings import CONFIDENCE, meaning
from scoring.formats.json import parse_json, read_json
from scoring.formats.text import decode

SHAPE = (
    'It should be [{"dialogue_id": "d1", "turns": [{"speaker": "USER", "utterance": "…", '
    '"frames": [{"service": "Hotels_1", "state": {…}}]}]}].'
)
SCHEMA_SHAPE = 'It should be [{"service_name": "Hotels_1", "slots": [{"name": "area", …}], "intents": […]}].'

Record = dict[str, msgspec.Raw]
RECORD = msgspec.json.Decoder(Record)


class Slot(msgspec.Struct):
    name: str
    is_categorical: bool
    possible_values: list[str] = []


class Intent(msgspec.Struct):
    name: str
    description: str = ""


class Service(msgspec.Struct):
    service_name: str
    slots: list[Slot]
    intents: list[Intent] = []


class Turn(NamedTuple):
    dialogue: str
    position: int
    """From 0, among the turns of both speakers."""
    turn_id: str
    is_user: bool
    utterance: str | None
    frames: Sequence[tuple[str, Record]]
    """Each with its service."""

    @property
    def place(self) -> str:
        return f"dialogue {quote(self.dialogue)}, turn {self.position}"


class _Dialogue(msgspec.Struct):
    dialogue_id: str | int
    turns: list[Record]


_TEXT = msgspec.json.Decoder(str)
_ID = msgspec.json.Decoder(str | int)
_FRAMES = msgspec.json.Decoder(list[Record])


def read_schema(file: File) -> dict[str, Service]:
    return {service.service_name: service for service in read_json(file, list[Service], SCHEMA_SHAPE)}


def is_schema_guided(file: File) -> bool:
    starts = (member.data[:200_000].replace(b"\0", b"") for member in unpack(file))
    return any(all(key in start for key in (b'"turns"', b'"frames"', b'"service"')) for start in starts)


def read_dialogues(file: File) -> list[Turn]:
    """Every turn of one file, or of a folder's dialogues_001.json, dialogues_002.json and so on."""
    members = unpack(file)
    parts = [member for member in members if base_name(member).startswith("dialogues")]
    turns: list[Turn] = []
    names: set[str] = set()
    for part in sorted(parts, key=base_name) or [single(file, members)]:
        for dialogue in parse_json(part.name, decode(part), list[_Dialogue], SHAPE):
            name = str(dialogue.dialogue_id)
            turns += (_read_turn(part.name, name, *each) for each in enumerate(dialogue.turns))
            names.update(*dialogue.turns)
    names.update(*(frame for turn in turns for _, frame in turn.frames))
    refuse_predictions(file.name, names)
    return turns


def read_frames(raw: bytes | msgspec.Raw) -> list[tuple[str, Record]]:
    """Raises ValueError if they have another shape."""
    return [(_TEXT.decode(frame.get("service", b"null")), frame) for frame in _FRAMES.decode(raw)]


def refuse_predictions(name: str, fields: Iterable[str]) -> None:
    """Beside a field that calls itself a prediction, the usual ones may be a copy of the gold."""
    for field in sorted(fields):
        if meaning(field).side == "entry" and meaning(field).plain not in CONFIDENCE:
            hint = 'Put the prediction in each frame\'s "state", and remove this field.'
            raise input_error(name, f"has the field {quote(field)}, which could hold the state", hint)


def group_turns(turns: Iterable[tuple[str, Mapping[str, Any]]]) -> list[dict[str, Any]]:
    """Dialogues in this layout, from each turn with its dialogue's id."""
    dialogues: dict[str, list[Mapping[str, Any]]] = {}
    for dialogue, turn in turns:
        dialogues.setdefault(dialogue, []).append(turn)
    return [
        {
            "dialogue_id": dialogue,
            "services": sorted({frame["service"] for turn in own for frame in turn["frames"]}),
            "turns": own,
        }
        for dialogue, own in dialogues.items()
    ]


def _read_turn(file: str, dialogue: str, position: int, record: Record) -> Turn:
    field = "speaker"
    try:
        is_user = _TEXT.decode(record.get(field, b"null")).strip().upper() == "USER"
        turn_id = str(_ID.decode(record.get(field := "turn_id", b'""')))
        utterance = _TEXT.decode(record[field]) if (field := "utterance") in record else None
        frames = read_frames(record.get(field := "frames", b"null" if is_user else b"[]"))
    except msgspec.ValidationError as error:
        place = f"dialogue {quote(dialogue)}, turn {position}"
        raise input_error(file, f'has a turn without a usable "{field}"', SHAPE, place) from error
    return Turn(dialogue, position, turn_id, is_user, utterance, frames)
