"""Simple systems for a board to measure its entries against. None is given the gold, or uses a later turn."""

from collections.abc import Callable
from pkgutil import resolve_name

from scoring.findings import input_error, quote
from scoring.items import Items, Labels
from scoring.tasks import BUILT_IN, task_class
from scoring.tasks.base import Task


def has_baseline(task_name: str) -> bool:
    return bool(task_class(task_name).baseline)


def predict(task: Task, items: Items) -> Labels:
    """A label per item, from its public inputs and the task's ontology, training set and dictionaries."""
    if not task.baseline:
        others = ", ".join(filter(has_baseline, BUILT_IN))
        raise input_error("", f"The task {quote(task.name)} has no baseline", f"These do: {others}.")
    # Imported only now, since the site asks `has_baseline` far more often than it needs scikit-learn.
    baseline: Callable[[Task, Items], Labels] = resolve_name(task.baseline)
    return baseline(task, items)
