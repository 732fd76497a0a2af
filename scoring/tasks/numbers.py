"""Cells and labels as numbers."""

import math
from contextlib import suppress

import numpy as np

from scoring.counts import Floats
from scoring.findings import Cause, Findings, Place, Remark
from scoring.formats.json import parse_number
from scoring.items import MISSING, Column, Labels

LIMIT = 1e30
"""Sums of squares of larger numbers, and their variances, could overflow."""
NO_NUMBER = Cause(
    "cells are not numbers",
    f"Write each like 0.25, without a unit or a separator of thousands, and keep it below {LIMIT:g}.",
    fatal=True,
)


def read_numbers(cells: Column[str], place: Place, findings: Findings) -> Floats:
    """A number per row. It raises the findings' errors if a cell has none."""
    with suppress(ValueError):
        numbers = np.fromiter(map(float, cells.values), np.float64, len(cells.values))
        if (np.abs(numbers) < LIMIT).all():
            return numbers[cells.codes]
    parsed = findings.read(cells, _parse, place)
    findings.finish()
    return np.array(parsed.values)[parsed.codes]


def to_array(labels: Labels, missing: float = math.nan) -> Floats:
    """Labels that are numbers, with `missing` for each item that an entry leaves out."""
    return np.array([missing if one is MISSING else one for one in labels.values], np.float64)[labels.codes]


def _parse(cell: str, remarks: list[Remark]) -> float:
    with suppress(ValueError):
        if abs(number := parse_number(cell.replace("\N{MINUS SIGN}", "-"))) < LIMIT:
            return number
    remarks.append(Remark(NO_NUMBER, cell))
    return 0.0
