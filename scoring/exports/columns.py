"""A table's columns as pages and papers print them, and as CSV."""

from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from scoring.csv_writing import format_csv
from scoring.ranking import ranks
from scoring.scales import Scale

PLAIN = Scale()


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool = False
    mark: str = ""
    """A raised + or −."""


@dataclass(frozen=True)
class PrintedColumn:
    title: str
    numeric: bool
    cells: list[Cell]
    groups: bool = False
    """Whether it names groups of rows, each at its first row."""


def csv_text(table: pd.DataFrame) -> str:
    columns = (table.iloc[:, at] for at in range(table.shape[1]))
    cells = (column.astype(object).where(column.notna(), None).tolist() for column in columns)
    return format_csv(table.columns, zip(*cells, strict=True))


def shown(value: Any, decimals: int = 4) -> str:
    """A value as pages and LaTeX show it: scores with four decimals, counts in thousands."""
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return f"{value:z,.{decimals}f}".replace("-", "−")
    return str(value)


def printed_column(
    column: pd.Series,
    title: str,
    *,
    bold_best: bool = False,
    marks: pd.Series | None = None,
    scale: Scale = PLAIN,
    groups: bool = False,
) -> PrintedColumn:
    """The best value is found at full precision."""
    numeric = pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float")
    best = _best(column, scale) if bold_best else [False] * len(column)
    raised = [""] * len(column) if marks is None else marks.astype(object).fillna("").tolist()
    texts = [shown(value, scale.decimals) for value in column.tolist()]
    if groups := groups and bool(column.duplicated().any()):
        texts = ["" if text == above else text for above, text in pairwise(["", *texts])]
    return PrintedColumn(title, numeric, list(map(Cell, texts, best, raised)), groups)


def _best(column: pd.Series, scale: Scale) -> list[bool]:
    """Where several rows all score the same, none stands out."""
    first = [
        rank == 1 for rank in ranks(column.astype(float).tolist(), lower_is_better=scale.lower_is_better)
    ]
    return [False] * len(first) if len(first) > 1 and all(first) else first
