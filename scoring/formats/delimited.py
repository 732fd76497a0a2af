"""Rows of cells separated by tabs, commas or semicolons, with or without title rows and a header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count, islice, repeat
from typing import Any

import numpy as np

from scoring.findings import Cause, Findings, input_error
from scoring.formats.text import check_lines, split_lines
from scoring.items import Indices

MAX_COLUMNS = 500
MAX_CELLS = 20_000_000
MAX_LINE = 1_000_000
SAMPLE = 50
TITLE_ROWS = 10

RAGGED = Cause(
    "rows have more cells than the rest", "Put quotes around a cell that holds the separator.", True
)
QUOTED_CELL = re.compile(r'"(?<![^\t\r\n]")((?:[^"\t]|"")*+)"(?![^\t\r\n])')
OPENING_QUOTE = re.compile(r'"(?<![^\t\r\n]")')
NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Grid:
    """Rows as one flat list of cells. A list per row would double the time and the memory."""

    cells: list[str]
    widths: Indices
    lines: Sequence[int]
    """The line on which each row starts."""

    @cached_property
    def _starts(self) -> Indices:
        return np.concatenate([[0], np.cumsum(self.widths)])

    def row(self, row: int) -> list[str]:
        return self.cells[self._starts[row] : self._starts[row + 1]]

    def column(self, column: int) -> list[str]:
        """With an empty cell for each row that is too short."""
        if column < self.widths.min() == self.widths.max():
            return self.cells[column :: self.widths[0]]
        places = np.where(self.widths > column, self._starts[:-1] + column, -1).tolist()
        return [self.cells[place] if place >= 0 else "" for place in places]

    def below(self, row: int) -> "Grid":
        return Grid(self.cells[self._starts[row] :], self.widths[row:], self.lines[row:]) if row else self


def read_grid(name: str, text: str, is_heading: Callable[[str], bool] | None) -> tuple[list[str], Grid]:
    """The header, which is empty if there is none, and the rows below it.

    `is_heading` tells a header's cells from data. Without it, there must be a header.
    """
    check_lines(name, text)
    _check_line_length(name, text)
    delimiter = _delimiter(text)
    check_cells(name, text.count(delimiter) if len(text) > MAX_CELLS else 0)
    plain = delimiter == "\t" and not _quotes_cells(text)
    grid = _split_at_tabs(text) if plain else _split_quoted(name, text, delimiter)
    if not grid.lines:
        raise input_error(name, "is empty", "Check that it was saved in full.")
    if grid.widths.max() > MAX_COLUMNS:
        raise input_error(
            name, f"has a row of more than {MAX_COLUMNS} cells", "Give each item a line of its own."
        )
    check_cells(name, int(grid.widths.max()) * len(grid.lines))

    sample = list(map(grid.row, range(min(len(grid.lines), SAMPLE))))
    usual = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    start, headed = _first_row(sample, usual, is_heading)
    header = [cell.strip() for cell in sample[start]] if headed else []
    grid = grid.below(start + headed)

    # Between tabs, a last cell may be left off; elsewhere a longer row has a separator inside a cell.
    width = len(header) or (MAX_COLUMNS if delimiter == "\t" else usual)
    ragged = [
        row for row in np.flatnonzero(grid.widths > width).tolist() if "".join(grid.row(row)[width:]).strip()
    ]
    findings = Findings(name)
    findings.add_rows(RAGGED, ragged, lambda row: f"line {grid.lines[row]}")
    findings.finish()
    return header, grid


def check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise input_error(
            name, f"has more than {MAX_CELLS:,} cells", "Leave out the columns that are not scored."
        )


def _check_line_length(name: str, text: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE:
        end = max(text.rfind(mark, start, start + MAX_LINE + 1) for mark in "\r\n")
        if end < 0:
            line = text.count("\n", 0, start) + 1
            raise input_error(
                name,
                f"has a line of more than {MAX_LINE:,} characters",
                "Give each item a line.",
                f"line {line}",
            )
        start = end + 1


def _delimiter(text: str) -> str:
    """The one that splits most of the first lines alike. A tab wins, since text seldom has one."""
    lines = [line for line in text[:50_000].splitlines() if line.strip()][:SAMPLE]
    if sum("\t" in line for line in lines) * 2 >= len(lines):
        return "\t"

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
        return max(((times, width) for width, times in widths.items()), default=(0, 0))

    best = max(",;", key=agreement)
    return best if agreement(best)[0] * 3 > len(lines) else "\t"


def _quotes_cells(text: str) -> bool:
    """Between tabs, quotes are plain text, unless a program has plainly quoted the cells that need it."""
    if '"' not in text:
        return False
    cells = QUOTED_CELL.findall(text)
    needed = any('""' in cell or "\n" in cell for cell in cells) or len(cells) >= text.count("\n")
    return needed and not OPENING_QUOTE.search(QUOTED_CELL.sub("", text))


def _split_at_tabs(text: str) -> Grid:
    lines = split_lines(text)
    filled = list(map(str.strip, lines))
    rows = list(compress(lines, filled))
    widths = np.fromiter(map(str.count, rows, repeat("\t")), np.intp) + 1
    return Grid("\t".join(rows).split("\t"), widths, list(compress(count(1), filled)))


def _split_quoted(name: str, text: str, delimiter: str) -> Grid:
    def reader() -> Any:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)

    def starts() -> Iterator[int]:
        rows = reader()
        yield 1
        yield from (rows.line_num + 1 for _ in rows)

    try:
        whole = reader()
        rows = list(whole)
    except csv.Error as error:
        line = 1
        with suppress(csv.Error):
            for start in starts():
                line = start
        cause = (
            f"has a quote that is not closed, or a cell of more than {csv.field_size_limit():,} characters"
        )
        hint = 'Put quotes around a whole cell, and write a quote inside it as "".'
        raise input_error(name, cause, hint, f"line {line}") from error
    lines = range(1, len(rows) + 1) if whole.line_num == len(rows) else islice(starts(), len(rows))
    filled = list(map(str.strip, map("".join, rows)))
    rows = list(compress(rows, filled))
    return Grid(
        list(chain.from_iterable(rows)), np.fromiter(map(len, rows), np.intp), list(compress(lines, filled))
    )


def _first_row(
    rows: Sequence[Sequence[str]], usual: int, is_heading: Callable[[str], bool] | None
) -> tuple[int, bool]:
    """Where the table starts below any title rows, and whether it starts with a header."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    # An intent may be called "question" too, but then it is likely to recur.
    seen = Counter(cell for cells in set(map(frozenset, filled)) for cell in cells)

    def is_known(cell: str) -> bool:
        return is_heading is not None and seen[cell] == 1 and is_heading(cell)

    for start, cells in enumerate(filled[:TITLE_ROWS]):
        # pandas leaves the heading of its index empty.
        indexed = len(rows[start]) == usual == len(cells) + 1 and not rows[start][0].strip()
        if len(set(filter(is_known, cells))) + indexed >= 2 and not any(map(NUMBER.fullmatch, cells)):
            return start, True

    def is_title(start: int) -> bool:
        alone = len(filled[start]) == 1 and len(filled[-1]) > 1
        return alone or len(rows[start]) < min(usual, 3)

    start = next((start for start in range(min(len(rows), TITLE_ROWS)) if not is_title(start)), 0)
    if len(filled[-1]) == 1:
        start = next((row for row, cells in enumerate(filled[:TITLE_ROWS]) if is_known(cells[0])), start)
    cells = filled[start]
    if is_heading is None or (any(map(is_known, cells)) and not any(map(NUMBER.fullmatch, cells))):
        return start, True
    return start, False
