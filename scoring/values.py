"""Counts from NumPy arrays with one value per item, and the formulas that read their sums.

`where` says which items count. The others may hold anything, even NaN.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from scoring.counts import Floats, Metric, Tally
from scoring.items import Mask
from scoring.metrics import ratio, share

FLAT = 1e-12
"""A variance below this share of the mean square is what rounding leaves of none."""


def columns(*numbers: ArrayLike, where: Mask | None = None, keys: Sequence[str] = ("all",)) -> Tally:
    """Any numbers. Each is shaped (items,), or (items, keys) with `keys`, or is one number for all."""
    table = np.stack(np.broadcast_arrays(*numbers), axis=-1, dtype=np.float64)
    table = table.reshape(len(table), len(keys), len(numbers))
    if where is not None:
        table[~where] = 0
    if not np.isfinite(table).all():
        raise ValueError("An item's value is not a finite number. Refuse it, or leave it out with `where`.")
    if len(keys) > 1:
        table = table[:, sorted(range(len(keys)), key=keys.__getitem__)]
    # Zeros are stored too, since few cells are zero and finding them is slow.
    size, width = len(table), len(keys) * len(numbers)
    places = np.tile(np.arange(width, dtype=np.int32), size), np.arange(size + 1, dtype=np.int32) * width
    return Tally(tuple(sorted(keys)), len(numbers), sparse.csr_array((table.ravel(), *places), (size, width)))


def means(values: ArrayLike, where: Mask | None = None) -> Tally:
    """For `share`, which then gives their mean, and for `root_mean`."""
    return columns(values, 1, where=where)


def ratios(values: ArrayLike, weights: ArrayLike, where: Mask | None = None) -> Tally:
    """For `share`, which then gives Σ value ÷ Σ weight."""
    return columns(values, weights, where=where)


def ratio_metric(
    name: str,
    title: str,
    description: str = "",
    *,
    lower_is_better: bool = False,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    decimals: int = 4,
) -> Metric:
    """Σ value ÷ Σ weight over the tally of the same name, which `means` or `ratios` makes."""
    metric = Metric(name, title, description, name, share, undefined="no item counts")
    return replace(metric, lower_is_better=lower_is_better, bounds=bounds, decimals=decimals)


def root_mean(sums: Floats) -> Floats:
    """RMSE, over the `means` of squared errors."""
    return np.sqrt(np.maximum(share(sums), 0))


def moments(gold: ArrayLike, predicted: ArrayLike, where: Mask | None = None) -> Tally:
    """For `pearson`.

    Each side is brought to a standard centre and spread, which changes no correlation. Sums of squares then
    lose no digits, and a test can swap the items of two entries that answer on different scales.
    """
    x, y = (_standardized(np.asarray(side, np.float64), where) for side in (gold, predicted))
    return columns(1, x, y, x * x, y * y, x * y, where=where)


def _standardized(values: Floats, where: Mask | None) -> Floats:
    counted = slice(None) if where is None else where
    if not values[counted].size:
        return values
    centred = values - np.median(values[counted])
    centred /= np.abs(centred[counted]).max() or 1  # Else the squares in `std` could overflow.
    return centred / (centred[counted].std() or 1)


def pearson(sums: Floats) -> Floats:
    """NaN where either side is constant."""
    n, x, y, xx, yy, xy = np.moveaxis(sums.sum(axis=-2), -1, 0)
    spreads = [
        np.sqrt(np.where(n * squares - total**2 > FLAT * n * np.abs(squares), n * squares - total**2, np.nan))
        for total, squares in ((x, xx), (y, yy))
    ]
    return np.clip(ratio(n * xy - x * y, spreads[0] * spreads[1]), -1, 1)
