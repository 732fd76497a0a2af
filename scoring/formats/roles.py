"""The roles of a task's labels, and which of a table's columns could have each."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from scoring.findings import input_error, quote
from scoring.formats import probabilities
from scoring.formats.headings import CONFIDENCE, KEYS, ROLE_OF, meaning
from scoring.formats.tables import Table
from scoring.problems import EXAMPLES, AmbiguousColumn, Candidate, InputError

PRIVATE = "private"
ITEM_ROLES = (*KEYS, "input", "group", "block", PRIVATE)
LABEL_NAMES = "label labels label_text label_name category class"
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|", re.IGNORECASE)
FLAGS = {"0", "1", "0.0", "1.0", "true", "false"}
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")

Assignment = dict[str, list[int]]
"""The columns of each role. Most roles have one."""


@dataclass(frozen=True)
class Role:
    """One part of what a task scores, such as the intent."""

    name: str
    usual_names: str = LABEL_NAMES
    """Other names for its column, in lower case and with spaces between them."""
    has_classes: bool = False
    """Whether a cell is one of the task's `classes`. An entry may then give probabilities by name."""
    is_number: bool = False
    is_list: bool = False
    """Whether a JSON list reaches the task as JSON. Otherwise its words are joined by spaces."""
    may_spread: bool = False
    """Whether it may take several columns, such as one of 0 and 1 per class."""
    holds: Callable[[Sequence[str], Sequence[str]], bool] | None = None
    """Tells its column under any name, from the first cells and the texts of their rows."""
    is_optional: bool = False
    """Whether gold may lack it. Entries then need none either."""
    is_scored: bool = True
    """False for a column that is only to be passed over, since a related task scores it."""

    def is_called(self, name: str) -> bool:
        return meaning(name).plain in (self.name, *self.usual_names.split())


def is_heading(cell: str, roles: Sequence[Role], names: Container[str]) -> bool:
    """`names` are further ones, in lower case."""
    said = meaning(cell)
    is_usual = said.role or said.is_side_only or any(role.is_called(cell) for role in roles)
    return len(cell) < 200 and (bool(is_usual) or (cell.casefold() in names and not cell.isdecimal()))


def assign_named(table: Table, roles: Sequence[Role], named: Mapping[str, str], side: str) -> Assignment:
    """The columns that a person chose. "label" stands for the task's first role."""
    known = {role.name: role for role in roles}
    found: Assignment = {}
    for name, fields in named.items():
        name = roles[0].name if name == "label" and roles and name not in known else name
        if name not in (*ITEM_ROLES, *known):
            hint = f"Name one of {', '.join([*ITEM_ROLES, *known])}."
            raise input_error("", f"There is no {side} column {quote(name)}", hint)
        role = known.get(name)
        if name in ("input", PRIVATE) or (role and (role.may_spread or role.has_classes)):
            found[name] = table.find_all(fields)
        elif role is None or role.is_scored:
            found[name] = [table.find(fields)]
    return found


def free_columns(table: Table, taken: Assignment) -> list[int]:
    used = {column for columns in taken.values() for column in columns}
    return [column for column in range(len(table.names)) if column not in used]


def plain_columns(table: Table, taken: Assignment) -> list[int]:
    """The free columns that hold something, and no lists or objects."""
    return [at for at in free_columns(table, taken) if at not in table.nested and table.is_filled(at)]


def assign_usual_keys(table: Table, taken: Assignment) -> None:
    for role in KEYS:
        found = [at for at in free_columns(table, taken) if meaning(table.names[at]).role == role]
        found.sort(key=lambda at: list(ROLE_OF).index(meaning(table.names[at]).plain))
        if role not in taken and (filled := list(filter(table.is_filled, found))):
            taken[role] = filled[:1]


def check_unrounded(table: Table, taken: Assignment) -> None:
    """A spreadsheet saves a long id as 1.17E+08, which merges it with its neighbours."""
    for column in [*taken.get("id", ()), *taken.get("session", ())] if table.headed else [0]:
        if table.names and ROUNDED.fullmatch(first := table.head(column)[0]):
            hint = "Format the column as text in the spreadsheet, and fill it in again."
            example = f"{table.place(0)}: {quote(first)}"
            raise input_error(table.file, "has ids that were saved as rounded numbers", hint, example)


def sort_by_role(table: Table, roles: Sequence[Role], taken: Assignment) -> Assignment:
    """The free columns, each under the one role that its name or its form suggests, else under the first."""
    texts = table.head(taken["text"][0]) if "text" in taken else []
    found: Assignment = {role.name: [] for role in roles}
    for column in _whole_fields(table, roles, taken):
        if table.is_filled(column) or any(role.is_called(table.names[column]) for role in roles):
            found[_role_of(table, column, roles, texts).name].append(column)
    first, last = found[roles[0].name], found[roles[-1].name]
    if not table.headed and roles[-1].is_scored and len(roles) > 1 and not last:
        # Without a header, the roles come in their order.
        others = [at for at in first if not is_fractional(table.head(at))]
        if len(others) + (roles[0].name in taken) == 2:
            last.append(others[-1])
            first.remove(others[-1])
    return found


