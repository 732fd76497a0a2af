"""The requests of DSTC4's WebSocket protocol, which covers its four pilot tasks."""

import json
from collections.abc import Mapping, Sequence
from itertools import dropwhile, takewhile
from typing import Any
from urllib.parse import quote

from scoring.dialogue.dstc import session_id

SOURCES = {
    "transcript": "transcript",
    "speech_act": "speech_act",
    "current_semantic_tagged": "semantic_tagged",
    "next_semantic_tagged": "semantic_tagged",
}
"""The fields that inputs may have, named as in DSTC4's requests, and what of the corpus each comes from."""

Json = Mapping[str, Any]


def write_request(request: Json, dataset: str, index: int, role: str, speaker: str, inputs: Json) -> str:
    """`role` is the one whose turns the server must answer, and `speaker` that of the turn with `index`."""
    message = {
        "dataset": dataset,
        "session_id": session_id(request["session"]),
        "utter_index": index,
        "task_type": request["task"].upper(),
        "role_task": role.upper(),
        "role_type": speaker.strip().upper(),
        **{field: inputs.get(field) for field in SOURCES},
    }
    return quote(json.dumps(message))


def answered_inputs(request: Json, fields: Sequence[str]) -> dict[str, Any]:
    """These fields of what the other role last said, with its consecutive utterances joined."""

    def is_own(inputs: Json) -> bool:
        return bool(inputs["speaker"].strip().lower() == request["inputs"]["speaker"].strip().lower())

    before = dropwhile(is_own, (turn["inputs"] for turn in reversed(request["history"])))
    said = list(takewhile(lambda inputs: not is_own(inputs), before))[::-1]
    return {
        field: [act for each in said for act in each[field]]
        if field == "speech_act"
        else " ".join(each[field] for each in said if each[field])
        for field in fields
    }
