"""Intent identification: one intent per utterance, as in sub-tasks 1 and 2 of NLPCC 2018."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.findings import Cause, Findings, Remark, quote
from scoring.formats import slots
from scoring.formats.cells import Cells
from scoring.formats.intents import IntentOntology, read_intents
from scoring.formats.roles import LABEL_NAMES, Role
from scoring.formats.spelling import AsWritten, Spelling, check_twins
from scoring.formats.text import composed
from scoring.items import EMPTY, Column, Fact, Facts, Items, Label, Labels
from scoring.metrics import by_name, f1, macro_f1, macro_precision, macro_recall, mean_f1, share
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Options
from scoring.tasks.presentation import DIALOGUE_WORDS
from scoring.tasks.table import LAYOUTS, TableTask

INTENT = Role("intent", f"intents intent_name intent_label 意图 {LABEL_NAMES}", has_classes=True)
SLOT_NAMES = (
    "slot tags slot_tags slot_labels bio bio_tags seq_out ner_tags annot_utt annotation slot_annotation "
    "tagged tagged_query tagged_text semantic_tagged entities 槽位"
)

UNKNOWN = Cause(
    "intents are not in the ontology", "They count as the outside intent, or as wrong without one."
)
BLANK = Cause("rows have no intent", "They count as the outside intent, or as wrong without one.")
JOINED = Cause(
    "intents seem to join several others",
    "Each counts as one intent, so their order matters. The task multilabel scores them one by one.",
)

METRICS = by_name(
    Metric(
        "f1_macro", "Macro F1", "The mean of the F1 of each intent in the gold.", "intents", mean_f1, True
    ),
    Metric(
        "f1_nlpcc",
        "NLPCC F1",
        "The harmonic mean of macro precision and macro recall.",
        "intents",
        macro_f1,
        True,
    ),
    Metric("f1_micro", "Micro F1", "F1 over all intents but the outside one, pooled.", "intents", f1),
    Metric(
        "precision_macro",
        "Macro precision",
        "The mean precision of the gold's intents.",
        "intents",
        macro_precision,
        True,
    ),
    Metric(
        "recall_macro",
        "Macro recall",
        "The mean recall of the gold's intents.",
        "intents",
        macro_recall,
        True,
    ),
    Metric("accuracy", "Accuracy", "The share of all rows whose intent is right.", "intent_right", share),
)


class Intent(TableTask):
    name = "intent"
    title = "Intent identification"
    entry_format = "The inputs file with an `intent` column added, as the sample entry shows. " + LAYOUTS
    metrics: Mapping[str, Metric] = METRICS
    breakdowns: Sequence[Breakdown] = (Breakdown.of_facts("intent", "By intent", "intents"),)
    fact_kinds: ClassVar[Mapping[str, int]] = {"intent": 1}
    label_type = Facts
    roles: ClassVar[Sequence[Role]] = (
        INTENT,
        Role("slots", SLOT_NAMES, holds=slots.holds_slots, is_scored=False),
    )
    strict_causes: Sequence[Cause] = (UNKNOWN, BLANK)
    words = DIALOGUE_WORDS._replace(label="intent", labels="intents")
    class_kind = "intent"
    baseline = "scoring.baselines.understanding:predict_intents"
    sample_answer: ClassVar[Mapping[str, Any]] = {"intent": "travel.inform"}

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.ontology = read_intents(options.ontology) if options.ontology else IntentOntology()
        self.classes = list(self.ontology.intents.values())
        self._spelling: Mapping[str, str] = AsWritten()

    @property
    def outside_class(self) -> str | None:
        return self.ontology.outside

    def ontology_rows(self) -> list[dict[str, Any]]:
        from scoring.baselines.lexicon import read_dictionaries

        listed, slots = read_dictionaries(self.options.dictionaries), self.ontology.slots
        return [
            {"intent": intent}
            | ({"slot": slot and slots[intent][slot]} if any(slots.values()) else {})
            | ({"dictionary": slot and slot.lower() in listed} if listed else {})
            for intent in self.ontology.intents.values()
            for slot in slots.get(intent) or [None]
        ]

    def class_names(self, label: Label) -> Iterable[str]:
        return filter(None, [intent_of(label)])

    def adapt(self, gold: Labels) -> None:
        super().adapt(gold)
        self._spelling = Spelling(map(intent_of, gold.values))

    def labels(self, cells: Cells) -> Labels:
        return self.intents(cells).map(intent_label)

    def intents(self, cells: Cells) -> Column[str]:
        intents = cells.findings.read(cells["intent"], self.intent, cells.place)
        if cells.is_gold:
            check_twins(intents.map(lambda name: frozenset([name])), cells.place, cells.findings)
            _check_joined(intents.values, cells.findings)
            if all(intents.values):
                self.ontology.doubt_outside(cells.findings)
        return intents

    def intent(self, cell: str, remarks: list[Remark]) -> str:
        """As the ontology or else the gold spells it; empty for the outside intent and for none."""
        known, outside = self.ontology.intents, self.ontology.outside
        cell = composed(cell)
        if not cell:
            remarks.append(Remark(BLANK, cell))
        elif known and cell.casefold() not in known:
            remarks.append(Remark(UNKNOWN, cell, known.values()))
            return "" if outside else cell
        intent = known.get(cell.casefold(), cell) if known else self._spelling[cell]
        return "" if intent == outside else intent

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        comparison = Comparison(gold, predicted)
        return Counts(
            {"intents": comparison.facts("intent"), "intent_right": shares(comparison.equal("intent"))}
        )

    def empty_cells(self, items: Items) -> Mapping[str, Sequence[str]]:
        return {"intent": [self.ontology.outside or ""] * len(items)}

    def validate_label(self, label: Label) -> str | None:
        for fact in sorted(label):
            if fact[0] == "intent" and len(fact) == 2 and not self._is_intent(fact[1]):
                return f"{list(fact)} is the outside intent, or is not as in the ontology"
        return super().validate_label(label)

    def _is_intent(self, name: str) -> bool:
        return bool(name) and (not self.ontology.intents or name == self.intent(name, []))

    def conflict(self, a: Fact, b: Fact) -> bool:
        return a[0] == b[0] == "intent" and a != b

    def find_conflict(self, facts: Sequence[Fact]) -> Sequence[Fact]:
        intents = [fact for fact in facts if fact[0] == "intent"]
        return intents[:2] if len(intents) > 1 else ()

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return intent_of(label)


def intent_of(label: Label) -> str:
    """Empty for the outside intent."""
    return next((fact[1] for fact in label if fact[0] == "intent"), "")


def intent_label(intent: str) -> Label:
    return frozenset([("intent", intent)]) if intent else EMPTY


def _check_joined(intents: Sequence[str], findings: Findings) -> None:
    known = set(intents) - {""}
    for name in intents:
        if len(parts := re.split(r"\s*[#,;+|]\s*", name)) > 1 and known.intersection(parts):
            findings.add(JOINED, quote(name))
