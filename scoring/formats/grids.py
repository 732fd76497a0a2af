"""Rows of cells from delimited text or a worksheet, and which of them are titles, the header and items."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from scoring.findings import Cause, Findings, input_error
from scoring.formats import arrays
from scoring.formats.limits import check_cells, check_columns, check_rows
from scoring.items import Indices

SAMPLE = 50
TITLE_ROWS = 10

RAGGED = Cause(
    "rows have more cells than the rest", "Put quotes around a cell that holds the separator.", True
)
NAME = re.compile(r"[A-Za-z_][\w.-]*")


class Line(NamedTuple):
    number: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Header:
    """What is known of a file's header before it is read."""

    is_heading: Callable[[str], bool] | None = None
    is_certain: bool = False
    """Whether there is one, whatever its cells are."""
    is_absent: bool = False
    format: int = 2
    """Format 1 takes any text that is not JSON for delimited, and knows a header only by its usual names."""
    rows: int | None = None
    """How many items should follow it."""


@dataclass(frozen=True)
class Grid:
    columns: Sequence[arrays.Array]
    """Trimmed, with an empty cell where a row is too short."""
    widths: Indices
    line: Callable[[int], int]
    may_leave_off: bool = False
    """Whether most rows may lack a last cell. Otherwise a longer row has a separator inside a cell."""

    @classmethod
    def of(cls, name: str, lines: Iterable[Line], may_leave_off: bool) -> "Grid":
        numbers: list[int] = []
        rows = []
        for number, cells in lines:
            check_columns(name, len(cells))
            numbers.append(number)
            rows.append(cells)
        if not rows:
            raise input_error(name, "is empty", "Check that it was saved in full.")
        widths = np.fromiter(map(len, rows), np.intp)
        check_rows(name, len(rows), "lines")
        check_cells(name, int(widths.max()) * len(rows))
        columns = [arrays.trim(arrays.from_texts(column)) for column in zip_longest(*rows, fillvalue="")]
        return cls(columns, widths, numbers.__getitem__, may_leave_off)


def split_header(name: str, grid: Grid, header: Header) -> tuple[list[str], int]:
    """The names of the columns, all empty if there is no header, and the row of the first item."""
    first = zip(*(column[:SAMPLE].to_pylist() for column in grid.columns), strict=True)
    sample = [list(row[:width]) for row, width in zip(first, grid.widths, strict=False)]
    usual = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    start, headed = _first_row(sample, usual, header, len(grid.widths))
    names = sample[start] if headed else [""] * grid.widths[start:].max()
    start += headed

    width = len(names) if headed or grid.may_leave_off else usual
    spilled = np.flatnonzero(sum(arrays.filled(column)[start:] for column in grid.columns[width:]))
    findings = Findings(name)
    findings.add_rows(RAGGED, spilled.tolist(), lambda row: f"line {grid.line(start + row)}")
    findings.finish()
    return names, start


def _first_row(rows: Sequence[Sequence[str]], usual: int, header: Header, size: int) -> tuple[int, bool]:
    """Where the table starts below any title rows, and whether it starts with a header."""
    filled = [list(filter(None, row)) for row in rows]
    # A class may be called "question" too, but then it is likely to recur.
    seen = Counter(cell for cells in set(map(frozenset, filled)) for cell in cells)

    def is_known(cell: str) -> bool:
        return header.is_heading is not None and seen[cell] == 1 and header.is_heading(cell)

    def has_room(start: int) -> bool:
        return header.rows in (None, size - start - 1)

    # pandas numbers the columns that have no names.
    is_numbered = filled[0] == list(map(str, range(len(filled[0])))) and len(rows[0]) == usual
    if is_numbered and header.rows == size - 1 and (not rows[0][0] or all(seen[c] == 1 for c in filled[0])):
        return 0, True
    for start, cells in enumerate(filled[:TITLE_ROWS]):
        # pandas leaves the heading of its index empty.
        indexed = len(rows[start]) == usual == len(cells) + 1 and not rows[start][0]
        if len(set(filter(is_known, cells))) + indexed >= 2 and not any(map(str.isdecimal, cells)):
            return start, True

    def is_title(start: int) -> bool:
        alone = len(filled[start]) == 1 and len(filled[-1]) > 1
        return alone or len(rows[start]) < min(usual, 3)

    tops = range(min(len(rows), TITLE_ROWS))
    start = next((start for start in tops if not is_title(start)), 0)
    if len(filled[-1]) == 1:
        start = next((row for row in tops if is_known(filled[row][0]) and has_room(row)), start)
    cells = filled[start]
    numbers = list(filter(str.isdecimal, cells))
    # Classes may be numbered, with a column each.
    names_classes = header.format > 1 and len(set(numbers)) > 1 and is_known(cells[0])
    is_named = names_classes or (any(map(is_known, cells)) and not numbers)
    is_unusual = (
        header.format > 1
        and not header.is_absent
        and has_room(start)
        and _stands_out(rows[start], rows[start + 1 :])
    )
    return start, header.is_certain or is_named or (is_unusual and all(seen[cell] == 1 for cell in cells))


def _stands_out(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Whether a row has only names, above a column that has nearly none, such as numbers or sentences."""
    if len(first) < 2 or len(rest) < 3 or not all(map(NAME.fullmatch, first)):
        return False
    columns = [column for column in zip(*rest, strict=False) if all(column)]
    return any(sum(bool(NAME.fullmatch(cell)) for cell in column) * 20 < len(rest) for column in columns)
