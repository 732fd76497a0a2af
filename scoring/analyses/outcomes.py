"""What became of each class or span of the gold, and what an entry added."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from scoring import figures
from scoring.analyses import parameters
from scoring.analyses.analysis import Analysis, Reads
from scoring.analyses.facts import paired
from scoring.analyses.study import Study
from scoring.analyses.tables import table_of, title_of
from scoring.breakdowns import OTHER
from scoring.items import Label
from scoring.spans import is_overlap, spans_of

Outcomes = Iterator[tuple[str, str]]
"""A class, and what became of it."""


def class_outcomes(gold: Label, predicted: Label) -> Outcomes:
    for outcome, facts in (
        ("right", gold & predicted),
        ("missed", gold - predicted),
        ("added", predicted - gold),
    ):
        yield from ((fact[1], outcome) for fact in facts)


def span_outcomes(gold: Label, predicted: Label) -> Outcomes:
    gold, predicted = spans_of(gold), spans_of(predicted)
    wrong = predicted - gold
    for span in gold:
        if span in predicted:
            yield span[1], "right"
        elif near := [other[2:] for other in wrong if is_overlap(span, other)]:
            yield span[1], "wrong_type" if span[2:] in near else "wrong_ends"
        else:
            yield span[1], "missed"
    yield from (
        (span[1], "added") for span in wrong if not any(is_overlap(span, other) for other in gold - predicted)
    )


def _table(
    find: Callable[[Label, Label], Outcomes],
    outcomes: tuple[str, ...],
    study: Study,
    entry: str | None = None,
) -> pd.DataFrame:
    system = study.named_or_best(entry)
    pairs, known = paired(study.test_set.gold, system.labels), set(study.task.classes)
    found: Mapping[str, Counter[str]] = defaultdict(Counter)
    for pair, times in zip(pairs.values, np.bincount(pairs.codes).tolist(), strict=True):
        for name, outcome in find(*pair):
            found[name if name in known else OTHER][outcome] += times
    order = sorted(found, key=lambda name: (found[name]["added"] - found[name].total(), name))
    rows = [{"name": name} | {outcome: found[name][outcome] for outcome in outcomes} for name in order]
    titles = {"name": title_of(study.task.words.label)} | {outcome: title_of(outcome) for outcome in outcomes}
    return table_of(rows, titles, note=f"The entry is {system.name}.")


def _analysis(title: str, caption: str, table: Callable[..., pd.DataFrame]) -> Analysis[Study]:
    chosen = parameters.taking(parameters.entry("entry", "Entry"))
    return Analysis(
        "outcomes",
        title,
        caption,
        table,
        figures.outcomes,
        parameters=chosen,
        reads=Reads(most=1),
        group="Errors",
    )


CLASS_OUTCOMES = _analysis(
    "Classes found, missed and added",
    "For each class, how many $items rightly got it, missed it, or got it wrongly.",
    partial(_table, class_outcomes, ("right", "missed", "added")),
)
SPAN_OUTCOMES = _analysis(
    "Kinds of span error",
    "What became of each type's gold spans. One with wrong ends is only overlapped. "
    "An added span stands in for none of the gold's.",
    partial(_table, span_outcomes, ("right", "wrong_type", "wrong_ends", "missed", "added")),
)
