"""Ways to combine entries' whole labels, for a task's `ensemble_rules`.

A rule takes each member's labels, best member first. A member that leaves an item out has no say in it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Floats
from scoring.items import MISSING, Column, Label, Labels, Mask, answered, concatenate, per_items

LabelRule = Callable[[Sequence[Labels]], Labels]
FUSION_OFFSET = 60
"""The k of reciprocal rank fusion, at its usual value."""
FUSION_UNIT = math.lcm(*range(1, FUSION_OFFSET + 101))
"""It makes the points of the first 100 ranks whole numbers, so that no rounding breaks their ties."""


def per_item(combine: Callable[[list[Label]], Label]) -> LabelRule:
    """A rule, from a function of the labels that one item was given. Items given the same are done once."""

    def rule(members: Sequence[Labels]) -> Labels:
        def label(codes: tuple[int, ...]) -> Label:
            given = (member.values[code] for member, code in zip(members, codes, strict=True))
            answers = [answer for answer in given if answer is not MISSING]
            return combine(answers) if answers else MISSING

        return Column.of(zip(*(member.codes.tolist() for member in members), strict=True)).map(label)

    return rule


def plurality(members: Sequence[Labels]) -> Labels:
    """The label that most members give, even if under half. A tie goes to the best member's."""
    given, size = concatenate(members), len(members[0])
    codes = given.codes.reshape(len(members), size)
    votes = np.array([(codes == own).sum(axis=0) for own in codes]) * answered(given).reshape(codes.shape)
    return given.take(votes.argmax(axis=0) * size + np.arange(size))


def mean(members: Sequence[Labels]) -> Labels:
    """Of numbers, or place by place of tuples of numbers, such as probabilities in a fixed order."""
    return _averaged(members, np.nanmean)


def median(members: Sequence[Labels]) -> Labels:
    """Of the same labels as `mean`."""
    return _averaged(members, np.nanmedian)


@per_items
def _numbers(labels: Labels) -> tuple[Mask, Floats]:
    """Which items have a label, and those labels. An oracle asks for them again and again."""
    is_given = np.array([label is not MISSING for label in labels.values], bool)
    numbers = np.array([label for label in labels.values if label is not MISSING], np.float64)
    where = is_given[labels.codes]
    return where, numbers[is_given.cumsum()[labels.codes[where]] - 1]


def _averaged(members: Sequence[Labels], average: Callable[..., NDArray]) -> Labels:
    given = list(map(_numbers, members))
    shape = max(numbers.shape[1:] for _, numbers in given)
    table = np.full((len(members), len(members[0]), *shape), np.nan)
    for row, (where, numbers) in zip(table, given, strict=True):
        row[where] = numbers.reshape(len(numbers), *shape)
    is_answered = np.any([where for where, _ in given], axis=0)
    averages = average(table[:, is_answered], axis=0).tolist()
    labels = Column.of(map(tuple, averages) if shape else averages)
    codes = np.full(len(is_answered), len(labels.values))
    codes[is_answered] = labels.codes
    return Column(codes, labels.values if is_answered.all() else [*labels.values, MISSING])


@per_item
def reciprocal_rank_fusion(rankings: list[Label]) -> tuple[Hashable, ...]:
    """Each label is a tuple, best first. Rank r earns 1 / (60 + r); a tie goes by the best member's order."""
    earned: dict[Hashable, int] = defaultdict(int)
    for ranking in rankings:
        for candidate, points in zip(ranking, _list_points(len(ranking)), strict=True):
            earned[candidate] += points
    return tuple(sorted(earned, key=earned.__getitem__, reverse=True))


@lru_cache
def _list_points(ranks: int) -> list[int]:
    return [FUSION_UNIT // (FUSION_OFFSET + rank) for rank in range(1, ranks + 1)]
