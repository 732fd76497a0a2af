"""A table's columns as pages and papers print them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from scoring.ranking import ranks
from scoring.scales import Scale

PLAIN = Scale()


@dataclass(slots=True)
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


def format_value(value: object, decimals: int = 4) -> str:
    """A value as pages and LaTeX show it: scores with four decimals, counts in thousands."""
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:z,.{decimals}f}".replace("-", "−")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "–" if value is None else str(value)


def printed_column(
    column: Iterable[Any],
    title: str,
    *,
    bold_best: bool = False,
    marks: Iterable[str | None] | None = None,
    scale: Scale = PLAIN,
    groups: bool = False,
) -> PrintedColumn:
    """From plain Python values. The best is found at full precision."""
    values = list(column)
    numeric = all(kind in (int, type(None)) or issubclass(kind, float) for kind in set(map(type, values)))
    best = _find_best(values, scale) if bold_best else [False] * len(values)
    raised = [""] * len(values) if marks is None else [mark or "" for mark in marks]
    texts = [format_value(value, scale.decimals) for value in values]
    if groups := groups and len(set(values)) < len(values):
        texts = ["" if text == above else text for above, text in pairwise(["", *texts])]
    return PrintedColumn(title, numeric, list(map(Cell, texts, best, raised)), groups)


def _find_best(scores: list[float | None], scale: Scale) -> list[bool]:
    """Where several rows all score the same, none stands out."""
    first = [rank == 1 for rank in ranks(scores, lower_is_better=scale.lower_is_better)]
    return [False] * len(first) if len(first) > 1 and all(first) else first