def _role_of(table: Table, column: int, roles: Sequence[Role], texts: Sequence[str]) -> Role:
    head = table.head(column)
    named = next((role for role in roles if role.is_called(table.names[column])), None)
    if named and (named.holds or not any(" " in cell for cell in head)):
        return named
    if probabilities.are_written(head):
        return roles[0]
    shaped = next((role for role in roles if role.holds and role.holds(head, () if named else texts)), None)
    # An unknown structure may be the prediction, so it is not passed over.
    if shaped and not shaped.is_scored and table.headed and head[0].startswith(("{", "[{")):
        shaped = None
    return shaped or named or roles[0]


def _whole_fields(table: Table, roles: Sequence[Role], taken: Assignment) -> Iterator[int]:
    """A JSON object is one field where it is an answer in itself. Otherwise each of its parts is one."""
    wholes = tuple(
        f"{table.names[at]}." for columns in taken.values() for at in columns if at in table.nested
    )
    for column in free_columns(table, taken):
        name = table.names[column]
        if name.startswith(wholes):
            continue
        if column in table.nested and any(other.startswith(f"{name}.") for other in table.names):
            is_named = any(role.holds and role.is_called(name) for role in roles)
            if not is_named and not probabilities.are_written(table.head(column)):
                continue
            wholes += (f"{name}.",)
        yield column


def is_numeric(cells: Sequence[str]) -> bool:
    return any(cells) and all(map(NUMBER.fullmatch, cells))


def is_fractional(cells: Sequence[str]) -> bool:
    return is_numeric(cells) and any(re.search(r"[.,]\d*[1-9]|e-", cell) for cell in cells)


def spread_columns(table: Table, role: Role, among: Iterable[int]) -> list[int]:
    """The columns that together give a number per class, if there are several."""

    def is_class(column: int) -> bool:
        name, head = table.names[column], table.head(column)
        is_other = role.is_called(name) or meaning(name).is_side_only or meaning(name).plain in CONFIDENCE
        # One faulty cell must not hide a class. It is reported when the column is read.
        filled = [cell.casefold() for cell in head if cell]
        numbers = [cell for cell in filled if cell in FLAGS or NUMBER.fullmatch(cell)]
        flags = sum(cell in FLAGS for cell in numbers)
        are_flags = flags * 2 > len(filled) if role.may_spread else flags == len(numbers)
        is_shaped = len(numbers) * 2 > len(filled) and (are_flags or is_fractional(numbers))
        return bool(name) and not is_other and is_shaped

    found = list(filter(is_class, among))
    # Beside "pred_joy" or "p_joy", the column "joy" is likely to be the gold's.
    names = [table.names[at].casefold() for at in found]
    golds = {bare for name in names if (bare := probabilities.class_in(name)) != name}
    if len(golds.intersection(names)) > 1:
        found = [at for at, name in zip(found, names, strict=True) if name not in golds]
    return found if len(found) > 1 else []


def ask(
    table: Table, role: Role, side: str, choices: Sequence[list[int]], others: Sequence[int]
) -> InputError:
    """The question that settles a role: which of the `choices` or, if there is none, of the `others`."""
    candidates = tuple(
        Candidate(
            ",".join(map(table.field, columns)), tuple(c[:80] for c in table.head(columns[0])[:EXAMPLES])
        )
        for columns in (choices or [[column] for column in others])[:50]
    )
    if choices:
        titles = ", ".join(table.title(columns[0]) + "…" * (len(columns) > 1) for columns in choices[:8])
        cause = f"has several columns that could hold the {role.name}: {titles}"
        hint = f"Keep only the one that is meant, or choose it as the {side} column for {role.name}."
    else:
        cause = f"has no column of {role.name.removesuffix('s')}s"
        has = f"Its columns are {', '.join(map(quote, table.names[:20]))}. " if table.headed else ""
        hint = f"{has}Add one with the header {quote(role.name)}."
    return InputError(AmbiguousColumn(table.file, cause, hint, role=role.name, candidates=candidates))


def without_copies(table: Table, choices: Sequence[list[int]]) -> list[list[int]]:
    """Without the columns that only repeat the first."""
    if len(choices) < 2:
        return list(choices)
    first = list(map(table.array, choices[0]))
    return [choices[0], *(other for other in choices[1:] if list(map(table.array, other)) != first)]
