"""A baseline's predictions as an entry, as `goldboard baseline` writes it."""

from scoring.baselines import predict
from scoring.files import File
from scoring.testset import TestSet


def baseline(test_set: TestSet, name: str = "baseline.jsonl") -> File:
    """JSON Lines of facts, which `score`, `compare` and `ensemble` take like any other entry."""
    return test_set.write(predict(test_set.task, test_set.items), name)
