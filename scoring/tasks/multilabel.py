"""Any number of classes per item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scoring.breakdowns import Breakdown
from scoring.class_metrics import class_metrics
from scoring.counts import Counts, Metric
from scoring.findings import Cause, Remark, input_error, quote
from scoring.formats import class_sets, probabilities
from scoring.formats.cells import Cells
from scoring.formats.class_sets import Names
from scoring.formats.roles import FLAGS, LABEL_NAMES, Role, is_fractional
from scoring.formats.spelling import respeller
from scoring.formats.tags import is_bio
from scoring.items import Column, Items, Label, Labels, answered
from scoring.metrics import by_name, share
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Options
from scoring.tasks.classes import ClassTask
from scoring.tasks.fit import CERTAIN, LIKELY, GoldSample
from scoring.tasks.options import Option
from scoring.tasks.table import LAYOUTS
from scoring.values import means

NO_COLUMN = Cause("classes have no column", "No item gets them.")
NO_CLASS = Cause("columns are not among the test set's classes", "They are not read.")
TWO_COLUMNS = Cause("classes have several columns", "Keep one for each.", fatal=True)
UNUSED = Cause("classes belong to no item", "Macro F1 leaves them out.")
_METRICS = class_metrics("class", "classes")


class Multilabel(ClassTask):
    name = "multilabel"
    title = "Multi-label classification"
    entry_format = (
        "The inputs file with a `label` column added, as the sample entry shows. Write an item's classes as "
        '`joy,love` or `["joy", "love"]`. In its place, you can add a column of 0 and 1 for each class. '
        + LAYOUTS
    )
    metrics = by_name(
        *(_METRICS[name] for name in ("f1_macro", "f1_micro", "f1_weighted")),
        Metric(
            "jaccard",
            "Jaccard index",
            "The mean share of an item's gold and predicted classes that are both.",
            "jaccard",
            share,
        ),
        replace(_METRICS["accuracy"], description="The share of all items whose classes are all right."),
    )
    breakdowns = (Breakdown.of_facts("class", "By class", "classes"),)
    fact_kinds = {"class": 1}
    roles = (
        Role(
            "label", f"{LABEL_NAMES} classes categories tags emotions intents", is_list=True, may_spread=True
        ),
    )
    declared_options = (
        Option(
            "separator", "What stands between the classes in a cell of the gold, if it is not found rightly."
        ),
        Option("threshold", "Lets entries give probabilities. A class counts from this one upwards.", float),
    )
    counted_kinds = {"class": "Classes given"}
    baseline = "scoring.baselines.linear:predict_classes"
    sample_answer = {"label": ["joy", "love"]}

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        columns = gold.labels(cls.roles)
        names = list({cell for cells in columns.values() for cell in cells})
        if len(columns) > 1:
            return CERTAIN if set(map(str.casefold, names)) <= FLAGS else 0
        if not names or is_bio(names) or is_fractional(names):
            return 0
        are_short = sum(name.count(" ") for name in names) < 4 * len(names) and "{" not in "".join(names)
        are_joined = names[0].startswith("[") or len(class_sets.find_joined(names)) * 10 > len(names)
        return LIKELY if are_joined and are_short else 0

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        threshold = self.option_values["threshold"]
        if threshold is not None and not 0 < threshold < 1:
            raise input_error("", f"There is no threshold {threshold}", "Set it between 0 and 1.")

    def labels(self, cells: Cells) -> Labels:
        respell = respeller(self.classes)

        def label(names: Names, remarks: list[Remark]) -> Label:
            return frozenset(("class", self.spell(respell(name), remarks)) for name in names)

        sets = self._read_columns(cells) if "label" in cells.by_name else self._read_cells(cells)
        labels = cells.findings.read(sets, label, cells.place)
        self.check_names(labels, cells)
        return labels

    def _threshold(self, cells: Cells) -> float | None:
        return None if cells.is_gold else self.option_values["threshold"]

    def _read_cells(self, cells: Cells) -> Column[Names]:
        respell, known = respeller(self.classes), set(self.classes)

        def is_class(cell: str) -> bool:
            return respell(cell) in known

        column, separator = cells["label"], self.option_values["separator"]
        if not separator or not (cells.is_gold or any(separator in cell for cell in column.values)):
            separator = class_sets.find_separator(column.values, is_class)
        if cells.is_gold and separator:
            cells.findings.note(f"Split its cells at {quote(separator)}")
        threshold = self._threshold(cells)
        return class_sets.read_cells(column, separator, is_class, threshold, cells.place, cells.findings)

    def _read_columns(self, cells: Cells) -> Column[Names]:
        respell, known, findings = respeller(self.classes), set(self.classes), cells.findings
        columns: dict[str, Column[str]] = {}
        for heading, column in cells.by_name["label"].items():
            name = respell(heading) if cells.is_gold else probabilities.find_class(heading, respell, known)
            if columns.setdefault(name, column) is not column:
                findings.add(TWO_COLUMNS, quote(name))
        if cells.is_gold:
            self.classes = self.classes or sorted(columns)
        elif known & columns.keys():
            for cause, names in ((NO_COLUMN, known - columns.keys()), (NO_CLASS, columns.keys() - known)):
                for name in sorted(names) if self.options.public_classes else ():
                    findings.add(cause, quote(name))
            columns = {name: column for name, column in columns.items() if name in known}
        sets = class_sets.read_columns(columns, self._threshold(cells), cells.place, findings)
        for name in sorted(set(columns).difference(*sets.values)) if cells.is_gold else ():
            findings.add(UNUSED, quote(name))
        return sets

    def drop_unasked(self, label: Label) -> Label:
        has_columns = self.declaration and len(self.declaration.named("label")) > 1
        return frozenset(fact for fact in label if fact[1] in self.classes) if has_columns else label

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        comparison = Comparison(gold, predicted)
        classes = comparison.facts("class")
        right, given, wanted = (classes.matrix @ np.tile(np.eye(3), (len(classes.keys), 1))).T
        either = given + wanted - right
        overlap = np.divide(right, either, out=answered(predicted).astype(float), where=either > 0)
        return Counts(
            {"classes": classes, "class_right": shares(comparison.equal()), "jaccard": means(overlap)}
        )

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return "\n".join(sorted(self.class_names(label)))

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.outcomes import CLASS_OUTCOMES

        return [CLASS_OUTCOMES]
