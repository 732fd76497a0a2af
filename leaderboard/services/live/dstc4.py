"""The requests of DSTC4's WebSocket protocol, which covers its four pilot tasks."""

import json
from collections.abc import Mapping
from itertools import dropwhile, takewhile
from typing import Any
from urllib.parse import quote

from scoring.tasks import task_class
from scoring.tasks.pilot import SOURCES, PilotTask

TASKS = ("slu", "sap", "slg", "ees")


def frame(request: Mapping[str, Any], dataset: str) -> str | None:
    """None for a turn that a DSTC4 server is not asked about: outside SLU, it answers every request."""
    inputs, session = request["inputs"], request["session"]
    if request["task"] != "slu":
        if not request["scored"]:
            return None
        inputs = _answered(request) | inputs
    numbered = session.isascii() and session.isdecimal() and len(session) < 16
    message = {
        "dataset": dataset,
        "session_id": int(session) if numbered else session,
        "utter_index": inputs["utter_index"],
        "task_type": request["task"].upper(),
        "role_task": request["role"].strip().upper(),
        "role_type": inputs["speaker"].strip().upper(),
        **{field: inputs.get(field) for field in SOURCES},
    }
    return quote(json.dumps(message))


def _answered(request: Mapping[str, Any]) -> dict[str, Any]:
    """What the other role last said, its consecutive utterances merged as DSTC4's own client merged them."""
    task = task_class(request["task"])
    assert issubclass(task, PilotTask)
    before = dropwhile(lambda turn: turn["scored"], reversed(request["history"]))
    said = [turn["inputs"] for turn in takewhile(lambda turn: not turn["scored"], before)][::-1]
    return {
        field: [act for each in said for act in each[field]]
        if field == "speech_act"
        else " ".join(each[field] for each in said if each[field])
        for field in task.other_inputs
    }
