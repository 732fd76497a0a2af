"""Several classes to an item: as a list, as a cell with separators, or as a column for each class."""

import re
from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial

import numpy as np

from scoring.findings import Cause, Findings, Place, Remark
from scoring.formats import probabilities
from scoring.formats.json import LITERAL_STARTS, as_cell, parse_literal, parse_number
from scoring.items import Column
from scoring.tallies import distinct

Names = tuple[str, ...]

SEPARATORS = "|;,"
"""A cell is split at the first of these that its column has."""
DOUBTFUL_SEPARATORS = "#+ "
"""Names have these too, so they separate only where a part is also seen alone."""
NOT_FLAG = Cause(
    "cells are neither 0 nor 1", "Write 1 where the item has the class, and 0 where it does not.", fatal=True
)
NOT_LIST = Cause(
    "cells are not lists of classes", 'Write them as ["joy", "love"] or as joy,love.', fatal=True
)
UNNAMED = Cause(
    "lists of 0 and 1 do not say which class is which", "Give each class a column with its name.", fatal=True
)


def read_flag(cell: str, remarks: list[Remark], threshold: float | None) -> bool:
    """With a threshold, the cell may be a probability."""
    try:
        number = parse_number({"true": "1", "false": "0"}.get(cell.casefold(), cell))
    except ValueError:
        number = -1
    if number in (0, 1) or (threshold is not None and 0 < number < 1):
        return number >= (threshold or 1)
    remarks.append(Remark(NOT_FLAG, cell))
    return False


def read_columns(
    columns: Mapping[str, Column[str]], threshold: float | None, place: Place, findings: Findings
) -> Column[Names]:
    read = partial(read_flag, threshold=threshold)
    codes = np.zeros(len(next(iter(columns.values()))), np.intp)
    sets: list[Names] = [()]
    for name, cells in columns.items():
        flags = findings.read(cells, read, place).where(True)
        used, codes = distinct(codes * 2 + flags, len(sets) * 2)
        sets = [(*sets[code // 2], name) if code % 2 else sets[code // 2] for code in used.tolist()]
    return Column(codes, sets)


def find_joined(names: Sequence[str]) -> list[str]:
    """The cells, among those taken for one class each, that seem to hold several."""
    parts = {name: set(re.split(r"\s*[#,;+|]\s*", re.sub(r"""[]['"]""", "", name))) - {""} for name in names}
    seen = Counter(part for own in parts.values() for part in own)

    def is_joined(name: str) -> bool:
        if len(parts[name]) < 2:
            return " " in name and all(word in parts for word in name.split())
        # Classes such as FOOD#PRICE share their parts.
        return any(part in parts or ("#" not in name and seen[part] > 1) for part in parts[name])

    return list(filter(is_joined, names))


def find_separator(cells: Sequence[str], is_class: Callable[[str], bool]) -> str | None:
    joined = [cell for cell in cells if not cell.startswith(LITERAL_STARTS) and not is_class(cell)]
    alone: Container[str] = set(cells)
    for mark in SEPARATORS + DOUBTFUL_SEPARATORS:
        for parts in (cell.split(mark) for cell in joined if mark in cell):
            is_seen = all(parts) and any(
                part in alone or is_class(part) or part.isdecimal() for part in parts
            )
            if mark in SEPARATORS or is_seen:
                return mark
    return None


def read_cells(
    cells: Column[str],
    separator: str | None,
    is_class: Callable[[str], bool],
    threshold: float | None,
    place: Place,
    findings: Findings,
) -> Column[Names]:
    def read(cell: str, remarks: list[Remark]) -> Names:
        if is_class(cell):
            return (cell,)
        if scores := probabilities.parse(cell):
            return tuple(name for name, score in scores.items() if read_flag(str(score), remarks, threshold))
        if not (cell.startswith(LITERAL_STARTS) and cell.endswith(("]", "}", ")"))):
            return tuple(filter(None, map(str.strip, cell.split(separator) if separator else [cell])))
        try:
            listed = parse_literal(cell)
        except ValueError:
            listed = None
        if listed == {} or (isinstance(listed, list) and set(map(type, listed)) <= {str, int, float, bool}):
            return tuple(filter(None, map(as_cell, listed)))
        remarks.append(Remark(NOT_LIST, cell))
        return ()

    sets = findings.read(cells, read, place)
    are_flags = all(set(names) <= {"0", "1", "true", "false"} for names in sets.values)
    if are_flags and any(len(set(names)) < len(names) or names == ("1", "0") for names in sets.values):
        findings.add(UNNAMED, place(0))
    return sets
