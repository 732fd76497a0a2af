"""The metrics of a gold version as its task declares them, with their direction and format."""

from leaderboard.models import Board, Gold
from leaderboard.services.gold import loading
from scoring.counts import Metric
from scoring.tasks import task_class


def get_metrics(gold: Gold) -> dict[str, Metric]:
    declared = task_class(gold.task).metrics
    if any(name not in declared for name, _ in gold.metrics):
        # Reading the gold is slow, but only a task that has seen it knows the metrics that it adds for it.
        declared = loading.open_gold(gold).whole.task.metrics
    return {name: declared[name] for name, _ in gold.metrics}


def get_ranking_metric(board: Board) -> Metric:
    return get_metrics(board.current)[board.metric]
