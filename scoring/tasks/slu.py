"""Spoken language understanding: DSTC4's pilot task of giving an utterance speech acts and semantic tags."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any

from scoring.breakdowns import Breakdown
from scoring.counts import Counts
from scoring.dialogue import semantic
from scoring.dialogue.phrases import read_phrases
from scoring.dialogue.sample_dialogue import PHRASES
from scoring.dialogue.tagged_words import tag_tallies
from scoring.findings import Cause, Findings, Place, Remark, input_error
from scoring.items import Column, Fact, Items, Label, Labels
from scoring.metrics import by_name, fact_metrics
from scoring.problems import Problem
from scoring.tasks.base import MAX_RIVAL_FACTS
from scoring.tasks.pilot import Answers
from scoring.tasks.sap import ACT_BREAKDOWNS, ACT_METRICS, Sap, by_topic

CROWDED = Cause(
    f"an utterance has more than {MAX_RIVAL_FACTS} acts, attributes, tags and added spaces",
    "Give only those that the system predicts.",
    fatal=True,
)
_OFFSET = re.compile(r"0|[1-9][0-9]{0,8}")
_OFFSETS = {"tag": slice(1, 3), "space": slice(1, 2)}


class Slu(Sap):
    """Speech acts are read and scored as in speech act prediction."""

    name = "slu"
    title = "Spoken language understanding"
    entry_format = (
        "One JSON file, plain, gzipped or zipped:\n\n"
        '    {"sessions": [{"session_id": 1, "utterances": [\n'
        '      {"utter_index": 4, "speech_act": [{"act": "INI", "attributes": ["RECOMMEND"]}],\n'
        '       "semantic_tagged": "try <LOC CAT=\\"HOTEL\\">the lodge</LOC>"}]}]}\n\n'
        "`semantic_tagged` is the transcript with tags added. List every utterance of the track's role. "
        "The other role's are ignored and may be left out."
    )
    metrics = by_name(
        *ACT_METRICS,
        *fact_metrics("tag_detection_{}", "tag detection {}", "tagged words, whatever the tag", "detection"),
        *fact_metrics("tag_class_{}", "tag class {}", "words with their tag's name", "classes"),
        *fact_metrics("tag_{}", "tag {}", "words with their tag's name and attributes", "tags"),
    )
    breakdowns = (
        *ACT_BREAKDOWNS,
        Breakdown.of_facts("tag", "By semantic tag", "tags", "Counts words. Attributes must be right too."),
        by_topic(act_f1="acts", act_attribute_f1="attributes", tag_class_f1="classes", tag_f1="tags"),
    )
    fact_kinds = {"act": 1, "attribute": 2, "tag": 4, "space": 1}
    unscored_kinds = ("space",)

    own_inputs = other_inputs = ("transcript",)
    hidden = answer_keys = ("speech_act", "semantic_tagged")
    is_reply = inputs_hold_answers = False
    sample_answer = {**Sap.sample_answer, "semantic_tagged": f"Yes, it leaves from {PHRASES[1]} every hour."}

    def read_labels(self, answers: Answers, texts: Sequence[str], place: Place, findings: Findings) -> Labels:
        unknown = cache(partial(semantic.tag_remarks, known=self.tagsets.semantic))
        read_tags = read_phrases if self.merges_turns else semantic.read_tags

        def read(answer: tuple[bytes, str], remarks: list[Remark]) -> Label:
            label = read_tags(semantic.read_tagged(answer[0], remarks), answer[1], remarks)
            for fact in sorted(label) if self.tagsets.semantic else ():
                if fact[0] == "tag":
                    remarks += unknown(fact[3], fact[4])
            return label

        def join(codes: tuple[int, int], remarks: list[Remark]) -> Label:
            label = acts.values[codes[0]] | tags.values[codes[1]]
            if len(label) > MAX_RIVAL_FACTS:
                remarks.append(Remark(CROWDED, str(len(label))))
            return label

        for key, values in answers.items():
            if all(value == b"null" for value in values):
                findings.add(
                    Cause(f'gives no utterance a "{key}"', "Its metrics are 0. Check the key's name.")
                )
        acts = super().read_labels(answers, texts, place, findings)
        tags = findings.read(Column.of(zip(answers["semantic_tagged"], texts, strict=True)), read, place)
        return findings.read(
            Column.of(zip(acts.codes.tolist(), tags.codes.tolist(), strict=True)), join, place
        )

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        """A run cannot be sent again, so a key that may be misspelt is refused at once."""
        for key in self.answer_keys:
            if answer.get(key) is None:
                hint = 'Check the key\'s name. No acts are written [], and no tags "".'
                raise input_error("the answer", f'has no "{key}"', hint)
        return super().read_answer(items, row, answer)

    def empty_answer(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        return {"speech_act": [], "semantic_tagged": inputs.get("transcript", "")}

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        return Counts(
            {**super().count(items, gold, predicted).tallies, **tag_tallies(items, gold, predicted)}
        )

    def validate_label(self, label: Label) -> str | None:
        for fact in sorted(label):
            offsets = fact[_OFFSETS.get(fact[0], slice(0))]
            if not all(map(_OFFSET.fullmatch, offsets)):
                return f"{list(fact)} has an offset that is not a whole number"
            if len(offsets) == 2 and int(offsets[0]) >= int(offsets[1]):
                return f"{list(fact)} does not end after it starts"
        return super().validate_label(label)

    def ontology_rows(self) -> list[dict[str, Any]]:
        return super().ontology_rows() + [
            {"label": f"Tag {tag}", "part": part, "values": ", ".join(values)}
            for tag, parts in self.tagsets.semantic.items()
            for part, values in (parts or {"": []}).items()
        ]

    def write_fact(self, fact: Fact, text: str) -> str:
        match fact:
            case ("tag", start, end, name, attributes) if (start + end).isdecimal():
                places = [at for at, char in enumerate(text) if not char.isspace()][int(start) : int(end)]
                words = text[places[0] : places[-1] + 1] if places else f"{start}–{end}"
                return f"{name} {attributes}".strip() + f": {words}"
        return super().write_fact(fact, text)

    def conflict(self, a: Fact, b: Fact) -> bool:
        return a[0] == b[0] == "tag" and int(a[1]) < int(b[2]) and int(b[1]) < int(a[2])

    def find_conflict(self, facts: Sequence[Fact]) -> Sequence[Fact]:
        tags = sorted((fact for fact in facts if fact[0] == "tag"), key=lambda tag: int(tag[1]))
        return next((pair for pair in pairwise(tags) if self.conflict(*pair)), ())
