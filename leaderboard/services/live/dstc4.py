"""The requests of DSTC4's WebSocket protocol, which covers its four pilot tasks."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from scoring.tasks.pilot import SOURCES

TASKS = ("slu", "sap", "slg", "ees")


def frame(request: Mapping[str, Any], dataset: str) -> str:
    inputs, session = request["inputs"], request["session"]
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
