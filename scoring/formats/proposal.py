"""Proposing the roles of the gold's fields, for a person to look at."""

import re
from collections.abc import Mapping, Sequence

from scoring.findings import input_error, quote
from scoring.formats.declaration import Declaration
from scoring.formats.headings import GROUPS, INPUT, PANDAS_INDEX, meaning
from scoring.formats.roles import (
    ITEM_ROLES,
    PRIVATE,
    Assignment,
    Role,
    ask,
    assign_named,
    assign_usual_keys,
    check_unrounded,
    free_columns,
    is_numeric,
    plain_columns,
    sort_by_role,
    spread_columns,
    without_copies,
)
from scoring.formats.tables import Table

PREVIEW_ROWS = 5
OPINIONS = {"stance", "sentiment", "polarity", "opinion", "emotion"}
"""Beside one of these, "target" may be what the opinion is about, and not the label."""
KEY_LIKE = re.compile(r"[^\s.]*\d[^\s.]*")


def propose(
    table: Table, roles: Sequence[Role], named: Mapping[str, str], labelled: bool = True, format: int = 2
) -> Assignment:
    """`format` 1 knows keys only by their usual names, and no further inputs."""
    taken = assign_named(table, roles, named, "gold")
    if table.headed:
        assign_usual_keys(table, taken)
    else:
        taken |= _keys_by_place(table, roles, taken, labelled)
    check_unrounded(table, taken)
    if table.headed:
        _assign_unusual(table, roles, taken, format)
    if labelled:
        _assign_labels(table, roles, taken, format)
    elif table.headed:
        taken["input"] = [*taken.get("input", ()), *plain_columns(table, taken)]
    return taken


def declare(table: Table, taken: Assignment) -> Declaration:
    role_of = {column: role for role, columns in taken.items() for column in columns}
    columns = range(len(table.names))
    heads = [[cell[:200] for cell in table.head(column)[:PREVIEW_ROWS]] for column in columns]
    return Declaration(
        {table.field(column): role_of.get(column, PRIVATE) for column in columns},
        table.headed,
        encoding=table.encoding,
        sample=list(map(list, zip(*heads, strict=True))),
    )


def apply(table: Table, roles: Sequence[Role], declaration: Declaration) -> Assignment:
    scored = [role for role in roles if role.is_scored]
    several = ("input", *(role.name for role in scored if role.may_spread))
    taken: Assignment = {}
    for field, name in declaration.fields.items():
        if name not in (*ITEM_ROLES, *(role.name for role in scored)):
            raise input_error(table.file, f"has no use for the role {quote(name)}", "Choose another.")
        # Where the gold is a file per group, each file may have classes and names of its own.
        may_lack = name in several[1:] or (declaration.is_shared and not field.isdecimal())
        is_elsewhere = may_lack and table.headed and field not in table.names
        if name == PRIVATE or is_elsewhere:
            continue
        if name in taken and name not in several:
            raise input_error(table.file, f"has several fields with the role {name}", "Give it to one.")
        taken.setdefault(name, []).append(table.find(field))
    for role in scored:
        if role.name not in taken and not role.is_optional:
            raise ask(table, role, "gold", [], free_columns(table, taken))
    return taken


def _keys_by_place(table: Table, roles: Sequence[Role], named: Assignment, labelled: bool) -> Assignment:
    """The session or id and the text, which come first in gold without a header."""
    free = plain_columns(table, named)
    plain = [at for at in free[:3] if at < 2 or not _is_shaped(table, at, roles, table.head(free[0]))]
    variety = {column: len(table.array(column).unique()) for column in plain}
    spare = len(plain) - (labelled and roles[0].name not in named and len(free) > bool(table.nested))
    if spare < 1:
        return {}
    if spare == 1 and "text" not in named:
        # Of two columns, the labels are the one that repeats more, or the one of numbers.
        words = [at for at in plain if not is_numeric(table.head(at))] if roles[0].is_number else []
        first = max(words or plain, key=variety.__getitem__)
        role = "id" if all(map(str.isdecimal, table.cells(first))) else "text"
        return {} if role in named else {role: [first]}
    # Taking the labels for the text would hand them out as the public inputs.
    swapped = labelled and len(plain) == 3 and table.size > 10 and variety[plain[1]] < variety[plain[2]]
    if swapped or any(" " in cell for cell in table.cells(plain[0])):
        cause = f"has no header, and its columns are not session, text and {roles[0].name}"
        raise input_error(
            table.file, cause, f"Add a header row that names them, such as: text, {roles[0].name}."
        )
    is_id = "id" not in named and variety[plain[0]] == table.size > 1
    found = {"id" if is_id else "session": [plain[0]]} | ({} if "text" in named else {"text": [plain[1]]})
    return {role: columns for role, columns in found.items() if role not in named}


