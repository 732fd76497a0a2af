"""The phrases that captions and the methods paragraph share."""

from collections.abc import Sequence

from scoring.analyses.study import MAX_TESTED, Study
from scoring.counts import Metric


def describe_metric(metric: Metric) -> str:
    return metric.title + " (lower is better)" * metric.lower_is_better


def name_test(metric: Metric) -> str:
    return f"paired {metric.test} test"


def name_draws(metric: Metric) -> str:
    """What the metric's test repeats."""
    return "resamples" if metric.test == "bootstrap" else "shuffles"


def describe_limit(study: Study) -> str:
    return f" Only the best {MAX_TESTED} entries are compared." if len(study.systems) > MAX_TESTED else ""


def describe_part(part: str) -> str:
    return "the whole test set" if part == "whole" else f"the {part} part of the test set"


def describe_parts(studies: Sequence[Study]) -> str:
    """Tracks are named only where they differ in this."""
    parts = [describe_part(study.part) for study in studies]
    if len(set(parts)) == 1:
        return parts[0]
    return ", ".join(f"{part} for {study.track}" for part, study in zip(parts, studies, strict=True))
