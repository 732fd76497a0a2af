"""Where the relevant documents stand in ranked lists."""

from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from scoring.counts import Floats
from scoring.items import Indices, Labels, per_items
from scoring.tasks.ranked_lists import grades_of


class Hits(NamedTuple):
    """The relevant documents that were found, by query and then by rank."""

    rows: Indices
    ranks: Indices
    grades: Indices
    queries: int

    @property
    def numbers(self) -> Indices:
        """Of each hit among its query's, from 1."""
        return np.arange(len(self.rows)) - np.searchsorted(self.rows, self.rows) + 1

    def at_least(self, grade: int) -> "Hits":
        kept = self.grades >= grade
        return Hits(self.rows[kept], self.ranks[kept], self.grades[kept], self.queries)

    def total(self, numbers: Any) -> Floats:
        """Per query, from a number per hit."""
        return np.bincount(self.rows, np.broadcast_to(numbers, len(self.rows)), self.queries).astype(float)

    def gain(self, depth: float) -> Floats:
        return self.total(self.grades * (self.ranks <= depth) / np.log2(self.ranks + 1))


def score_hits(found: Hits, best: Hits, measure: str, depth: float, lowest_grade: int) -> Floats:
    """Per query, over the ranks up to `depth`. `best` are the hits of a perfect entry.

    As in trec_eval, nDCG gains from the grades below `lowest_grade` too.
    """
    if measure == "ndcg":
        return found.gain(depth) / np.maximum(best.gain(depth), 1)
    found, best = found.at_least(lowest_grade), best.at_least(lowest_grade)
    is_read = found.ranks <= depth
    if measure == "mrr":
        return found.total(is_read * (found.numbers == 1) / found.ranks)
    if measure == "precision":
        return found.total(is_read) / depth
    credit = found.numbers / found.ranks if measure == "map" else 1
    return found.total(is_read * credit) / np.maximum(best.total(1), 1)


def find_hits(gold: Labels, predicted: Labels) -> Hits:
    lists = list(without_grades(predicted))
    graded = map(map, map(attrgetter("get"), _grades(gold)), lists, repeat(repeat(0)))
    return _hits(np.fromiter(chain.from_iterable(graded), np.intp), np.fromiter(map(len, lists), np.intp))


@per_items
def best_hits(gold: Labels) -> Hits:
    """Those of a perfect entry."""
    grades = np.fromiter(chain.from_iterable(map(dict.values, _grades(gold))), np.intp)
    hits = _hits(grades, np.fromiter(map(len, _grades(gold)), np.intp))
    return hits._replace(grades=grades[np.lexsort([-grades, hits.rows])])


@per_items
def find_relevant(gold: Labels) -> frozenset[str]:
    """The documents that are relevant to any query."""
    return frozenset(chain.from_iterable(_grades(gold)))


def without_grades(labels: Labels) -> Labels:
    """The gold may be scored like an entry."""
    if tuple not in set(map(type, chain.from_iterable(labels.values))):
        return labels
    return labels.map(lambda label: tuple(grades_of(label)) or label)


def _hits(grades: Indices, lengths: Indices) -> Hits:
    places, ends = np.flatnonzero(grades), lengths.cumsum()
    rows = np.searchsorted(ends, places, side="right")
    return Hits(rows, places - (ends - lengths)[rows] + 1, grades[places], len(lengths))


@per_items
def _grades(gold: Labels) -> list[dict[str, int]]:
    return list(map(list(map(grades_of, gold.values)).__getitem__, gold.codes.tolist()))
