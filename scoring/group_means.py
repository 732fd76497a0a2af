"""Any metric's plain mean over groups of items, such as languages."""

from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from scoring.counts import LEFT_OUT, Counts, Floats, Metric, Tally, membership
from scoring.items import Column
from scoring.metrics import ratio
from scoring.ranking import defined

MEAN = ":mean"
GROUPS = ":groups"
"""The name under which an entry's counts hold `group_tally`."""


def group_tally(groups: Column[str]) -> Tally:
    """Each item's group. It travels with the counts, so they alone give the mean, on any of their rows."""
    keys, codes = np.unique(np.array(groups.values, object), return_inverse=True)
    return Tally(tuple(keys), 1, membership(codes[groups.codes], len(keys)).T.tocsr())


def with_groups(counts: Counts, groups: Column[str], left_out: Collection[str] = ()) -> Counts:
    """An entry's counts, which then tell each item's group, and the groups that the entry leaves out."""
    tallies = {**counts.tallies, GROUPS: group_tally(groups)}
    if left_out:
        is_absent = np.array([name in left_out for name in groups.values])[groups.codes]
        tallies[LEFT_OUT] = tallies[GROUPS].only(is_absent).take(np.arange(len(groups)))
    return Counts(tallies)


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

    def score_items(self, counts: Counts) -> float:
        scores = self.of.settle(self.of.scores_by_group(counts, groups_of(counts)))
        return float(self.settle(ratio(scores.sum(), np.array(len(scores)))))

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
        "name": metric.name + MEAN,
        "title": f"{metric.title}, mean over groups",
        "description": f"{metric.description} Each group is scored alone, and all groups count the same.",
    }
    return GroupMean(**same, of=metric)


def with_means(metrics: Mapping[str, Metric]) -> dict[str, Metric]:
    return {**metrics, **{mean.name: mean for mean in map(group_mean, metrics.values())}}


def prefer_mean(name: str, metrics: Container[str]) -> str:
    """What ranks unless someone chooses: where there are groups, each counts alike."""
    return name + MEAN if name + MEAN in metrics else name


def score_groups(metrics: Mapping[str, Metric], counts: Counts) -> dict[str, dict[str, float | None]]:
    """By group and metric, for the groups that the entry has."""
    if GROUPS not in counts.tallies:
        return {}
    groups = groups_of(counts)
    scores = {
        name: metric.settle(metric.scores_by_group(counts, groups)).tolist()
        for name, metric in metrics.items()
        if not isinstance(metric, GroupMean)
    }
    return {
        group: {name: defined(values[place]) for name, values in scores.items()}
        for place, group in enumerate(groups.values)
        if group not in counts.left_out
    }


def by_metric(groups: Mapping[str, Mapping[str, float | None]]) -> dict[str, dict[str, float | None]]:
    """`score_groups`, by metric first."""
    metrics = next(iter(groups.values()), ())
    return {metric: {group: scores[metric] for group, scores in groups.items()} for metric in metrics}
