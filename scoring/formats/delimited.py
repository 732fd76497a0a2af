"""Rows of cells separated by tabs, commas or semicolons, with or without title rows and a header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, islice
from typing import Any

from scoring.findings import Cause, Findings, refusal
from scoring.formats.text import check_lines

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
    header: Sequence[str] | None
    rows: Sequence[Sequence[str]]
    lines: Sequence[int]
    """The line on which each row starts."""


def read_grid(name: str, text: str, is_heading: Callable[[str], bool] | None) -> Grid:
    """`is_heading` tells a header's cells from data. Without it, there must be a header."""
    check_lines(name, text)
    _check_line_length(name, text)
    delimiter = _delimiter(text)
    check_cells(name, text.count(delimiter) if len(text) > MAX_CELLS else 0)
    rows, lines = _split(name, text, delimiter)
    if not rows:
        raise refusal(name, "is empty", "Check that it was saved in full.")
    widths = set(map(len, rows))
    if max(widths) > MAX_COLUMNS:
        raise refusal(
            name, f"has a row of more than {MAX_COLUMNS} cells", "Give each item a line of its own."
        )
    check_cells(name, max(widths) * len(rows))
    usual = Counter(map(len, rows[:SAMPLE][::-1])).most_common(1)[0][0]
    start, headed = _first_row(rows[:SAMPLE], usual, is_heading)
    header = [cell.strip() for cell in rows[start]] if headed else None
    rows, lines = rows[start + headed :], lines[start + headed :]

    # Between tabs, a last cell may be left off; elsewhere a longer row has a separator inside a cell.
    width = len(header) if header else MAX_COLUMNS if delimiter == "\t" else usual
    if max(widths) > width:
        findings = Findings(name)
        ragged = [line for line, row in zip(lines, rows, strict=True) if "".join(row[width:]).strip()]
        findings.add_rows(RAGGED, ragged, "line {}".format)
        findings.finish()
    return Grid(header, rows, lines)


def check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise refusal(
            name, f"has more than {MAX_CELLS:,} cells", "Leave out the columns that are not scored."
        )


def _check_line_length(name: str, text: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE:
        end = max(text.rfind(mark, start, start + MAX_LINE + 1) for mark in "\r\n")
        if end < 0:
            line = text.count("\n", 0, start) + 1
            raise refusal(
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


def _split(name: str, text: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows that are not blank, and their lines."""
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" and not _quotes_cells(text) else csv.QUOTE_MINIMAL

    def reader() -> Any:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)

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
        mend = 'Put quotes around a whole cell, and write a quote inside it as "".'
        raise refusal(name, cause, mend, f"line {line}") from error
    lines = range(1, len(rows) + 1) if whole.line_num == len(rows) else islice(starts(), len(rows))
    filled = list(map(str.strip, map("".join, rows)))
    return list(compress(rows, filled)), list(compress(lines, filled))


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
        if len(set(filter(is_known, cells))) >= 2 and not any(map(NUMBER.fullmatch, cells)):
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
