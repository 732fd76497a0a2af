"""Subsets of a pool as bit masks: bit r stands for the entry of rank r."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats, Metric
from scoring.ranking import TIE, ranks

Words = NDArray[np.uint64]
"""Masks shaped (masks, words), lowest word first, for pools of any size."""


class Scored(NamedTuple):
    subset: int
    value: float
    """Its merit."""


def merits(metric: Metric, scores: Floats) -> Floats:
    """Scores as a search compares them: more is better, and an undefined one is below all others."""
    return (
        np.where(np.isnan(scores), -np.inf, metric.scale.sign * scores) if metric.can_be_undefined else scores
    )


def ranks_in(subset: int) -> list[int]:
    return [rank for rank in range(subset.bit_length()) if subset >> rank & 1]


def as_words(masks: Sequence[int], words: int) -> Words:
    data = b"".join(mask.to_bytes(8 * words, "little") for mask in masks)
    return np.frombuffer(data, "<u8").reshape(len(masks), words).copy()


def as_integers(masks: Words) -> list[int]:
    return [
        int.from_bytes(row, "little")
        for row in masks.astype("<u8").view(f"V{8 * masks.shape[1]}").ravel().tolist()
    ]


def best_of(candidates: Iterable[Scored]) -> Scored:
    """The highest value; ties go to the fewest members, then to the better ranked."""
    candidates = list(candidates)
    found = ranks([candidate.value for candidate in candidates], lower_is_better=False)
    tied = [candidate for candidate, rank in zip(candidates, found, strict=True) if rank == 1] or candidates
    return min(tied, key=lambda candidate: (candidate.subset.bit_count(), ranks_in(candidate.subset)))


def best_in_run(first: int, values: Floats) -> Scored:
    """The best of the subsets `first`, `first` + 1, …, whose values these are."""
    best = values.max()
    tied = first + np.flatnonzero(values >= best - TIE * abs(best))
    sizes = np.bitwise_count(tied)
    smallest = tied[sizes == sizes.min()].tolist()
    return best_of(Scored(subset, float(values[subset - first])) for subset in smallest)
