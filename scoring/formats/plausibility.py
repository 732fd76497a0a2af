"""Faults of an entry that only the gold's labels show."""

from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from scoring.findings import input_error
from scoring.items import Column, Indices, Label, Labels, Mask, per_items

NEIGHBOURS = 6
SKILLS = np.r_[np.arange(20) / 20, 0.99]
"""The shares of its items that a system may know. It guesses at the rest."""
LEAST_SKILL = 0.3
"""A system that is weaker at every distance is not taken for shifted, however many items there are."""
EVIDENCE = 8
"""The logarithm of how much likelier a shift must be than none. About 1 in 20,000 guesses gets there."""


@per_items
def _codes(gold: Labels) -> dict[Label, int]:
    return {label: code for code, label in enumerate(gold.values)}


def check_shift(name: str, gold: Labels, predicted: Labels, rows: Indices | None = None) -> None:
    """Refuse an entry that fits the gold far better when moved by one row. Only the gold of `rows` counts."""
    shown = slice(None) if rows is None else rows
    codes = np.fromiter(map(_codes(gold).get, predicted.values, repeat(-1)), np.intp)
    given, wanted = codes[predicted.codes], gold.codes[shown]

    @cache
    def hits(shift: int) -> Mask:
        return (np.roll(given, -shift) if shift else given)[shown] == wanted

    shift = max((0, 1, -1), key=lambda shift: np.count_nonzero(hits(shift)))
    if not shift:
        return
    shares = np.bincount(given + 1)[given + 1] / len(given)

    def fit(shift: int, skills: NDArray = SKILLS) -> float:
        return _weigh(np.roll(shares, -shift)[shown][hits(shift)], len(wanted), skills)

    # An entry may also have its two classes the wrong way round.
    is_swapped = (given[shown] == 1 - wanted) & (len(gold.values) == 2)
    best = fit(shift, SKILLS[SKILLS >= LEAST_SKILL])
    lead = best - max(fit(0), _weigh(shares[shown][is_swapped], len(wanted), SKILLS))
    # Labels that come in a cycle fit at several distances.
    others = (other for other in range(-NEIGHBOURS, NEIGHBOURS + 1) if other != shift)
    if lead > EVIDENCE and all(best - fit(other) > lead / 3 for other in others):
        cause = f"seems shifted by one row: its predictions fit the item {'before' if shift > 0 else 'after'}"
        raise input_error(name, cause, "Look for a header or a first row that was added or lost.")


def _weigh(shares: NDArray, size: int, skills: NDArray) -> float:
    """The log-likelihood of the best skill against guessing, from the entry's share of each hit's label."""
    chances, times = np.unique(shares, return_counts=True)
    of_hits = np.log1p(np.outer(skills, 1 / chances - 1)) @ times
    return float(np.max(of_hits + np.log1p(-skills) * (size - len(shares))))


def check_shift_of_numbers(name: str, gold: NDArray, predicted: NDArray, rows: Indices | None) -> None:
    """Numbers are seldom equal, so it compares on which side of their mean they lie."""
    shown = slice(None) if rows is None else rows
    wanted, given = (
        Column((side > np.nansum(side[shown]) / len(side[shown])).astype(np.intp), [False, True])
        for side in (gold, predicted)
    )
    check_shift(name, wanted, given, rows)