def _assign_unusual(table: Table, roles: Sequence[Role], taken: Assignment, format: int) -> None:
    """Keys under other names, since entries in another order would be matched by position, and inputs."""

    def free() -> list[int]:
        columns = plain_columns(table, taken)
        return [at for at in columns if not any(role.is_called(table.names[at]) for role in roles)]

    if format > 1 and "session" not in taken:
        taken.pop("turn", None)
    if "id" not in taken and "session" not in taken:
        keys = [at for at in free() if _is_key(table, at, format)]
        taken |= {"id": keys[:1]} if keys else {}
    if format == 1:
        return
    if (
        "id" in taken
        and "session" not in taken
        and "group" not in taken
        and not _is_unique(table, *taken["id"])
    ):
        groups = [at for at in free() if meaning(table.names[at]).plain in GROUPS]
        taken |= {"group": groups[:1]} if groups else {}
    inputs = taken.pop("input", None) or [at for at in free() if INPUT.fullmatch(table.names[at])]
    if not inputs and not taken.keys() & {"id", "session", "text"}:
        sentences = [at for at in free() if _holds_sentences(table, at, roles)]
        inputs = sentences if len(sentences) == 1 else []
    if inputs and "text" not in taken:
        # The text identifies an item, which a sentence does better than an aspect or a speaker.
        taken["text"] = [max(inputs, key=lambda at: all(" " in cell for cell in table.head(at)))]
    if inputs := [at for at in inputs if at not in taken["text"]]:
        taken["input"] = inputs


def _is_key(table: Table, column: int, format: int) -> bool:
    name = table.names[column]
    if column == 0 and name in PANDAS_INDEX:
        return all(map(str.isdecimal, table.cells(0))) and _is_unique(table, 0)
    is_named = meaning(name).plain.endswith(("id", "key")) and not meaning(name).side
    is_first = column == 0 and table.size > 1 and all(map(KEY_LIKE.fullmatch, table.head(0)))
    return format > 1 and (is_named or is_first) and _is_unique(table, column)


def _is_unique(table: Table, column: int) -> bool:
    return len(table.array(column).unique()) == table.size


def _is_shaped(table: Table, column: int, roles: Sequence[Role], texts: Sequence[str] = ()) -> bool:
    return any(role.holds and role.holds(table.head(column), texts) for role in roles)


def _holds_sentences(table: Table, column: int, roles: Sequence[Role]) -> bool:
    """Whether the cells are mostly different, and mostly more than a word or a number."""
    head = table.head(column)
    phrases = {cell for cell in head if " " in cell or not cell.isascii()}
    is_gold = meaning(table.names[column]).side == "gold"
    return len(phrases) * 2 > len(head) > 1 and not is_gold and not _is_shaped(table, column, roles)


def _assign_labels(table: Table, roles: Sequence[Role], taken: Assignment, format: int) -> None:
    for role, columns in zip(roles, sort_by_role(table, roles, taken).values(), strict=True):
        if role.name in taken or not role.is_scored:
            continue
        names = {at: table.names[at] for at in columns}
        usual = [at for at in columns if role.is_called(names[at]) or meaning(names[at]).is_side_only]
        if not role.holds and not role.is_list:
            usual = [at for at in usual if at not in table.nested] or usual
        usual = [at for at in usual if meaning(names[at]).side != "entry"] or usual
        usual = [at for at in usual if meaning(names[at]).plain == role.name] or usual
        if format > 1 and role.has_classes and [names[at].casefold() for at in usual] == ["target"]:
            usual += [at for at in columns if meaning(names[at]).has_word(OPINIONS)]
        rest = [at for at in columns if is_numeric(table.head(at))] if role.is_number else columns
        spread = spread_columns(table, role, columns) if role.may_spread and not usual else []
        choices = [spread] if spread else without_copies(table, [[at] for at in usual or rest])
        if len(choices) == 1:
            taken[role.name] = choices[0]
        elif choices or not role.is_optional:
            raise ask(table, role, "gold", choices, free_columns(table, taken))
