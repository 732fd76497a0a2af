"""The training set of a baseline."""

from collections import Counter

from scoring.findings import input_error
from scoring.items import Items, Labels
from scoring.reading.gold import read_gold, read_test_set
from scoring.tasks.base import Task


def read_training(task: Task, items: Items) -> tuple[Items, Labels]:
    """It must have texts, as the test set must, and must not be the test set."""
    file = task.options.train
    if file is None:
        raise input_error("", "The baseline learns from a training set", "Give one, in the gold's format.")
    # A task learns things about the gold that it reads, so the training set gets one of its own.
    _, (training, labels, _) = read_test_set(type(task)(task.options), file, read_gold)
    texts, tested = ([inputs.get("text", "") for inputs in side.inputs] for side in (training, items))
    if not any(texts) or not any(tested):
        name = "The test set" if any(texts) else file.name
        raise input_error("", f"{name} has no text for the baseline to read", "Add a column of texts.")
    if Counter(texts) == Counter(tested) or (
        len(set(tested)) >= 20 and "\0".join(tested) in "\0".join(texts)
    ):
        raise input_error(
            file.name, "holds the test set", "A baseline must not see its labels. Train on other data."
        )
    return training, labels
