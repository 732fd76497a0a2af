"""Joining the test sets of several groups into one, and taking one group's items out again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from scoring.counts import rows_by_group
from scoring.formats.declaration import Declaration
from scoring.items import Column, Indices, Items, concatenate, per_items
from scoring.problems import Note, Problem

MAX_GROUPS = 500


class GroupItems(NamedTuple):
    rows: Indices
    prefixed: Items
    """Under the ids of the whole test set."""
    own: Items
    """Under the ids and sessions that the group's own file has."""


@per_items
def split_items(items: Items) -> dict[str, GroupItems]:
    """By group, in the order of their names."""
    groups, found = items.attributes["group"], {}
    for name, rows in sorted(zip(groups.values, rows_by_group(groups), strict=True)):
        taken = items.take(rows)
        found[name] = GroupItems(rows, taken, _without_prefix(taken, name))
    return found


def join_items(groups: Mapping[str, Items], *, has_ids: bool) -> Items:
    """Ids and sessions that several groups use become `group:id`, and what they share is their block.

    Without `has_ids`, the ids only count the rows, and so tell nothing about the items.
    """
    parts = list(groups.values())
    names = dict.fromkeys(name for items in parts for name in items.attributes)
    attributes = {name: concatenate([_attribute(items, name) for items in parts]) for name in names}
    attributes["group"] = Column(np.repeat(np.arange(len(parts)), list(map(len, parts))), list(groups))
    ids = [name for items in parts for name in items.ids]
    context = {session: turns for items in parts for session, turns in items.context.items()}
    sessions = attributes.get("session")
    sessions_repeat = sessions is not None and len(sessions.values) < sum(
        len(_attribute(items, "session").values) for items in parts
    )
    if sessions_repeat or len(set(ids)) < len(ids):
        if sessions or has_ids:
            attributes.setdefault("block", sessions or Column.of(ids))
        ids = [f"{group}:{name}" for group, items in groups.items() for name in items.ids]
        for name in attributes.keys() & {"session", "segment"} if sessions else ():
            attributes[name] = Column.of(map("{}:{}".format, attributes["group"], attributes[name]))
        context = {f"{g}:{s}": turns for g, items in groups.items() for s, turns in items.context.items()}
    has_texts = any(items.texts for items in parts)
    texts = [text for items in parts for text in items.texts or [""] * len(items)] if has_texts else None
    return Items(ids, [inputs for items in parts for inputs in items.inputs], attributes, texts, context)


def _without_prefix(items: Items, group: str) -> Items:
    prefix = f"{group}:"
    if not all(name.startswith(prefix) for name in items.ids):
        return items
    attributes = dict(items.attributes)
    if "session" in attributes:
        attributes["session"] = attributes["session"].map(lambda name: name.removeprefix(prefix))
    context = {s.removeprefix(prefix): turns for s, turns in items.context.items() if s.startswith(prefix)}
    return replace(
        items, ids=[name[len(prefix) :] for name in items.ids], attributes=attributes, context=context
    )


def join_declarations(declarations: Sequence[Declaration]) -> Declaration:
    """The fields of all files, with the first rows of the file that has most."""
    widest = max(declarations, key=lambda each: len(each.fields))
    fields = {name: role for each in (widest, *declarations) for name, role in each.fields.items()}
    padding = [""] * (len(fields) - len(widest.fields))
    return msgspec.structs.replace(widest, fields=fields, sample=[row + padding for row in widest.sample])


def join_notes(notes: Mapping[str, Iterable[str]]) -> list[str]:
    """Each note once, after the groups that it holds for unless it holds for all."""
    groups: dict[str, list[str]] = {}
    for group, own in notes.items():
        for note in own:
            groups.setdefault(note, []).append(group)
    return [note if len(own) == len(notes) else f"{', '.join(own)}: {note}" for note, own in groups.items()]


def join_errors(errors: Sequence[Problem]) -> list[Problem]:
    """What is said alike of several files, once."""
    alike: dict[tuple[str, str, tuple[str, ...]], list[Problem]] = {}
    for error in errors:
        alike.setdefault((error.cause, error.hint, error.examples), []).append(error)
    return [
        replace(first, file=f"{first.file} and {len(rest)} more") if rest else first
        for first, *rest in alike.values()
    ]


def join_problems(file: str, problems: Mapping[str, Sequence[Problem]]) -> list[Problem]:
    notes = {group: [p.cause for p in own if isinstance(p, Note)] for group, own in problems.items()}
    others = [problem for own in problems.values() for problem in own if not isinstance(problem, Note)]
    return [*others, *(Note(file, note, "") for note in join_notes(notes))]


def _attribute(items: Items, name: str) -> Column[str]:
    return items.attributes.get(name) or Column(np.zeros(len(items), np.intp), [""])
