"""Intent identification, as in sub-tasks 1 and 2 of NLPCC 2018: classification with an outside class."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from scoring.breakdowns import Breakdown
from scoring.class_metrics import class_metrics
from scoring.counts import Metric
from scoring.files import File
from scoring.findings import Cause
from scoring.formats import slots
from scoring.formats.intents import IntentOntology, read_intents
from scoring.formats.roles import LABEL_NAMES, Role
from scoring.metrics import by_name
from scoring.tasks.classification import Classification
from scoring.tasks.fit import LIKELY, POSSIBLE, GoldSample
from scoring.tasks.presentation import DIALOGUE_WORDS
from scoring.tasks.table import LAYOUTS

INTENT = Role("intent", f"intents intent_name intent_label 意图 {LABEL_NAMES}", has_classes=True)
AS_OUTSIDE = "They count as the outside intent, or as wrong without one."

_METRICS = class_metrics("intent", "intents")
METRICS = by_name(
    _METRICS["f1_macro"],
    _METRICS["f1_nlpcc"],
    replace(_METRICS["f1_micro"], description="F1 over all intents but the outside one, pooled."),
    *(_METRICS[name] for name in ("precision_macro", "recall_macro", "accuracy")),
)


class Intent(Classification):
    name = "intent"
    title = "Intent identification"
    entry_format = "The inputs file with an `intent` column added, as the sample entry shows. " + LAYOUTS
    metrics: Mapping[str, Metric] = METRICS
    breakdowns: Sequence[Breakdown] = (Breakdown.of_facts("intent", "By intent", "intents"),)
    fact_kinds: ClassVar[Mapping[str, int]] = {"intent": 1}
    roles: ClassVar[Sequence[Role]] = (
        INTENT,
        Role("slots", slots.NAMES, holds=slots.holds_slots, is_scored=False),
    )
    unknown = Cause("intents are not in the ontology", AS_OUTSIDE)
    blank = Cause("rows have no intent", AS_OUTSIDE)
    strict_causes: Sequence[Cause] = (unknown, blank)
    words = DIALOGUE_WORDS._replace(label="intent", labels="intents")
    class_kind = naming_kind = "intent"
    unscored_kinds = ()
    ensemble_rules = {}
    baseline = "scoring.baselines.understanding:predict_intents"
    sample_answer: ClassVar[Mapping[str, Any]] = {"intent": "travel.inform"}

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        if not super().fit(gold):
            return 0
        is_called = any("intent" in heading.casefold() for heading in gold.labels(cls.roles))
        return LIKELY if is_called or _has_sessions(gold) else POSSIBLE

    def read_ontology(self, file: File) -> IntentOntology:
        return read_intents(file)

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


def _has_sessions(gold: GoldSample) -> bool:
    return "session" in gold.assign(Intent.roles)
