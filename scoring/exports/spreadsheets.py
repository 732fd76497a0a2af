"""Tables as CSV."""

import csv
import io
import re

import pandas as pd

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def csv_text(table: pd.DataFrame) -> str:
    """Full precision. Text that a spreadsheet would run gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, table.columns))
    columns = (table.iloc[:, at] for at in range(table.shape[1]))
    cells = (map(_csv_cell, column.astype(object).where(column.notna(), None).tolist()) for column in columns)
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue()


def _csv_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
