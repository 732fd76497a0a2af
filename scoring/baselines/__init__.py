"""Simple systems for a board to measure its entries against. None is given the gold, or uses a later turn."""

from collections.abc import Callable
from importlib.metadata import EntryPoint

from scoring.findings import input_error, quote
from scoring.items import Items, Labels
from scoring.tasks.base import Task

# Imported on first use, since the site asks `has_baseline` far more often than it needs scikit-learn.
BASELINES = {
    "intent": "scoring.baselines.understanding:predict_intents",
    "intent-slots": "scoring.baselines.understanding:predict_slots",
    "dst-segments": "scoring.baselines.tracker:track",
}


def has_baseline(task_name: str) -> bool:
    return task_name in BASELINES


def predict(task: Task, items: Items) -> Labels:
    """A label per item, from its public inputs and the task's ontology, training set and dictionaries."""
    if not has_baseline(task.name):
        raise input_error(
            "", f"The task {quote(task.name)} has no baseline", f"These do: {', '.join(BASELINES)}."
        )
    baseline: Callable[[Task, Items], Labels] = EntryPoint(task.name, BASELINES[task.name], "").load()
    return baseline(task, items)
