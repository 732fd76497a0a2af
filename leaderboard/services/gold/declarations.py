"""The roles of a gold's fields, as they are stored, proposed, and kept through corrections."""

from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse, islice
from typing import Any

from leaderboard.models import StoredFile
from scoring.files import File
from scoring.formats import proposal
from scoring.formats.archives import unpack
from scoring.formats.binary import is_parquet
from scoring.formats.declaration import Declaration
from scoring.formats.grids import Header
from scoring.formats.roles import ITEM_ROLES, PRIVATE, is_heading
from scoring.formats.tables import JSON_START, read_table
from scoring.formats.text import UNICODE, decode, split_lines
from scoring.problems import EXAMPLES, InputError
from scoring.reading.groups import join_declarations
from scoring.reading.parallel_files import arrange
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
    """Whether one declaration can stand for the files of all groups: no field has two roles among them."""
    found = [each.declaration for each in task.group_tasks.values() if each.declaration]
    pairs = {pair for each in found for pair in each.fields.items()}
    widths = {0 if each.header else len(each.fields) for each in found}
    return len(pairs) == len(dict(pairs)) and len(widths) < 2


def outline(task_name: str, file: File, options: Options) -> Declaration | None:
    """A table's fields with the roles that can be told, also of gold that is refused. None if it is no table.

    A role that is in doubt goes to no field, so that a person has to choose.
    """
    kind = task_class(task_name)
    if not issubclass(kind, TableTask):
        return None
    files: dict[str, File] = {}
    with suppress(InputError):
        file, files = arrange(file, unpack(file))
    if found := _outline_file(kind, file, options):
        return found
    groups = [_outline_file(kind, each, options) for each in files.values()]
    return join_declarations(readable) if (readable := list(filter(None, groups))) else None


def _outline_file(kind: type[TableTask], file: File, options: Options) -> Declaration | None:
    answers: dict[str, str] = {}
    doubtful: list[str] = []
    for _ in range(len(kind.roles) + 1):
        task = kind(replace(options, declaration=None, gold_columns={**options.gold_columns, **answers}))
        try:
            table, taken = task.read_gold_table(file)
        except InputError as error:
            answers |= {each.role: each.candidates[0].column for each in error.questions if each.candidates}
            doubtful += [one.column for each in error.questions for one in each.candidates]
        else:
            # A column that may hold the labels must not be proposed as the text that teams get.
            sure = {
                role: [at for at in columns if table.field(at) not in doubtful]
                for role, columns in taken.items()
                if role not in answers
            }
            return proposal.declare(table, sure)
    with suppress(InputError):
        header = Header(lambda cell: is_heading(cell, kind.roles, ()))
        return proposal.declare(read_table(file, header), {})
    return None


def may_have_header(file: StoredFile) -> bool:
    """JSON, Parquet and parallel files name their fields in other ways."""
    with suppress(InputError):
        whole, groups = arrange(read := file.read(), unpack(read))
        members = unpack(next(iter(groups.values()), whole))
        return not all(
            is_parquet(each) or JSON_START.match(each.data[:200].decode("utf-8-sig", "ignore"))
            for each in members
        )
    return True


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
