"""State tracking with a frame per service and user turn: DSTC8's Schema-Guided Dialogue."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.dialogue import frame_states, schema_guided
from scoring.dialogue.frame_items import frame_items, match_user_turns, services_of
from scoring.dialogue.frame_scores import count_frames
from scoring.dialogue.frame_states import FrameReader, states_of
from scoring.dialogue.sample_dialogue import SENTENCES
from scoring.files import File
from scoring.findings import Findings, input_error
from scoring.formats import align
from scoring.formats.json import to_json
from scoring.items import Column, Fact, Items, Label, Labels
from scoring.metrics import TOTAL, by_name, share
from scoring.problems import Problem
from scoring.tasks.base import Options, Task
from scoring.tasks.fit import CERTAIN, GoldSample
from scoring.tasks.presentation import DIALOGUE_WORDS

EMPTY_STATE = {"active_intent": "NONE", "requested_slots": [], "slot_values": {}}
GOLD_FAULTS = (frame_states.UNKNOWN_SLOT, frame_states.NO_INTENT)

METRICS = by_name(
    Metric(
        "joint_goal_accuracy",
        "Joint goal accuracy",
        "The product of a frame's slot scores, averaged over frames. Free text gets partial credit.",
        "joint",
        share,
    ),
    Metric(
        "average_goal_accuracy",
        "Average goal accuracy",
        "The mean score of the slots that the gold fills, averaged over the frames that have any.",
        "average",
        share,
    ),
    Metric(
        "active_intent_accuracy",
        "Active intent accuracy",
        "The share of frames whose intent is right.",
        "intents",
        share,
    ),
    Metric(
        "requested_slots_f1",
        "Requested slots F1",
        "The F1 of a frame's requested slots, averaged over frames. It is 1 where neither side has any.",
        "requests",
        share,
    ),
)


class DstFrames(Task):
    name = "dst-frames"
    title = "Dialogue state tracking by frame"
    entry_format = (
        "The sample entry with the `state` of each user frame filled in, plain or packed:\n\n"
        '    [{"dialogue_id": "d1", "turns": [{"speaker": "USER", "frames": [{"service": "Hotels_1",\n'
        '      "state": {"active_intent": "FindHotel", "requested_slots": ["price"],\n'
        '                "slot_values": {"area": ["north"]}}}]}]}]\n\n'
        "Only the first value of a slot counts. System turns may be left out."
    )
    metrics = METRICS
    breakdowns = (
        Breakdown(
            "service",
            "By service",
            ("joint", TOTAL),
            {name: (metric.tally, share) for name, metric in METRICS.items()},
            "service",
            note="Support counts frames.",
        ),
        Breakdown(
            "slot",
            "By slot",
            ("slots", TOTAL),
            {"accuracy": ("slots", share)},
            "slot",
            note="A slot's accuracy and support are over the frames where either side fills it.",
        ),
    )
    fact_kinds = {"intent": 2, "request": 2, "value": 3, "spelling": 3}
    needs_sessions = True
    # The system's later actions confirm the values of earlier states.
    inputs_hold_answers = True
    baseline = "scoring.baselines.frames:track_frames"
    sample_answer = {"frames": [{"service": "Hotels_1", "state": EMPTY_STATE}]}
    words = DIALOGUE_WORDS
    unscored_kinds = ("spelling",)
    counted_kinds = {"value": "Slot values", "request": "Requested slots"}

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        return CERTAIN * (gold.has(r'"frames"\s*:') and gold.has('"slot_values"'))

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.schema = schema_guided.read_schema(options.ontology) if options.ontology else {}
        self._slots = {(name, slot.name): slot for name, each in self.schema.items() for slot in each.slots}
        self._categorical = {key for key, slot in self._slots.items() if slot.is_categorical}

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        findings = Findings(file.name, strict=GOLD_FAULTS)
        turns = schema_guided.read_dialogues(file)
        items, users = frame_items(turns, findings), [turn for turn in turns if turn.is_user]
        given = Column.of(zip(services_of(items), (states_of(turn.frames) for turn in users), strict=True))
        labels = findings.read(given, self._reader(file.name, is_gold=True).read, lambda at: users[at].place)
        return items, labels, findings.finish()

    def read_inputs(self, file: File) -> Items:
        return frame_items(schema_guided.read_dialogues(file), Findings(file.name))

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        findings, reader = Findings(file.name), self._reader(file.name)
        users = [turn for turn in schema_guided.read_dialogues(file) if turn.is_user]
        rows = match_user_turns(users, items, findings, self.options.partial)
        services, found = services_of(items), [users[row] for row in rows[rows >= 0].tolist()]
        given = Column.of(
            (services[item], states_of(turn.frames))
            for item, turn in zip(np.flatnonzero(rows >= 0).tolist(), found, strict=True)
        )
        labels = findings.read(given, reader.read, lambda at: found[at].place)
        problems = findings.finish()
        if reader.slot_counts[False] > reader.slot_counts[True]:
            examples = next(
                each.examples for each in problems if each.cause == frame_states.UNKNOWN_SLOT.text
            )
            raise input_error(file.name, "most slots are not in the schema", "Use its names.", *examples)
        return align.spread(labels, rows), problems

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        findings = Findings("the answer")
        try:
            frames = schema_guided.read_frames(msgspec.json.encode(answer.get("frames")))
        except ValueError as error:
            hint = f"Answer {to_json(self.sample_answer)}, with a frame for each service in the inputs."
            raise input_error(findings.file, 'has no usable "frames"', hint) from error
        given = Column.of([(services_of(items)[row], states_of(frames))])
        labels = findings.read(given, self._reader(findings.file).read, lambda _: f"id {items.ids[row]}")
        return labels[0], findings.finish()

    def _reader(self, file: str, is_gold: bool = False) -> FrameReader:
        if not self.schema:
            hint = "Give schema.json as the ontology."
            raise input_error("", f"{self.name} needs to know which slots are categorical", hint)
        return FrameReader(file, self.schema, is_gold)

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        return count_frames(gold, predicted, self._categorical)

    def inputs_file(self, items: Items) -> File:
        sessions: Sequence[str] = items.attributes["session"].values
        turns = ((session, turn) for session in sessions for turn in items.context[session].values())
        return File("inputs.json", to_json(schema_guided.group_turns(turns)).encode())

    def sample_entry(self, items: Items) -> File:
        turns = (
            {**inputs, "frames": [{**frame, "state": EMPTY_STATE} for frame in inputs["frames"]]}
            for inputs in items.inputs
        )
        dialogues = schema_guided.group_turns(zip(items.attributes["session"], turns, strict=True))
        return File("sample-entry.json", to_json(dialogues).encode())

    def sample_inputs(self, index: int, scored: bool) -> Mapping[str, Any]:
        system: dict[str, Any] = {} if scored else {"actions": [], "slots": []}
        frame = {"service": next(iter(self.schema)), **system}
        return {"speaker": "USER" if scored else "SYSTEM", "utterance": SENTENCES[index], "frames": [frame]}

    def validate_label(self, label: Label) -> str | None:
        for fact in sorted(label):
            if fact[0] == "value" and (fact[1:3] not in self._slots or not _is_value(fact[-1])):
                return f"{list(fact)} has a slot that the schema lacks, or an empty or overlong value"
        return super().validate_label(label)

    def conflict(self, a: Fact, b: Fact) -> bool:
        """A service has one intent, and a slot one value."""
        return a[0] in ("intent", "value") and a[:-1] == b[:-1]

    def find_conflict(self, facts: Sequence[Fact]) -> Sequence[Fact]:
        """Rivals differ only in their last part, so they are neighbours."""
        return next((pair for pair in pairwise(facts) if self.conflict(*pair)), ())

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return "+".join(sorted({fact[1] for fact in label}))

    def ontology_rows(self) -> list[dict[str, Any]]:
        return [
            {"service": service, "slot": name, "values": ", ".join(slot.possible_values) or "any text"}
            for (service, name), slot in self._slots.items()
        ]

    def write_fact(self, fact: Fact, text: str) -> str:
        return f"{fact[1]}/{fact[2]} = {fact[3]}" if len(fact) == 4 else f"{fact[0]}: {fact[1]}/{fact[2]}"


def _is_value(text: str) -> bool:
    return 0 < len(text) <= frame_states.MAX_CHARACTERS
