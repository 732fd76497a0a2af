"""The formulas that most tasks share. Each takes sums shaped (..., keys, width)."""

from collections.abc import Callable

import numpy as np

from scoring.counts import Floats, Metric

Formula = Callable[[Floats], Floats]

RIGHT, PREDICTED, GOLD = range(3)
"""The numbers in a tally of facts. A tally of shares has RIGHT and TOTAL."""
TOTAL = 1


def ratio(part: Floats, whole: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(part, whole)


def pooled(sums: Floats, number: int) -> Floats:
    return sums[..., number].sum(axis=-1)


def share(sums: Floats) -> Floats:
    return ratio(pooled(sums, RIGHT), pooled(sums, TOTAL))


def precision(sums: Floats) -> Floats:
    return ratio(pooled(sums, RIGHT), pooled(sums, PREDICTED))


def recall(sums: Floats) -> Floats:
    return ratio(pooled(sums, RIGHT), pooled(sums, GOLD))


def f1(sums: Floats) -> Floats:
    return ratio(2 * pooled(sums, RIGHT), pooled(sums, PREDICTED) + pooled(sums, GOLD))


def _summed_shares(sums: Floats, whole: Floats) -> Floats:
    # A key that is not in the gold has nothing right, so it adds nothing to the sum.
    shares = whole.clip(0.5, np.inf)  # Several times as fast as np.maximum.
    return np.divide(sums[..., RIGHT], shares, out=shares).sum(axis=-1)


def _gold_keys(sums: Floats) -> Floats:
    gold = sums[..., GOLD]
    if gold.min(initial=1) > 0:  # This usual case is quicker to see than to count.
        return np.full(gold.shape[:-1], gold.shape[-1])
    return (gold > 0).sum(axis=-1, dtype=np.int32)


def macro_precision(sums: Floats) -> Floats:
    return ratio(_summed_shares(sums, sums[..., PREDICTED]), _gold_keys(sums))


def macro_recall(sums: Floats) -> Floats:
    return ratio(_summed_shares(sums, sums[..., GOLD]), _gold_keys(sums))


def mean_f1(sums: Floats) -> Floats:
    return ratio(2 * _summed_shares(sums, sums[..., PREDICTED] + sums[..., GOLD]), _gold_keys(sums))


def macro_f1(sums: Floats) -> Floats:
    """2PR / (P + R) of macro precision and macro recall."""
    p, r = (_summed_shares(sums, sums[..., whole]) for whole in (PREDICTED, GOLD))
    return ratio(2 * p * r, np.where(p + r == 0, 1, p + r) * _gold_keys(sums))


def fact_metrics(name: str, title: str, facts: str, tally: str) -> list[Metric]:
    """F1, precision and recall over a tally of facts.

    `name` and `title` have a gap for the measure: fact_metrics("slot_{}", "Slot {}", "slot values", "slots").
    """
    measures = [
        ("F1", f1, f"The harmonic mean of precision and recall over {facts}."),
        ("precision", precision, f"The share of the entry's {facts} that are right."),
        ("recall", recall, f"The share of the gold's {facts} that the entry gives."),
    ]
    return [
        Metric(name.format(word.lower()), _sentence_case(title.format(word)), description, tally, formula)
        for word, formula, description in measures
    ]


def _sentence_case(title: str) -> str:
    return title[:1].upper() + title[1:]


def by_name(*metrics: Metric) -> dict[str, Metric]:
    """A task's `metrics`. The first ranks by default."""
    return {metric.name: metric for metric in metrics}
