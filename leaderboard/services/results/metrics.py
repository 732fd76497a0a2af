"""The metrics of a gold version as its task declares them, with their direction and format."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from django.db.models.fields.json import KeyTransform

from leaderboard.models import Board, Gold
from leaderboard.services.gold import loading
from scoring.counts import Metric
from scoring.group_means import with_means
from scoring.outside.metrics import make_metrics
from scoring.scales import Scale
from scoring.tasks import task_class


class MetricInfo(NamedTuple):
    """What pages need of a `Metric`. They cannot take one, since templates call whatever is callable."""

    name: str
    title: str
    scale: Scale
    undefined: str
    test: str

    @property
    def lower_is_better(self) -> bool:
        return self.scale.lower_is_better


def get_metrics(gold: Gold) -> dict[str, Metric]:
    return _get_metrics(gold, gold.created, tuple(name for name, _ in gold.metrics))


@lru_cache(maxsize=1024)
def _get_metrics(gold: Gold, *_identity: object) -> dict[str, Metric]:
    declared: Mapping[str, Metric] = with_means(
        {**task_class(gold.task).metrics, **make_metrics(gold.outside_metrics)}
    )
    if any(name not in declared for name, _ in gold.metrics):
        # Reading the gold is slow, but only a task that has seen it knows the metrics that it adds for it.
        declared = loading.open_gold(gold).whole.task.metrics
    return {name: declared[name] for name, _ in gold.metrics}


def get_ranking_metric(board: Board) -> Metric:
    return get_metrics(board.current)[board.metric]


def describe_metrics(gold: Gold) -> dict[str, MetricInfo]:
    found = get_metrics(gold).items()
    return {name: MetricInfo(name, m.title, m.scale, m.undefined, m.test) for name, m in found}


def describe_ranking_metric(board: Board) -> MetricInfo:
    return describe_metrics(board.current)[board.metric]


def stored_score(part: str, metric: str, column: str = "metrics") -> KeyTransform:
    """For a query that needs one score of each result, and so need not parse them all."""
    return KeyTransform(metric, KeyTransform(str(part), column))
