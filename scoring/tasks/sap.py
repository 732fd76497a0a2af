"""Speech act prediction: DSTC4's pilot task of choosing what one role does next."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from scoring.breakdowns import Breakdown
from scoring.counts import Counts
from scoring.dialogue import acts
from scoring.dialogue.sample_dialogue import sample_acts
from scoring.findings import Findings, Place, Remark
from scoring.items import Column, Fact, Items, Label, Labels
from scoring.metrics import GOLD, by_name, f1, fact_metrics
from scoring.tallies import Comparison
from scoring.tasks.base import Options
from scoring.tasks.pilot import Answers, PilotTask

ACT_METRICS = (
    *fact_metrics("act_{}", "act {}", "speech acts", "acts"),
    *fact_metrics("act_attribute_{}", "act and attribute {}", "pairs of act and attribute", "attributes"),
)
ACT_BREAKDOWNS = (
    Breakdown.of_facts("act", "By speech act", "acts"),
    Breakdown.of_facts("act_attribute", "By speech act and attribute", "attributes"),
)


def by_topic(**tallies: str) -> Breakdown:
    """A column of F1 for each tally."""
    columns = {name: (tally, f1) for name, tally in tallies.items()}
    return Breakdown(
        "topic", "By topic", ("acts", GOLD), columns, None, "topic", "Support counts the gold's acts."
    )


class Sap(PilotTask):
    name = "sap"
    title = "Speech act prediction"
    entry_format = (
        "One JSON file, plain, gzipped or zipped:\n\n"
        '    {"sessions": [{"session_id": 1, "utterances": [\n'
        '      {"utter_index": 4, "speech_act": [{"act": "QST", "attributes": ["WHERE"]}]}]}]}\n\n'
        "List every utterance of the track's role. The other role's are ignored and may be left out."
    )
    metrics = by_name(*ACT_METRICS)
    breakdowns: Sequence[Breakdown] = (
        *ACT_BREAKDOWNS,
        by_topic(act_f1="acts", act_attribute_f1="attributes"),
    )
    fact_kinds = {"act": 1, "attribute": 2}

    own_inputs: ClassVar[tuple[str, ...]] = ("next_semantic_tagged",)
    other_inputs: ClassVar[tuple[str, ...]] = ("transcript", "speech_act", "current_semantic_tagged")
    hidden: ClassVar[tuple[str, ...]] = ("speech_act",)
    answer_keys: ClassVar[tuple[str, ...]] = ("speech_act",)
    is_reply: ClassVar[bool] = True
    inputs_hold_answers: ClassVar[bool] = True
    sample_answer: ClassVar[Mapping[str, Any]] = {"speech_act": sample_acts(1)}

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.tagsets = acts.read_pilot_tagsets(options.ontology)

    def read_labels(self, answers: Answers, texts: Sequence[str], place: Place, findings: Findings) -> Labels:
        def read(raw: bytes, remarks: list[Remark]) -> Label:
            label = acts.read_acts(raw, remarks)
            acts.check_acts(label, self.tagsets, remarks)
            return label

        return findings.read(Column.of(answers["speech_act"]), read, place)

    def empty_answer(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        return {"speech_act": []}

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        comparison = Comparison(gold, predicted)
        attributes = comparison.facts("attribute", lambda fact: f"{fact[1]}/{fact[2]}")
        return Counts({"acts": comparison.facts("act"), "attributes": attributes})

    def ontology_rows(self) -> list[dict[str, Any]]:
        known = self.tagsets.speech_act
        return [
            {"label": "Speech act", "part": part, "values": ", ".join(values)}
            for part, values in {"category": known.category, "attribute": known.attribute}.items()
            if values
        ]

    def write_fact(self, fact: Fact, text: str) -> str:
        return "/".join(fact[1:])

    def requires(self, fact: Fact) -> Fact | None:
        return ("act", fact[1]) if fact[0] == "attribute" else None
