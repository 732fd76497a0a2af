"""Schema-Guided turns as items: the gold's user turns become them, and an entry's are matched to them."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from scoring.dialogue.schema_guided import Turn
from scoring.dialogue.turn_keys import SAME_TURN
from scoring.findings import Cause, Findings, quote
from scoring.formats import align
from scoring.items import Column, Indices, Items, occurrences, per_items

SYSTEM_FIELDS = ("actions", "slots")
"""What is public of a system's frame. Its call to the service would give the state away."""

OTHER_TEXT = Cause(
    "utterances are not those of the test set", "Keep each dialogue's turns as the inputs have them.", True
)


def frame_items(turns: Sequence[Turn], findings: Findings) -> Items:
    ids = [f"{turn.dialogue}:{turn.position}" for turn in turns]
    align.check_unique(ids, SAME_TURN, lambda row: turns[row].place, findings)
    context: dict[str, dict[str, Mapping[str, Any]]] = {}
    for turn in turns:
        context.setdefault(turn.dialogue, {})[str(turn.position)] = _public_fields(turn)
    users = [turn for turn in turns if turn.is_user]
    return Items(
        [name for name, turn in zip(ids, turns, strict=True) if turn.is_user],
        [context[turn.dialogue][str(turn.position)] for turn in users],
        {
            "session": Column.of(turn.dialogue for turn in users),
            "turn": Column.of(str(turn.position) for turn in users),
        },
        [turn.utterance or "" for turn in users],
        context,
    )


def match_user_turns(users: Sequence[Turn], items: Items, findings: Findings, partial: bool) -> Indices:
    """Each item's place in `users`, by order within the dialogue, so that system turns may be left out."""
    given = occurrences(turn.dialogue for turn in users)
    rows = align.match(items, _turn_keys(items), given, lambda row: users[row].place, findings, partial)
    findings.finish()
    others = [
        row
        for row, text in zip(rows.tolist(), items.texts or (), strict=True)
        if row >= 0 and (said := users[row].utterance) and said != text and _plain(said) != _plain(text)
    ]
    findings.add_rows(OTHER_TEXT, others, lambda at: f"{users[at].place}: {quote(users[at].utterance or '')}")
    return rows


@per_items
def services_of(items: Items) -> list[tuple[str, ...]]:
    """The services whose frames each item asks for."""
    return [tuple(frame["service"] for frame in inputs["frames"]) for inputs in items.inputs]


@per_items
def _turn_keys(items: Items) -> list[tuple[str, int]]:
    return occurrences(items.attributes["session"])


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _public_fields(turn: Turn) -> dict[str, Any]:
    shown = () if turn.is_user else SYSTEM_FIELDS
    frames = [
        {"service": service} | {name: msgspec.json.decode(frame[name]) for name in shown if name in frame}
        for service, frame in turn.frames
    ]
    return {
        "speaker": "USER" if turn.is_user else "SYSTEM",
        "utterance": turn.utterance or "",
        "frames": frames,
    }
