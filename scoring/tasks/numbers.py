"""Cells and labels as numbers."""

import math
import re
from contextlib import suppress
from functools import partial

import numpy as np

from scoring.counts import Floats
from scoring.findings import Cause, Findings, Place, Remark
from scoring.formats import arrays
from scoring.formats.json import parse_number
from scoring.formats.spelling import unwrapped
from scoring.items import MISSING, Column, Labels

LIMIT = 1e30
"""Sums of squares of larger numbers, and their variances, could overflow."""
DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")
NO_NUMBER = Cause(
    "cells are not numbers",
    f"Write each like 0.25, without a unit or a separator of thousands, and keep it below {LIMIT:g}.",
    fatal=True,
)


def read_numbers(cells: Column[str], place: Place, findings: Findings) -> Column[float]:
    """It raises the findings' errors if a cell has no number."""
    numbers = arrays.to_numbers(arrays.from_texts(cells.values))
    if numbers is not None and np.abs(numbers).max() < LIMIT:
        are_distinct = np.diff(np.sort(numbers)).all()
        return Column(cells.codes, numbers.tolist()) if are_distinct else cells.recode(numbers.tolist())
    # One cell such as 0,25 shows that 1,234 has a decimal comma too.
    has_commas = any(map(DECIMAL_COMMA.fullmatch, cells.values)) and not any("." in c for c in cells.values)
    parsed = findings.read(cells, partial(_parse, comma="." if has_commas else ","), place)
    findings.finish()
    return parsed


def read_array(cells: arrays.Array, place: Place, findings: Findings) -> Floats:
    """Likewise, without making a Python object of each plain number."""
    numbers = arrays.to_numbers(cells)
    if numbers is not None and np.abs(numbers).max() < LIMIT:
        return numbers
    return to_array(read_numbers(arrays.to_column(cells), place, findings))


def to_array(labels: Labels, missing: float = math.nan) -> Floats:
    """Labels that are numbers, with `missing` for each item that an entry leaves out."""
    try:
        numbers = np.fromiter(labels.values, np.float64, len(labels.values))
    except TypeError:
        numbers = np.array([missing if one is MISSING else one for one in labels.values], np.float64)
    return numbers[labels.codes]


def _parse(cell: str, remarks: list[Remark], comma: str) -> float:
    with suppress(ValueError):
        plain = unwrapped(cell).replace("\N{MINUS SIGN}", "-").replace(",", comma)
        if abs(number := parse_number(plain)) < LIMIT:
            return number
    remarks.append(Remark(NO_NUMBER, cell))
    return 0.0
