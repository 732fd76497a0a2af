"""Turns as items: the gold's turns become them, and an entry's turns are matched to them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from scoring.dialogue.turns import Turns
from scoring.findings import Cause, Findings, quote
from scoring.formats import align, doubts
from scoring.formats.table_items import within_groups
from scoring.formats.tables import Table
from scoring.items import Column, Indices, Items, input_texts, occurrences
from scoring.problems import EXAMPLES, AmbiguousColumn, Candidate, InputError

SAME_TURN = Cause("turns are there twice", "Give each turn an id of its own.", fatal=True)


def turn_items(turns: Turns, inputs: Sequence[Mapping[str, Any]], findings: Findings) -> Items:
    """Without ids, turns are numbered from 0: within their dialogue, or else within the file."""
    keys, role = dict(turns.keys), "session" if "session" in turns.keys else "id"
    attributes = {"group": Column.of(keys["group"])} if "group" in keys else {}
    if attributes and role in keys:
        prefixed = within_groups(keys["group"], keys[role])
        if len(set(prefixed)) > len(set(keys[role])):
            attributes["block"], keys[role] = Column.of(keys[role]), prefixed
    sessions, numbers = keys.get("session"), keys.get("turn")
    ids = keys.get("id") or list(map(str, range(turns.size)))
    context: dict[str, dict[str, Mapping[str, Any]]] = {}
    if sessions:
        numbers = numbers or keys.get("id") or [str(n - 1) for _, n in occurrences(sessions)]
        ids = [f"{session}:{number}" for session, number in zip(sessions, numbers, strict=True)]
        attributes |= {"session": Column.of(sessions), "turn": Column.of(numbers)}
        # A live run follows this order, whatever the file's.
        by_number = all(map(str.isdecimal, numbers))
        for row in sorted(
            range(turns.size), key=lambda r: (len(numbers[r]), numbers[r]) if by_number else ()
        ):
            context.setdefault(sessions[row], {})[numbers[row]] = inputs[row]
    align.check_unique(ids, SAME_TURN, turns.place, findings)
    return Items(ids, inputs, attributes, input_texts(inputs), context)


def keys_of(items: Items, row: int, named: Mapping[str, str]) -> dict[str, Any]:
    """What names an item in the inputs and the sample entry, under the usual keys or those `named`."""
    if "session" not in items.attributes:
        return {named.get("id", "id"): items.ids[row]}
    turn = items.attributes["turn"][row]
    is_number = turn.isdecimal() and len(turn) < 16 and str(int(turn)) == turn
    return {
        named.get("session", "dialogue_id"): items.attributes["session"][row],
        named.get("turn", "turn_id"): int(turn) if is_number else turn,
    }


def match_turns(
    turns: Turns, items: Items, findings: Findings, partial: bool, accepted: bool
) -> tuple[Indices, str]:
    """Each item's row in the entry (-1 in a partial one), and what the match went by."""
    sessions, given = items.attributes.get("session"), _find_keys(turns, items)
    expected: Sequence[Hashable]
    found: Sequence[Hashable]
    if sessions and "session" in given:
        expected = list(zip(sessions, items.attributes["turn"], strict=True))
        if numbers := given.get("turn") or given.get("id"):
            way, found = "dialogue and turn", list(zip(given["session"], numbers, strict=True))
        else:
            order = {session: dict(enumerate(known, 1)) for session, known in items.context.items()}
            places = occurrences(given["session"])
            way, found = "order within dialogue", [(s, order.get(s, {}).get(n)) for s, n in places]
    elif "id" in given:
        way, expected, found = "id", items.ids, given["id"]
    else:
        if not accepted:
            _check_order(turns, items)
        return align.by_position(items, turns.size, findings), "position"
    return align.match(items, expected, found, turns.place, findings, partial), way


def _find_keys(turns: Turns, items: Items) -> Mapping[str, list[str]]:
    """Where groups share their dialogues' names, a field of the entry may tell each turn's group."""
    role, groups = "session" if "session" in turns.keys else "id", items.attributes.get("group")
    known = items.context if role == "session" else items.ids
    if groups and role in turns.keys and set(known).isdisjoint(turns.keys[role]):
        for values in turns.plain_fields().values():
            if set(values) <= set(groups.values):
                return {**turns.keys, role: within_groups(values, turns.keys[role])}
    return turns.keys


def _check_order(turns: Turns, items: Items) -> None:
    """Refuse to go by position where a field with an unusual name shows another order, or may do."""
    sessions = items.attributes.get("session")
    role, expected = ("session", list(sessions)) if sessions else ("id", list(items.ids))
    fields = turns.plain_fields()
    for name, values in fields.items():
        if values != expected and sorted(values) == sorted(expected):
            cause = f"is in another order than the test set, going by its field {quote(name)}"
            hint = f"Name it as the sample entry does, or choose it as the entry column for {role}."
            candidates = (Candidate(name, tuple(values[:EXAMPLES])),)
            raise InputError(AmbiguousColumn(turns.file, cause, hint, role=role, candidates=candidates))
    public = ([inputs.get(name) for inputs in items.inputs] for name in fields)
    if not any(values in (expected, own) for values, own in zip(fields.values(), public, strict=True)):
        table = Table(turns.file, list(fields), turns.size, list(fields.values()), turns.place)
        doubts.check_order(table, {}, items, ())
