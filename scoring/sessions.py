"""Items as the turns of sessions, in the order in which a running system meets them."""

from collections.abc import Iterator

from scoring.items import Items
from scoring.tasks.base import Turn


def list_turns(items: Items) -> Iterator[Turn]:
    """Every turn of every session in order, those that are only context too."""
    sessions: dict[str, list[int]] = {}
    for row, session in enumerate(items.attributes.get("session") or items.ids):
        sessions.setdefault(session, []).append(row)
    for session, rows in sessions.items():
        if session not in items.context:
            yield from (Turn(session, items.ids[row], items.inputs[row], row) for row in rows)
            continue
        scored = {items.attributes["turn"][row]: row for row in rows}
        for turn, inputs in items.context[session].items():
            if turn in scored:
                yield Turn(session, items.ids[scored[turn]], items.inputs[scored[turn]], scored[turn])
            else:
                yield Turn(session, f"{session}:{turn}", inputs, None)
