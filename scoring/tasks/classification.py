"""One class per item, given by its name or by probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from scoring import distributions
from scoring.breakdowns import Breakdown
from scoring.class_metrics import PROBABILITY_METRICS, class_metrics, f1_of_gold_classes, probability_tallies
from scoring.counts import Counts, Metric, Tally, membership
from scoring.distributions import to_labels, without_probabilities
from scoring.ensemble_rules import plurality
from scoring.findings import Cause, Remark, quote
from scoring.formats.cells import Cells
from scoring.formats.class_sets import find_joined
from scoring.formats.roles import LABEL_NAMES, Role, is_fractional
from scoring.formats.spelling import check_twins
from scoring.formats.tags import is_bio
from scoring.items import EMPTY, Column, Fact, Indices, Items, Label, Labels, per_items
from scoring.metrics import by_name
from scoring.tallies import Comparison, shares
from scoring.tasks.classes import ClassTask
from scoring.tasks.fit import USUAL, GoldSample
from scoring.tasks.table import LAYOUTS

JOINED = Cause(
    "cells seem to join several classes",
    "Each counts as one class, so their order matters. The task multilabel scores them one by one.",
)
NOT_PROBABILITIES = Cause(
    "rows have numbers that are negative or do not sum to 1",
    "The highest is still the answer. For AUC, log loss and Brier score, give each class its probability.",
)
_METRICS = class_metrics("class", "classes")
_read_distributions = per_items(distributions.from_labels)
"""An oracle asks for each member's again for every subset."""


def mean_probability(members: Sequence[Labels]) -> Labels:
    """Unless every member gives probabilities throughout, the class with the most votes."""
    found = list(map(_read_distributions, members))
    if not all(each.given.all() for each in found):
        return plurality(list(map(without_probabilities, members)))
    classes = sorted({name for each in found for name in each.classes})
    position, total = {name: at for at, name in enumerate(classes)}, np.zeros((len(members[0]), len(classes)))
    for each in found:
        total[:, [position[name] for name in each.classes]] += each.table
    return to_labels(classes, total / len(members))


class Classification(ClassTask):
    name = "classification"
    title = "Classification"
    entry_format = (
        "The inputs file with a `label` column added, as the sample entry shows. To give probabilities, "
        'write `{"yes": 0.9, "no": 0.1}` in it, or add a column for each class in its place. ' + LAYOUTS
    )
    metrics: Mapping[str, Metric] = by_name(
        _METRICS["f1_macro"],
        replace(_METRICS["f1_micro"], formula=f1_of_gold_classes, per_key=True),
        *(_METRICS[name] for name in ("f1_weighted", "precision_macro", "recall_macro", "accuracy", "mcc")),
        *PROBABILITY_METRICS.values(),
    )
    breakdowns: Sequence[Breakdown] = (Breakdown.of_facts("class", "By class", "classes"),)
    fact_kinds: ClassVar[Mapping[str, int]] = {"class": 1, distributions.KIND: 2}
    roles: ClassVar[Sequence[Role]] = (
        Role(
            "label", f"{LABEL_NAMES} sentiment polarity stance emotion probabilities probs", has_classes=True
        ),
    )
    blank: ClassVar[Cause] = Cause("rows have no class", "They count as wrong.")
    strict_causes: Sequence[Cause] = (ClassTask.unknown, blank)
    class_kind = "class"
    unscored_kinds: ClassVar[Sequence[str]] = (distributions.KIND,)
    ensemble_rules = {"mean": mean_probability}
    baseline = "scoring.baselines.linear:predict_class"
    sample_answer: ClassVar[Mapping[str, Any]] = {"label": "positive"}

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        cells = next(iter(gold.labels(cls.roles).values()), [])
        names = list(set(cells))
        is_tags = is_bio(names) and any(" " in name for name in names)
        is_other = is_tags or is_fractional(cells) or any(name.startswith(("[", "{")) for name in names)
        are_sentences = len(names) * 2 > len(cells) and sum(name.count(" ") for name in names) > 2 * len(
            names
        )
        if not cells or is_other or are_sentences:
            return 0
        return 0 if len(find_joined(names)) * 10 > len(names) else USUAL

    @property
    def takes_probabilities(self) -> bool:
        return distributions.KIND in self.fact_kinds

    def labels(self, cells: Cells) -> Labels:
        answers = self.read_classes(cells).map(self.label_of)
        given = cells.probabilities.get(self.roles[0].name)
        if not given or not self.takes_probabilities:
            return answers
        names = Column.of(self.spell(name, []) for name in given.names)
        table = np.nan_to_num(given.values)
        if len(names.values) < len(names):
            table = table @ membership(names.codes, len(names.values)).T
        odd = np.flatnonzero(~distributions.are_probabilities(table))
        cells.findings.add_rows(NOT_PROBABILITIES, odd.tolist(), cells.place)
        return answers if len(odd) or "" in names.values else to_labels(names.values, table)

    def label_of(self, name: str) -> Label:
        return frozenset([(self.class_kind, name)]) if name else EMPTY

    def class_of(self, label: Label) -> str:
        """Empty for the outside class, and for none."""
        return next(iter(self.class_names(label)), "")

    def read_classes(self, cells: Cells) -> Column[str]:
        def read(cell: str, remarks: list[Remark]) -> str:
            remarks.extend([] if cell else [Remark(self.blank, cell)])
            return self.spell(cell, remarks)

        names = cells.findings.read(cells[self.roles[0].name], read, cells.place)
        if cells.is_gold:
            check_twins(names.map(lambda name: frozenset([name])), cells.place, cells.findings)
            for name in find_joined(names.values):
                cells.findings.add(JOINED, quote(name))
            if all(names.values):
                self.ontology.doubt_outside(cells.findings)
        return names

    def voted(self, labels: Labels) -> Labels:
        return without_probabilities(labels) if self.takes_probabilities else labels

    def verify(self, name: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
        super().verify(name, gold, self.voted(predicted), rows)

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        tallies = self.count_classes(Comparison(gold, self.voted(predicted)))
        if self.takes_probabilities:
            right = gold.map(self.class_of)
            classes, given, table = distributions.from_labels(predicted, right.values)
            tallies |= probability_tallies(
                right.codes, classes, given, table, is_binary=len(self.classes) == 2
            )
        return Counts(tallies)

    def count_classes(self, comparison: Comparison) -> dict[str, Tally]:
        return {
            self.words.labels: comparison.facts(self.class_kind),
            f"{self.words.label}_right": shares(comparison.equal(self.class_kind)),
        }

    def empty_cells(self, items: Items) -> Mapping[str, Sequence[str]]:
        return {self.roles[0].name: [self.outside_class or ""] * len(items)}

    def validate_label(self, label: Label) -> str | None:
        if flaw := super().validate_label(label):
            return flaw
        given = [fact for fact in label if fact[0] == distributions.KIND]
        if len(given) > 1 or not all(distributions.is_valid(fact, self.class_of(label)) for fact in given):
            return "an item's probabilities do not sum to 1, or its class is not their likeliest"
        return None

    def conflict(self, a: Fact, b: Fact) -> bool:
        return a[0] == b[0] == self.class_kind and a != b

    def find_conflict(self, facts: Sequence[Fact]) -> Sequence[Fact]:
        answers = [fact for fact in facts if fact[0] == self.class_kind]
        return answers[:2] if len(answers) > 1 else ()

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return self.class_of(label)

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.calibration import CALIBRATION

        return [CALIBRATION] if self.takes_probabilities else []
