"""Regression: a number per item, such as a rating or the similarity of two sentences."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scoring import ensemble_rules, item_metrics, values
from scoring.counts import Counts, Metric
from scoring.files import File
from scoring.formats.align import COUNT_AS_WRONG
from scoring.formats.cells import Cells
from scoring.formats.plausibility import check_shift_of_numbers
from scoring.formats.roles import Role, is_fractional, is_numeric
from scoring.item_metrics import ItemMetric
from scoring.items import Indices, Items, Label, Labels, per_items
from scoring.metrics import by_name, share
from scoring.problems import Problem
from scoring.tasks.fit import CERTAIN, LIKELY, POSSIBLE, GoldSample
from scoring.tasks.numbers import LIMIT, NO_NUMBER, read_numbers, to_array
from scoring.tasks.presentation import Words
from scoring.tasks.table import LAYOUTS, TableTask

NAMES = "score scores value rating similarity similarity_score relatedness relatedness_score intensity"
CORRELATION: dict[str, Any] = {
    "bounds": (-1, 1),
    "undefined": "all predictions, or all gold values, are equal",
}
ERROR: dict[str, Any] = {"bounds": (0, math.inf), "lower_is_better": True}
MANY_VALUES = 200
WORST = "Each missing one counts as the worst answer within the range of the gold."

_array = per_items(to_array)


class Regression(TableTask):
    name = "regression"
    title = "Regression"
    entry_format = "The inputs file with a `label` column of numbers, as the sample entry shows. " + LAYOUTS
    roles = (Role("label", f"labels {NAMES}", is_number=True),)
    label_type, has_facts = float, False
    metrics = by_name(
        Metric(
            "pearson",
            "Pearson",
            "The linear correlation of the predictions with the gold.",
            "moments",
            values.pearson,
            **CORRELATION,
        ),
        ItemMetric(
            "spearman",
            "Spearman",
            "The correlation of the ranks of the predictions with those of the gold.",
            "pairs",
            item_metrics.spearman,
            **CORRELATION,
        ),
        Metric("rmse", "RMSE", "The root of the mean squared error.", "squares", values.root_mean, **ERROR),
        Metric("mae", "MAE", "The mean absolute error.", "errors", share, **ERROR),
    )
    ensemble_rules = {"mean": ensemble_rules.mean, "median": ensemble_rules.median}
    words = Words(label="value", labels="values")
    item_metric = "mae"
    empty_cell = "0"
    sample_answer = {"label": 0.5}
    baseline = "scoring.baselines.vectors:predict_numbers"
    _range = (0.0, 0.0)

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        for name, cells in gold.labels(cls.roles).items():
            if is_numeric(cells):
                if is_fractional(cells):
                    return CERTAIN
                is_named = Role("score", NAMES).is_called(name)
                return LIKELY if is_named or len(set(cells)) > MANY_VALUES else POSSIBLE
        return 0

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        labels, problems = super().read_entry(file, items)
        return labels, [replace(p, hint=WORST) if p.hint == COUNT_AS_WRONG else p for p in problems]

    def labels(self, cells: Cells) -> Labels:
        return read_numbers(cells["label"], cells.place, cells.findings)

    def validate_label(self, label: Label) -> str | None:
        return None if abs(label) < LIMIT else NO_NUMBER.text

    def adapt(self, gold: Labels) -> None:
        super().adapt(gold)
        self._range = (min(gold.values), max(gold.values))

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        """An item without an answer gets the end of the gold's range that is farther from its value."""
        wanted, given = _array(gold), _array(predicted)
        low, high = self._range
        given = np.where(np.isnan(given), np.where(2 * wanted > low + high, low, high), given)
        return Counts(
            {
                "moments": values.moments(wanted, given),
                "pairs": item_metrics.pairs(wanted, given),
                "squares": values.means((wanted - given) ** 2),
                "errors": values.means(np.abs(wanted - given)),
            }
        )

    def verify(self, name: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
        check_shift_of_numbers(name, _array(gold), _array(predicted), rows)

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.predictions import SCATTER

        return [SCATTER]
