"""What DSTC4's four pilot tasks share: each scores the utterances of one role, guide or tourist."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import msgspec
import numpy as np

from scoring.dialogue import acts, dstc, dstc_entries, semantic
from scoring.dialogue.dstc4_protocol import SOURCES, answered_inputs, write_request
from scoring.dialogue.merged_turns import merge_turns
from scoring.dialogue.sample_dialogue import PHRASES, SENTENCES, sample_acts, sample_log
from scoring.files import File
from scoring.findings import Findings, Place, input_error, quote
from scoring.formats import align
from scoring.formats.json import to_json
from scoring.items import Column, Items, Label, Labels
from scoring.problems import Problem
from scoring.tasks.base import Options, Task
from scoring.tasks.fit import USUAL, GoldSample
from scoring.tasks.options import Option
from scoring.tasks.presentation import DIALOGUE_WORDS

ROLES = ("guide", "tourist")

Answers = Mapping[str, Sequence[bytes]]
"""By key, each answered item's value as JSON."""


class PilotTask(Task):
    needs_sessions = True
    blocks = ("segment", "session")
    words = DIALOGUE_WORDS
    declared_options = (
        Option("role", "The speaker who is scored.", choices=ROLES),
        Option(
            "unit",
            "What is scored: each utterance, or each turn of one speaker, as in DSTC4's live evaluation.",
            choices=("utterance", "turn"),
            default="utterance",
        ),
    )
    live_options = {"unit": "turn"}

    own_inputs: ClassVar[tuple[str, ...]]
    """What a system sees of the scored role's utterances."""
    other_inputs: ClassVar[tuple[str, ...]]
    """What it sees of the other role's."""
    hidden: ClassVar[tuple[str, ...]]
    """What of the scored role's utterances would give answers away."""
    answer_keys: ClassVar[tuple[str, ...]]
    is_reply: ClassVar[bool] = False
    """Whether a system predicts its reply to the other role's last turn."""

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        return USUAL * ("log.json" in gold.names and gold.has('"speech_act"'))

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.role: str = self.option_values["role"]
        if not self.role:
            raise input_error("", f"{self.name} scores one role", "Set the role to guide or tourist.")
        self._other_role = ROLES[1 - ROLES.index(self.role)]
        self.merges_turns = self.option_values["unit"] == "turn"

    @classmethod
    def shown_fields(cls, role: str | None) -> frozenset[str]:
        return frozenset(
            f"{speaker}/{SOURCES[field]}"
            for speaker in ROLES
            for field in (cls.own_inputs if speaker == (role or "").lower() else cls.other_inputs)
        )

    @classmethod
    def scored_fields(cls, role: str | None) -> frozenset[str]:
        return frozenset(f"{(role or '').lower()}/{field}" for field in cls.hidden)

    @abstractmethod
    def read_labels(self, answers: Answers, texts: Sequence[str], place: Place, findings: Findings) -> Labels:
        """The labels of some items. `texts` are their public transcripts, empty where there are none."""

    @abstractmethod
    def empty_answer(self, inputs: Mapping[str, Any]) -> dict[str, Any]: ...

    def gold_labels(self, utterances: Sequence[dstc.Utterance], items: Items, findings: Findings) -> Labels:
        own = self._scored(utterances)
        answers = {key: [msgspec.json.encode(u.label.get(key)) for u in own] for key in self.answer_keys}
        return self._read(answers, items, range(len(items)), findings)

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        findings = Findings(file.name, strict=(semantic.BROKEN, semantic.OTHER_TEXT))
        utterances = dstc.read_sessions(file, findings)
        utterances = merge_turns(utterances) if self.merges_turns else utterances
        items = self._items(file, utterances, findings)
        return items, self.gold_labels(utterances, items, findings), findings.finish()

    def read_inputs(self, file: File) -> Items:
        utterances = dstc.read_sessions(file, Findings(file.name), labelled=False)
        return dstc.session_items(utterances, self._scored(utterances), lambda utterance: utterance.log)

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        findings = Findings(file.name)
        rows, answers = dstc_entries.read_answers(
            file, items, self.answer_keys, findings, self.options.partial
        )
        labels = self._read(answers, items, np.flatnonzero(rows >= 0).tolist(), findings)
        return align.spread(labels, rows), findings.finish()

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        findings = Findings("the answer")
        answers = {key: [to_json(answer.get(key)).encode(errors="replace")] for key in self.answer_keys}
        return self._read(answers, items, [row], findings)[0], findings.finish()

    def inputs_file(self, items: Items) -> File:
        return dstc.write_inputs(items)

    def sample_entry(self, items: Items) -> File:
        return dstc_entries.write_entry(
            items, lambda row: self.empty_answer(items.inputs[row]), "sample-entry.json"
        )

    def sample_inputs(self, index: int, scored: bool) -> Mapping[str, Any]:
        values = {
            "transcript": SENTENCES[index],
            "semantic_tagged": PHRASES[index],
            "speech_act": sample_acts(index),
        }
        speaker = self.role if scored else self._other_role
        fields = self.own_inputs if scored else self.other_inputs
        log = sample_log(index, speaker.title(), "I" if index else "B")
        return log | {field: values[SOURCES[field]] for field in fields}

    def websocket_message(self, request: Mapping[str, Any], dataset: str) -> str | None:
        """The other role's turns are sent only where they look like the scored ones, as in DSTC4's SLU."""
        inputs = request["inputs"]
        index = len(request["history"]) if self.merges_turns else inputs["utter_index"]
        if not request["scored"] and self.own_inputs != self.other_inputs:
            return None
        if not self.is_reply:
            return write_request(request, dataset, index, self.role, inputs["speaker"], inputs)
        inputs = answered_inputs(request, self.other_inputs) | inputs
        return write_request(request, dataset, index - 1, self._other_role, self._other_role, inputs)

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return attributes.get("topic", "")

    def _read(self, answers: Answers, items: Items, rows: Sequence[int], findings: Findings) -> Labels:
        if all(value == b"null" for values in answers.values() for value in values):
            keys = " or ".join(f'"{key}"' for key in self.answer_keys)
            raise input_error(
                findings.file, f"gives no utterance a {keys}", "Check the key's name, the role and the track."
            )
        # Only from the inputs, so that no message can quote a transcript that is gold.
        texts = [items.inputs[row].get("transcript", "") for row in rows]
        return self.read_labels(answers, texts, lambda at: dstc.item_place(items)(rows[at]), findings)

    def has_role(self, utterance: dstc.Utterance) -> bool:
        return bool(utterance.speaker.strip().lower() == self.role)

    def _scored(self, utterances: Sequence[dstc.Utterance]) -> list[dstc.Utterance]:
        """DSTC4's live evaluation never asks for a reply that opens a session."""
        if self.merges_turns and self.is_reply:
            utterances = [turn for before, turn in pairwise(utterances) if before.session == turn.session]
        return list(filter(self.has_role, utterances))

    def _items(self, file: File, utterances: Sequence[dstc.Utterance], findings: Findings) -> Items:
        scored = self._scored(utterances)
        if not scored:
            speakers = sorted({quote(utterance.speaker) for utterance in utterances})[:3]
            hint = 'Give each utterance in log.json the "speaker" Guide or Tourist.'
            raise input_error(file.name, f"has no utterance of the {self.role}", hint, *speakers)
        sources = {SOURCES[field] for field in (*self.own_inputs, *self.other_inputs)}
        values = {source: _shown(source, utterances, findings) for source in sorted(sources)}
        rows = {id(utterance): row for row, utterance in enumerate(utterances)}

        def public(utterance: dstc.Utterance) -> dict[str, Any]:
            record = utterance.public()
            del record["transcript"]
            for field in self.own_inputs if self.has_role(utterance) else self.other_inputs:
                record[field] = values[SOURCES[field]][rows[id(utterance)]]
            return record

        return dstc.session_items(utterances, scored, public)


def _shown(source: str, utterances: Sequence[dstc.Utterance], findings: Findings) -> Sequence[Any]:
    """One field of every utterance, as a system may see it."""
    if source == "transcript":
        return [utterance.transcript for utterance in utterances]
    raw = Column.of(msgspec.json.encode(utterance.label.get(source)) for utterance in utterances)

    def place(row: int) -> str:
        return utterances[row].place

    if source == "speech_act":
        labels = findings.read(raw, acts.read_acts, place)
        written = list(map(acts.write_acts, labels.values))
        return [written[code] for code in labels.codes.tolist()]
    return list(findings.read(raw, semantic.read_tagged, place).map(semantic.tagged_phrases))
