"""Slot accuracy, which counts the slots that both sides leave unfilled as right."""

import numpy as np

from scoring.counts import Floats, Tally
from scoring.items import Mask
from scoring.metrics import GOLD, RIGHT, TOTAL, ratio
from scoring.tallies import count_cells

WRONG, FILLED, ANSWERED, TURNS = range(4)
"""The numbers behind slot accuracy: the first two per slot, and the last two under a key of their own."""


def slot_accuracy(sums: Floats, listed: int = 0) -> Floats:
    """Over the ontology's `listed` slots or, without any, over those that the gold being scored fills."""
    counted = (sums[..., FILLED] > 0) | bool(listed)
    slots = listed or counted.sum(axis=-1)
    wrong = (sums[..., WRONG] * counted).sum(axis=-1)
    return ratio(sums[..., ANSWERED].sum(axis=-1) * slots - wrong, sums[..., TURNS].sum(axis=-1) * slots)


def count_slots(pairs: Tally, sets: Tally, given: Mask) -> Tally:
    """Slots that both sides leave unfilled are right, so only the wrong ones need to be stored."""
    sets = sets.only(given)
    wrong = (sets.matrix[:, TOTAL::2] - sets.matrix[:, RIGHT::2]).tocoo()
    filled = pairs.matrix[:, GOLD::3].tocoo()
    every = np.arange(len(given))
    rows = [wrong.row, filled.row, every[given], every]
    columns = [4 + wrong.col * 4 + WRONG, 4 + filled.col * 4 + FILLED, ANSWERED, TURNS]
    columns = [np.broadcast_to(column, len(row)) for row, column in zip(rows, columns, strict=True)]
    shape = (len(given), 4 + len(pairs.keys) * 4)
    matrix = count_cells(np.concatenate(rows), np.concatenate(columns), shape)
    return Tally(("", *(f"/{slot}" for slot in pairs.keys)), 4, matrix)
