"""Entries in the layout of DSTC4 and DSTC5, which list sessions of utterances."""

from collections.abc import Callable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from scoring.dialogue.dstc import session_id, session_name
from scoring.files import File
from scoring.findings import Findings, input_error
from scoring.formats import align
from scoring.formats.json import read_json, to_json
from scoring.items import Indices, Items, per_items

SHAPE = 'It should be {"sessions": [{"session_id": 1, "utterances": [{"utter_index": 0, ...}]}]}.'
NULL = msgspec.Raw(b"null")
CONTEXT = -2


@cache
def _entry_shape(fields: tuple[str, ...]) -> type:
    # Answers stay unparsed bytes: most repeat the turn before, and each distinct one is then parsed once.
    answers = [(name, msgspec.Raw, NULL) for name in fields]
    turn: Any = msgspec.defstruct("Turn", [("utter_index", int), *answers], gc=False)
    session: Any = msgspec.defstruct("Session", [("session_id", int | str), ("utterances", list[turn])])
    return msgspec.defstruct("Entry", [("sessions", list[session])])


def read_answers(
    file: File, items: Items, fields: tuple[str, ...], findings: Findings, partial: bool = False
) -> tuple[Indices, dict[str, list[bytes]]]:
    """Which items the entry has (for `align.spread`), and those items' fields as JSON; null where absent.

    Utterances that are only context are ignored, and may be left out.
    """
    sessions = read_json(file, _entry_shape(fields), SHAPE).sessions
    known = _turn_rows(items)
    turns: list[Any] = []
    names: list[str] = []
    found: list[int] = []
    for session in sessions:
        name = session_name(session.session_id)
        row_of = known.get(name, {}).get
        found += [row_of(turn.utter_index, -1) for turn in session.utterances]
        names += [name] * len(session.utterances)
        turns += session.utterances
    item_of_turn = np.array(found, dtype=np.intp)
    kept = np.flatnonzero(item_of_turn != CONTEXT)
    if turns and not len(kept):
        raise input_error(
            file.name, "has only utterances that are not scored", "Check the role, and the track."
        )

    def place(row: int) -> str:
        return f"session {names[kept[row]][:80]}, utterance {turns[kept[row]].utter_index}"

    rows = align.invert(items, item_of_turn[kept], place, findings, partial)
    findings.finish()
    answered = list(map(turns.__getitem__, kept[rows[rows >= 0]].tolist()))
    return rows, {name: list(map(bytes, map(attrgetter(name), answered))) for name in fields}


def has_other_keys(file: File, field: str) -> bool:
    """Whether any utterance of an entry that was read has a key besides its index and `field`."""
    turns = (turn for session in read_json(file)["sessions"] for turn in session["utterances"])
    return any(turn.keys() - {"utter_index", field} for turn in turns)


@per_items
def _turn_rows(items: Items) -> dict[str, dict[int, int]]:
    """The row of each utterance, by session and index, or CONTEXT."""
    rows = {session: dict.fromkeys(map(int, turns), CONTEXT) for session, turns in items.context.items()}
    for row, (session, turn) in enumerate(
        zip(items.attributes["session"], items.attributes["turn"], strict=True)
    ):
        rows[session][int(turn)] = row
    return rows


def write_entry(items: Items, answer: Callable[[int], Mapping[str, Any]], name: str) -> File:
    """An entry with `answer(row)` as each item's fields."""
    sessions: dict[str, list[dict[str, Any]]] = {}
    for row, (session, turn) in enumerate(
        zip(items.attributes["session"], items.attributes["turn"], strict=True)
    ):
        sessions.setdefault(session, []).append({"utter_index": int(turn), **answer(row)})
    listed = [{"session_id": session_id(session), "utterances": turns} for session, turns in sessions.items()]
    return File(name, to_json({"sessions": listed}).encode())
