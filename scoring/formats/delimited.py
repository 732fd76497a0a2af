"""Rows of cells separated by tabs, commas or semicolons."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import compress, count

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
from pyarrow import csv as arrow_csv

from scoring.findings import input_error
from scoring.formats import arrays
from scoring.formats.grids import SAMPLE, Grid, Line
from scoring.formats.limits import (
    MAX_CELLS,
    MAX_COLUMNS,
    check_cells,
    check_columns,
    check_line_length,
    check_lines,
)
from scoring.formats.text import split_lines

SPACES = " \t\v\f\x1c\x1d\x1e\x1f"
QUOTED_CELL = re.compile(r'"(?<![^\t\r\n]")((?:[^"\t]|"")*+)"(?![^\t\r\n])')
OPENING_QUOTE = re.compile(r'"(?<![^\t\r\n]")')


def read_delimited(name: str, text: str) -> Grid:
    check_lines(name, text)
    check_line_length(name, text)
    first_lines = [line for line in text[:50_000].splitlines()[: 4 * SAMPLE] if line.strip()][:SAMPLE]
    delimiter = _delimiter(first_lines)
    check_cells(name, text.count(delimiter) if len(text) > MAX_CELLS else 0)
    quoted = '"' in text and (delimiter != "\t" or _quotes_cells(text))
    width = len(next(csv.reader(first_lines, delimiter=delimiter, quotechar='"' if quoted else None), ()))

    data = text.encode()
    if columns := _read_regular(text, data, delimiter, quoted, width):
        numbers = cache(lambda: list(compress(count(1), data.splitlines())))
        return Grid(columns, np.broadcast_to(width, len(columns[0])), lambda row: numbers()[row])
    if not quoted and (grid := _read_unquoted(name, text, delimiter)):
        return grid
    lines = (line for line in _split(name, text, delimiter, quoted) if "".join(line.cells).strip())
    return Grid.of(name, lines, may_leave_off=delimiter == "\t")


def _read_unquoted(name: str, text: str, delimiter: str) -> Grid | None:
    """Rows of any width. None if all are blank."""
    # The last line is empty, and its one cell stands in for those that short rows lack.
    cells, widths = arrays.split(arrays.split_lines(text + "\n"), delimiter)
    cells, starts = arrays.trim(cells), widths.cumsum() - widths
    kept = np.flatnonzero(np.logical_or.reduceat(arrays.filled(cells), starts))
    if not len(kept):
        return None
    starts, widths = starts[kept], widths[kept]
    check_columns(name, width := int(widths.max()))
    check_cells(name, width * len(kept))
    columns = [arrays.take(cells, np.where(at < widths, starts + at, len(cells) - 1)) for at in range(width)]
    return Grid(columns, widths, lambda row: int(kept[row]) + 1, may_leave_off=delimiter == "\t")


def _read_regular(text: str, data: bytes, delimiter: str, quoted: bool, width: int) -> list[arrays.Array]:
    """The columns, if every line is empty or one row of `width` cells. Arrow reads no other text."""
    if not 0 < width <= MAX_COLUMNS or (quoted and (text.count('"') % 2 or f'{delimiter} "' in text)):
        return []
    names = list(map(str, range(width)))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            arrow_csv.ParseOptions(delimiter=delimiter, quote_char=quoted and '"'),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return []
    if not table.num_rows:
        return []
    columns = [c.chunk(0) if c.num_chunks == 1 else pa.concat_arrays(c.chunks) for c in table.columns]
    if quoted and any(arrays.has_match(column, "[\r\n]") for column in columns):
        return []
    if not text.isascii() or any(space in text for space in SPACES if space != delimiter):
        columns = list(map(arrays.trim, columns))
    return columns if np.logical_or.reduce([arrays.filled(column) for column in columns]).all() else []


def _split(name: str, text: str, delimiter: str, quoted: bool) -> Iterator[Line]:
    if not quoted:
        yield from (Line(at, line.split(delimiter)) for at, line in enumerate(split_lines(text), 1))
        return
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in rows:
            yield Line(start, cells)
            start = rows.line_num + 1
    except csv.Error as error:
        longest = csv.field_size_limit()
        cause = f"has a quote that is not closed, or a cell of more than {longest:,} characters"
        hint = 'Put quotes around a whole cell, and write a quote inside it as "".'
        raise input_error(name, cause, hint, f"line {start}") from error


def _delimiter(lines: list[str]) -> str:
    """The one that splits most of the first lines alike. A tab wins, since text seldom has one."""
    if sum("\t" in line for line in lines) * 2 >= len(lines):
        return "\t"

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
        return max(((times, width) for width, times in widths.items()), default=(0, 0))

    found = {mark: agreement(mark) for mark in ",;" if any(mark in line for line in lines)}
    best = max(found, key=found.__getitem__, default="")
    return best if best and found[best][0] * 3 > len(lines) else "\t"


def _quotes_cells(text: str) -> bool:
    """Between tabs, quotes are plain text, unless a program has plainly quoted the cells that need it."""
    cells = QUOTED_CELL.findall(text)
    needed = any('""' in cell or "\n" in cell for cell in cells) or len(cells) >= text.count("\n")
    return needed and not OPENING_QUOTE.search(QUOTED_CELL.sub("", text))
