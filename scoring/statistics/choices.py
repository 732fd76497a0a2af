"""A user's choice of metric, checked against the task."""

from scoring.counts import Metric
from scoring.findings import input_error
from scoring.group_means import prefer_mean
from scoring.tasks.base import Task


def metric_named(task: Task, name: str | None) -> Metric:
    """None stands for the task's first metric, or its mean over groups."""
    if name is None:
        name = prefer_mean(next(iter(task.metrics)), task.metrics)
    if name not in task.metrics:
        cause = f"The task {task.name!r} has no metric {name!r}"
        raise input_error("", cause, f"Choose one of: {', '.join(task.metrics)}.")
    return task.metrics[name]
