"""Writing CSV in which users' text stays text. It needs no pandas, so the site's pages can use it."""

import csv
import io
import re
from collections.abc import Iterable

from scoring.files import File

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")

Rows = Iterable[Iterable[object]]


def format_csv(columns: Iterable[object], rows: Rows) -> str:
    """Full precision. Text that a spreadsheet would run gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_escape, row) for row in (columns, *rows))
    return text.getvalue()


def write_csv(name: str, columns: Iterable[object], rows: Rows) -> File:
    """With a byte order mark, by which Excel knows UTF-8."""
    return File(name, format_csv(columns, rows).encode("utf-8-sig"))


def _escape(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
