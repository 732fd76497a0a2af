"""Faults of an entry that only the gold's labels show."""

from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from scoring.findings import input_error
from scoring.items import Column, Indices, Label, Labels, per_items

NEIGHBOURS = 6
LEAD = 0.15
"""By what share of the items a shifted entry fits better than at any other distance."""
DEVIATIONS = 4.5
"""How far it lies above chance, in the largest standard deviation that a share can have."""


@per_items
def _codes(gold: Labels) -> dict[Label, int]:
    return {label: code for code, label in enumerate(gold.values)}


def check_shift(name: str, gold: Labels, predicted: Labels, rows: Indices | None = None) -> None:
    """Refuse an entry that fits the gold far better when moved by one row. Only the gold of `rows` counts."""
    size = len(gold) if rows is None else len(rows)
    if size < 10:
        return
    given = np.fromiter(map(_codes(gold).get, predicted.values, repeat(-1)), np.int32)[predicted.codes]

    def agreement(shift: int) -> float:
        same = (np.roll(given, -shift) if shift else given) == gold.codes
        return np.count_nonzero(same if rows is None else same[rows]) / size

    if agreement(0) + LEAD > 1:
        return
    shift = max((1, -1), key=agreement)
    if agreement(shift) <= agreement(0) + LEAD:
        return
    # Labels that repeat in a cycle fit at several distances. The median shows what chance gives.
    others = [agreement(other) for other in range(-NEIGHBOURS, NEIGHBOURS + 1) if other != shift]
    if agreement(shift) > max(max(others) + LEAD, np.median(others) + DEVIATIONS * 0.5 / size**0.5):
        cause = (
            f"seems shifted by one row: most predictions fit the item {'before' if shift > 0 else 'after'}"
        )
        raise input_error(name, cause, "Look for a header or a first row that was added or lost.")


def check_shift_of_numbers(name: str, gold: NDArray, predicted: NDArray, rows: Indices | None) -> None:
    """Numbers are seldom equal, so it compares on which side of their mean they lie."""
    shown = slice(None) if rows is None else rows
    wanted, given = (
        Column((side > np.nansum(side[shown]) / len(side[shown])).astype(np.intp), [False, True])
        for side in (gold, predicted)
    )
    check_shift(name, wanted, given, rows)
