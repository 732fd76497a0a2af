"""Any metric's plain mean over groups of items, such as languages."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from scoring.counts import Counts, Floats, Metric, Tally, membership
from scoring.items import Column
from scoring.metrics import ratio
from scoring.ranking import defined

GROUPS = ":groups"
"""The name under which an entry's counts hold `group_tally`."""


def group_tally(groups: Column[str]) -> Tally:
    """Each item's group. It travels with the counts, so they alone give the mean, on any of their rows."""
    keys, codes = np.unique(np.array(groups.values, object), return_inverse=True)
    return Tally(tuple(keys), 1, membership(codes[groups.codes], len(keys)).T.tocsr())


def groups_of(counts: Counts) -> Column[str]:
    tally = counts.tallies[GROUPS]
    return Column(tally.matrix.indices.astype(np.intp), tally.keys)


@dataclass(frozen=True)
class GroupMean(Metric):
    """Every group counts the same, whatever its size. It is undefined if any group's score is."""

    of: Metric = field(kw_only=True)

    @property
    def test(self) -> str:
        return self.of.test

    def score(self, counts: Counts) -> float | None:
        scores = self.of.settle(self.of.scores_by_group(counts, groups_of(counts)))
        return defined(float(self.settle(ratio(scores.sum(), np.array(len(scores))))))

    def scores_by_group(self, counts: Counts, groups: Column[str]) -> Floats:
        """The mean within each of these other groups, such as topics, over the groups that it has."""
        own = groups_of(counts)
        filled, cells = np.unique(groups.codes * len(own.values) + own.codes, return_inverse=True)
        scores = self.of.settle(self.of.scores_by_group(counts, Column(cells, list(map(str, filled)))))
        members = membership(filled // len(own.values), len(groups.values))
        return ratio(members @ scores, members.sum(axis=1))


def group_mean(metric: Metric) -> GroupMean:
    """The metric `NAME:mean`."""
    same: dict[str, Any] = {part.name: getattr(metric, part.name) for part in fields(Metric)}
    same |= {
        "name": f"{metric.name}:mean",
        "title": f"{metric.title}, mean over groups",
        "description": f"{metric.description} Each group is scored alone, and all groups count the same.",
    }
    return GroupMean(**same, of=metric)
