"""The roles of a gold's fields, as they are stored, proposed, and kept through corrections."""

from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse, islice
from typing import Any

from leaderboard.models import StoredFile
from scoring.files import File
from scoring.formats import proposal
from scoring.formats.archives import unpack
from scoring.formats.declaration import Declaration
from scoring.formats.grids import Header
from scoring.formats.roles import ITEM_ROLES, PRIVATE, is_heading
from scoring.formats.tables import read_table
from scoring.formats.text import UNICODE, decode, split_lines
from scoring.group_files import name_gold_files, split_files
from scoring.groups import join_declarations
from scoring.problems import EXAMPLES, InputError
from scoring.tasks import task_class
from scoring.tasks.base import Options, Task
from scoring.tasks.table import TableTask


def to_stored(declaration: Declaration | None) -> dict[str, Any]:
    """The fields are pairs, since PostgreSQL does not keep the order of an object's keys."""
    if declaration is None:
        return {}
    return {"fields": list(map(list, declaration.fields.items())), "header": declaration.header}


def from_stored(stored: dict[str, Any]) -> Declaration | None:
    return Declaration(dict(stored["fields"]), stored["header"]) if stored else None


def is_uniform(task: Task) -> bool:
    """Whether one declaration stands for the files of all groups, which may have different classes."""
    spread = {role.name for role in task.roles if role.may_spread} if isinstance(task, TableTask) else set()
    found = [each.declaration for each in task.group_tasks.values() if each.declaration]
    shapes = {
        (each.header, frozenset(pair for pair in each.fields.items() if pair[1] not in (PRIVATE, *spread)))
        for each in found
    }
    return len(shapes) < 2


def outline(task_name: str, file: File, options: Options) -> Declaration | None:
    """A table's fields with the roles that can be told, also of gold that is refused. None if it is no table.

    A role that is in doubt goes to no field, so that a person has to choose.
    """
    kind = task_class(task_name)
    if not issubclass(kind, TableTask):
        return None
    if found := _outline_file(kind, file, options):
        return found
    groups = []
    with suppress(InputError):
        groups = [
            _outline_file(kind, each, options) for each in name_gold_files(split_files(unpack(file))).values()
        ]
    return join_declarations(readable) if (readable := list(filter(None, groups))) else None


def _outline_file(kind: type[TableTask], file: File, options: Options) -> Declaration | None:
    answers: dict[str, str] = {}
    for _ in range(len(kind.roles) + 1):
        task = kind(replace(options, declaration=None, gold_columns={**options.gold_columns, **answers}))
        try:
            table, taken = task.read_gold_table(file)
        except InputError as error:
            answers |= {each.role: each.candidates[0].column for each in error.questions if each.candidates}
        else:
            return proposal.declare(table, {role: taken[role] for role in taken if role not in answers})
    with suppress(InputError):
        header = Header(lambda cell: is_heading(cell, kind.roles, ()))
        return proposal.declare(read_table(file, header), {})
    return None


def list_doubtful_lines(file: StoredFile, found: Declaration | None) -> list[str]:
    """Of a file that is not Unicode, the first lines by which a person can tell if it was read rightly."""
    if found is None or found.encoding in ("", UNICODE):
        return []
    lines = (line for member in unpack(file.read()) for line in split_lines(decode(member)))
    with suppress(InputError):
        return list(islice(filterfalse(str.isascii, lines), EXAMPLES))
    return []


def carry_over(task_name: str, file: File, options: Options, new_task: str) -> Declaration | None:
    """The roles that a person chose under one task, for another. None where a new proposal does better."""
    old, new, chosen = task_class(task_name), task_class(new_task), options.declaration
    if not (chosen and issubclass(old, TableTask) and issubclass(new, TableTask)):
        return None
    if (proposed := outline(task_name, file, options)) and proposed.fields == chosen.fields:
        return None
    known = {role: role for role in (*ITEM_ROLES, *(role.name for role in new.roles if role.is_scored))}
    known[old.roles[0].name] = new.roles[0].name
    return Declaration(
        {name: known.get(role, PRIVATE) for name, role in chosen.fields.items()}, chosen.header
    )


def has_fields(found: Declaration | None, earlier: Declaration) -> bool:
    """Whether a corrected file still has the fields to which the earlier one gave roles."""
    if found is None or found.header != earlier.header:
        return False
    used = {name for name, role in earlier.fields.items() if role != PRIVATE}
    is_numbered = any(map(str.isdecimal, used))
    return list(found.fields) == list(earlier.fields) if is_numbered else used <= found.fields.keys()
