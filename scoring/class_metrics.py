"""The metrics of classes, and of their probabilities, as in scikit-learn, over the gold's classes."""

import math
from collections.abc import Sequence

import numpy as np

from scoring import item_metrics
from scoring.counts import Floats, Metric, Tally
from scoring.item_metrics import ItemMetric, Weighted, class_scores
from scoring.items import Indices, Mask
from scoring.metrics import (
    GOLD,
    PREDICTED,
    RIGHT,
    Formula,
    by_name,
    f1,
    macro_f1,
    macro_precision,
    macro_recall,
    mean_f1,
    pooled,
    ratio,
    share,
)
from scoring.values import columns, means

LACKING = "without_probabilities"
"""The tally of the items that have none."""
NO_PROBABILITIES = "the entry does not give probabilities for every item"
NOT_APPLICABLE = "n/a"
"""Most entries give no probabilities, and nothing is wrong with them."""
SMALLEST = np.finfo(np.float64).eps
"""What a probability of 0 counts as, so that the log loss is finite."""


def weighted_f1(sums: Floats) -> Floats:
    each = 2 * sums[..., RIGHT] / (sums[..., PREDICTED] + sums[..., GOLD]).clip(0.5, np.inf)
    return ratio((each * sums[..., GOLD]).sum(axis=-1), pooled(sums, GOLD))


def f1_of_gold_classes(sums: Floats) -> Floats:
    predicted = (sums[..., PREDICTED] * (sums[..., GOLD] > 0)).sum(axis=-1)
    return ratio(2 * pooled(sums, RIGHT), predicted + pooled(sums, GOLD))


def mcc(sums: Floats) -> Floats:
    """Items without an answer count as one more predicted class. It is 0 where either side is constant."""
    right, predicted, gold = np.moveaxis(np.asarray(sums, np.float64), -1, 0)
    size = gold.sum(axis=-1)
    squares = (predicted**2).sum(axis=-1) + (size - predicted.sum(axis=-1)) ** 2
    spread = (size**2 - squares) * (size**2 - (gold**2).sum(axis=-1))
    covariance = right.sum(axis=-1) * size - (predicted * gold).sum(axis=-1)
    return np.clip(covariance / np.sqrt(np.where(spread > 0, spread, np.inf)), -1, 1)


def class_metrics(label: str, labels: str) -> dict[str, Metric]:
    """Over a tally of facts called `labels`, and of shares called `label`_right. A task picks from them."""

    def per_class(name: str, title: str, description: str, formula: Formula) -> Metric:
        return Metric(name, title, description, labels, formula, per_key=True)

    return by_name(
        per_class("f1_macro", "Macro F1", f"The mean of the F1 of each {label} in the gold.", mean_f1),
        per_class("f1_nlpcc", "NLPCC F1", "The harmonic mean of macro precision and macro recall.", macro_f1),
        Metric("f1_micro", "Micro F1", f"F1 over all {labels}, pooled.", labels, f1),
        per_class("f1_weighted", "Weighted F1", f"Each {label}'s F1, weighted by its size.", weighted_f1),
        per_class(
            "precision_macro",
            "Macro precision",
            f"The mean precision of the gold's {labels}.",
            macro_precision,
        ),
        per_class("recall_macro", "Macro recall", f"The mean recall of the gold's {labels}.", macro_recall),
        Metric(
            "accuracy", "Accuracy", f"The share of all rows whose {label} is right.", f"{label}_right", share
        ),
        Metric("mcc", "MCC", "Matthews' correlation with the gold.", labels, mcc, True, bounds=(-1, 1)),
    )


def _mean_if_complete(sums: Floats) -> Floats:
    return np.where(pooled(sums, -1) > 0, np.nan, share(sums))


def _auc_if_complete(values: Floats) -> Weighted:
    if values[..., -1].any():
        return lambda weights: np.full(weights.shape[1], np.nan)
    return item_metrics.auc(values[..., :-1])


def _loss(name: str, title: str, description: str, most: float) -> Metric:
    return Metric(
        name,
        title,
        description,
        name,
        _mean_if_complete,
        extra_tallies=(LACKING,),
        lower_is_better=True,
        bounds=(0, most),
        undefined=NO_PROBABILITIES,
        lacking=NOT_APPLICABLE,
    )


PROBABILITY_METRICS = by_name(
    ItemMetric(
        "auc",
        "AUC",
        "The mean area under the ROC curve of each class against the rest.",
        "auc",
        _auc_if_complete,
        extra_tallies=(LACKING,),
        undefined=f"{NO_PROBABILITIES}, or the gold has one class",
        lacking=NOT_APPLICABLE,
    ),
    _loss(
        "log_loss", "Log loss", "The mean of minus the logarithm of the right class's probability.", math.inf
    ),
    _loss("brier", "Brier score", "The mean squared error of the probabilities; for two classes, of one.", 2),
)


def probability_tallies(
    gold: Indices, classes: Sequence[str], given: Mask, table: Floats, *, is_binary: bool
) -> dict[str, Tally]:
    """`gold` numbers each item's class. `table` has a column per class, and its rows sum to about 1."""
    is_gold = gold[:, None] == np.arange(len(classes))
    # einsum sums short rows several times as fast as `sum`.
    exact = table / np.where(given, np.einsum("ic->i", table), 1)[:, None]
    errors = exact - is_gold
    return {
        "auc": class_scores(is_gold, table, classes, where=given),
        "log_loss": means(-np.log(np.maximum(np.einsum("ic,ic->i", exact, is_gold), SMALLEST)), given),
        "brier": means(np.einsum("ic,ic->i", errors, errors) / (1 + is_binary), given),
        LACKING: columns(~given),
    }
