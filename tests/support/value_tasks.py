"""Three small tasks whose labels are not facts, and simulated entries for them."""

import math

import numpy as np
from scipy.special import softmax

from scoring import ensemble_rules, item_metrics, values
from scoring.counts import Counts, Metric
from scoring.item_metrics import ItemMetric
from scoring.items import Column, Items
from scoring.metrics import by_name, share
from scoring.tasks.base import Options, Task
from scoring.testset import TestSet

ERROR = {"lower_is_better": True, "bounds": (0, math.inf)}


def array(labels):
    return np.array(labels.values)[labels.codes]


class Numbers(Task):
    name, title, entry_format = "numbers", "Numbers", ""
    label_type, has_facts = float, False
    ensemble_rules = {"mean": ensemble_rules.mean, "median": ensemble_rules.median}
    metrics = by_name(
        Metric("pearson", "Pearson", "", "moments", values.pearson, bounds=(-1, 1)),
        ItemMetric("spearman", "Spearman", "", "pairs", item_metrics.spearman, bounds=(-1, 1)),
        Metric("rmse", "RMSE", "", "squares", values.root_mean, **ERROR),
        values.ratio_metric("mae", "MAE", **ERROR),
    )

    def read_gold(self, file):
        raise NotImplementedError

    def read_entry(self, file, items):
        raise NotImplementedError

    def count(self, items, gold, predicted):
        x, y = array(gold), array(predicted)
        errors = {"squares": values.means((x - y) ** 2), "mae": values.means(abs(x - y))}
        return Counts({"moments": values.moments(x, y), "pairs": item_metrics.pairs(x, y), **errors})


class Probabilities(Numbers):
    ensemble_rules = {"mean": ensemble_rules.mean}
    metrics = by_name(
        ItemMetric("auc", "AUC", "", "scores", item_metrics.auc, undefined="the gold has one class"),
        Metric("log_loss", "Log loss", "", "losses", share, **ERROR),
    )

    def count(self, items, gold, predicted):
        chances = array(predicted)
        is_gold = np.eye(chances.shape[1], dtype=bool)[array(gold)]
        scores = item_metrics.class_scores(is_gold, chances, "zyxwv"[: chances.shape[1]])
        return Counts({"scores": scores, "losses": values.means(-np.log(chances[is_gold]))})


class Clusters(Numbers):
    ensemble_rules = {}
    metrics = by_name(
        ItemMetric("accuracy", "Accuracy", "", "pairs", item_metrics.matched_accuracy),
        ItemMetric("nmi", "NMI", "", "pairs", item_metrics.nmi),
        ItemMetric("ari", "ARI", "", "pairs", item_metrics.ari, bounds=(-0.5, 1)),
    )

    def count(self, items, gold, predicted):
        return Counts({"pairs": item_metrics.pairs(array(gold), array(predicted))})


def labels_of(given):
    return Column.of(tuple(one) if isinstance(one, list) else one for one in np.asarray(given).tolist())


def gold_set(task, gold, block_size=1):
    rows = range(len(gold))
    sessions = {"session": Column.of(str(row // block_size) for row in rows)}
    return TestSet(task(Options()), Items(list(map(str, rows)), [{}] * len(rows), sessions), labels_of(gold))


def numbers(rng, slips):
    """Like the next two: a test set, and an entry for each row of `slips`, which is how hard each item is."""
    gold = rng.integers(20, size=slips.shape[1]) / 4
    return gold_set(Numbers, gold), list(map(labels_of, gold + rng.normal(0, 0.5 + 2 * slips)))


def probabilities(rng, slips, classes=3):
    gold = rng.integers(classes, size=slips.shape[1])
    logits = rng.normal(size=(*slips.shape, classes)) + 2.5 * (1 - slips[..., None]) * np.eye(classes)[gold]
    return gold_set(Probabilities, gold), list(map(labels_of, softmax(logits, axis=-1)))


def clusters(rng, slips, size=6):
    gold = rng.integers(size, size=slips.shape[1])
    found = np.where(rng.random(slips.shape) < slips, rng.integers(size + 1, size=slips.shape), gold)
    return gold_set(Clusters, gold), list(map(labels_of, found))
