"""Plain files with a text per line, in which commas, quotes and empty lines all belong to the texts."""

import re
from collections.abc import Callable

from scoring.files import File
from scoring.findings import input_error
from scoring.formats import binary
from scoring.formats.archives import base_name, is_workbook, unpack
from scoring.formats.facts import write_records
from scoring.formats.grids import SAMPLE, TITLE_ROWS
from scoring.formats.limits import check_lines
from scoring.formats.tables import JSON_START
from scoring.formats.text import UNICODE, read_text, split_lines

KEY = re.compile(r'"?([^\s,;"]*\d[^\s,;"]*)"?[,;]')


def as_table(file: File, is_heading: Callable[[str], bool], size: int | None = None) -> File:
    """Such a file as JSON Lines, and any other as it is. `size` is how many texts it should have."""
    members = unpack(file)
    if len(members) != 1 or binary.is_parquet(plain := members[0]) or is_workbook(plain):
        return file
    text, encoding = read_text(File(file.name, plain.data))
    check_lines(file.name, text)
    lines = split_lines(text)
    # Empty lines at the end are texts only where they are needed.
    filled = len(split_lines(text.rstrip()))
    lines = lines[: max(filled, min(size or 0, len(lines) - (not lines[-1])))]
    first = [line for line in lines[:SAMPLE] if line.strip()]
    if JSON_START.match(text) or base_name(plain).endswith(".csv") or _has_columns(first, is_heading):
        return file
    if encoding != UNICODE:
        raise input_error(file.name, "is not Unicode", "Save it as UTF-8.")
    heading = lines.pop(0).strip() if len(lines) != size and is_heading(lines[0].strip()) else "label"
    return write_records(file.name, ({heading: line} for line in lines)) if lines else file


def _has_columns(lines: list[str], is_heading: Callable[[str], bool]) -> bool:
    keys = {key[1] for key in map(KEY.match, lines) if key}
    if max(len(keys), sum("\t" in line for line in lines)) * 2 > len(lines):
        return True
    rows = ([cell.strip('" ') for cell in re.split("[,;]", line[:2000])] for line in lines[:TITLE_ROWS])
    return any(
        len(row) > 1 and sum(map(is_heading, row)) >= 1 + any(" " in cell for cell in row) for row in rows
    )
