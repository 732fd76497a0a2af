"""The order and the ranks of scores. A score that is None or NaN is undefined, and never ranks."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
Score = float | None

TIE = 1e-12
"""Scores that differ by less than this share of their size differ by rounding alone."""


def defined(score: Score) -> Score:
    """The score as it is stored and shown: None unless it is a finite number."""
    return float(score) if score is not None and math.isfinite(score) else None


def is_better(a: Score, b: Score, *, lower_is_better: bool) -> bool:
    """Whether a ranks above b. Any score is better than an undefined one."""
    first, second = ranks([a, b], lower_is_better=lower_is_better)
    return first is not None and (second is None or first < second)


def ranks(scores: Sequence[Score], *, lower_is_better: bool) -> list[int | None]:
    """Each score's rank, from 1. Ties share the better rank, as in 1, 2, 2, 4."""
    known = {place: score for place, score in enumerate(scores) if score is not None and math.isfinite(score)}
    found: list[int | None] = [None] * len(scores)
    rank, tied = 0, math.nan
    for number, place in enumerate(sorted(known, key=known.__getitem__, reverse=not lower_is_better), 1):
        if not math.isclose(known[place], tied, rel_tol=TIE):
            rank, tied = number, known[place]
        found[place] = rank
    return found


def ranked(
    things: Iterable[T], score: Callable[[T], Score], *, lower_is_better: bool
) -> list[tuple[int | None, T]]:
    """(rank, thing), best first and the undefined last. Ties keep the order in which they were given."""
    given = list(things)
    found = ranks(list(map(score, given)), lower_is_better=lower_is_better)
    return [(found[place], given[place]) for place in _sort_places(found)]


def ordered(things: Iterable[T], score: Callable[[T], Score], *, lower_is_better: bool) -> list[T]:
    """`ranked`, without the ranks."""
    given = list(things)
    found = ranks(list(map(score, given)), lower_is_better=lower_is_better)
    return [given[place] for place in _sort_places(found)]


def _sort_places(found: Sequence[int | None]) -> list[int]:
    return sorted(range(len(found)), key=[rank or len(found) + 1 for rank in found].__getitem__)


def best_per_team(
    things: Iterable[T], score: Callable[[T], Score], team: Callable[[T], Hashable], *, lower_is_better: bool
) -> list[T]:
    """Each team's best, in the order of `ordered`. A team with no defined score keeps its first."""
    return first_per_team(ordered(things, score, lower_is_better=lower_is_better), team)


def first_per_team(things: Iterable[T], team: Callable[[T], Hashable]) -> list[T]:
    first: dict[Hashable, T] = {}
    for thing in things:
        first.setdefault(team(thing), thing)
    return list(first.values())
