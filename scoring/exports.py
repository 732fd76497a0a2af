"""Tables as CSV and LaTeX, in which users' text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

LONG = 40
"""A LaTeX table of more rows than this runs over pages."""

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    # Braces keep these from being read as an option of the line break before them, or as a ligature.
    | {special: f"{{{special}}}" for special in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
    }
)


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


def shown(value: Any) -> str:
    """A cell as pages and LaTeX show it: scores with four decimals, counts in thousands."""
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return f"{value:z.4f}".replace("-", "−")
    return str(value)


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def latex_text(text: object) -> str:
    printable = (c for c in " ".join(str(text).split()) if unicodedata.category(c)[0] != "C")
    return re.sub("-(?=-)", "-{}", "".join(printable).translate(_LATEX))


def latex(table: pd.DataFrame, caption: str, *, bold_best: Sequence[str] = ()) -> str:
    """A booktabs table, with the highest value of each column in `bold_best` in bold.

    It needs the packages booktabs and graphicx, and longtable if it is long.
    """
    columns = [table.iloc[:, at] for at in range(table.shape[1])]
    cells = [_latex_cells(column, column.name in bold_best) for column in columns]
    aligned = "".join("r" if is_number(column) else "l" for column in columns) or "l"
    head = ["\\toprule", " & ".join(map(latex_text, table.columns)) + r" \\", "\\midrule"]
    rows = [" & ".join(row) + r" \\" for row in zip(*cells, strict=True)]
    lines = [
        "\\begin{table}[htbp]",
        "\\centering",
        f"\\caption{{{latex_text(caption)}}}",
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
        f"\\begin{{tabular}}{{{aligned}}}",
        *head,
        *rows,
        "\\bottomrule",
        "\\end{tabular}}",
        "\\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cells(column: pd.Series, bold_best: bool) -> list[str]:
    cells = [latex_text(shown(value)) for value in column.tolist()]
    if not bold_best:
        return cells
    best = (column == column.max()).fillna(False)
    return [f"\\textbf{{{cell}}}" if top else cell for cell, top in zip(cells, best, strict=True)]
