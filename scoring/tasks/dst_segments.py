"""State tracking by sub-dialogue segment: the main task of DSTC4 and DSTC5."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from scoring.counts import Counts
from scoring.dialogue import dstc, dstc_entries, schedules
from scoring.dialogue.sample_dialogue import SENTENCES, sample_log
from scoring.dialogue.tagsets import Tagsets, read_tagsets
from scoring.files import File
from scoring.findings import Cause, Findings, Place, Remark, input_error
from scoring.formats import align
from scoring.formats.json import excerpt
from scoring.formats.text import composed
from scoring.items import EMPTY, Column, Indices, Items, Label, Labels
from scoring.problems import Problem
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Options, Task
from scoring.tasks.fit import CERTAIN, GoldSample
from scoring.tasks.presentation import DIALOGUE_WORDS

BAD_FRAME = Cause("a frame_label has another shape", 'Write it as {"SLOT": ["value", ...]}.', fatal=True)
UNKNOWN_SLOT = Cause("slots are not in the ontology for their topic", "They are scored as they are.")
UNKNOWN_VALUE = Cause("values are not in the ontology for their slot", "They are scored as they are.")

_FRAME = msgspec.json.Decoder(dict[str, list[str] | str | None] | None)


class DstSegments(Task):
    name = "dst-segments"
    title = "Dialogue state tracking by segment"
    entry_format = (
        "One JSON file, plain, gzipped or zipped:\n\n"
        '    {"sessions": [{"session_id": 1, "utterances": [\n'
        '      {"utter_index": 6, "frame_label": {"INFO": ["Fee"], "PLACE": ["Fern Gardens"]}}]}]}\n\n'
        "List every utterance whose `target_bio` is `B` or `I`. The others are ignored and may be left out."
    )
    metrics = schedules.METRICS
    breakdowns = schedules.BREAKDOWNS
    fact_kinds = {"pair": 2}
    blocks = ("segment",)
    needs_sessions = True
    baseline = "scoring.baselines.tracker:track"
    sample_answer = {"frame_label": {"PLACE": ["Old lighthouse"]}}
    words = DIALOGUE_WORDS
    slot_kind = "pair"
    counted_kinds = {"pair": "Slot-value pairs"}
    metric_suffixes = ("_s1", "_s2")

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        return CERTAIN * ("label.json" in gold.names and gold.has('"frame_label"'))

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.tagsets: Tagsets = read_tagsets(options.ontology) if options.ontology else {}
        self.classes = sorted({slot for slots in self.tagsets.values() for slot in slots})
        self._known = {
            topic: frozenset(("pair", slot, value) for slot, values in slots.items() for value in values)
            for topic, slots in self.tagsets.items()
        }

    @classmethod
    def shown_fields(cls, role: str | None) -> frozenset[str]:
        return frozenset({"guide/transcript", "tourist/transcript"})

    @classmethod
    def scored_fields(cls, role: str | None) -> frozenset[str]:
        return frozenset({"guide/frame_label", "tourist/frame_label"})

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        findings = Findings(file.name)
        utterances = dstc.read_sessions(file, findings)
        scored, items = _scored(utterances)
        if not any("frame_label" in utterance.label for utterance in scored):
            hint = "Mark segments with target_bio in log.json, and give their frames in label.json."
            raise input_error(file.name, "has no turn of a segment with a frame_label", hint)
        frames = [msgspec.json.encode(utterance.label.get("frame_label")) for utterance in scored]
        return items, self._read_frames(frames, items, np.arange(len(items)), findings), findings.finish()

    def read_inputs(self, file: File) -> Items:
        return _scored(dstc.read_sessions(file, Findings(file.name), labelled=False))[1]

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        findings = Findings(file.name)
        rows, answers = dstc_entries.read_answers(
            file, items, ("frame_label",), findings, self.options.partial
        )
        silent = all(frame == b"null" for frame in answers["frame_label"])
        if silent and dstc_entries.has_other_keys(file, "frame_label"):
            raise input_error(
                file.name, 'gives no utterance a "frame_label"', "Check the key's name, and the track."
            )
        labels = self._read_frames(answers["frame_label"], items, np.flatnonzero(rows >= 0), findings)
        return align.spread(labels, rows), findings.finish()

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        findings = Findings("the answer")
        if answer.get("frame_label") is None and answer.keys() - {"utter_index", "frame_label"}:
            hint = 'Check the key\'s name. An empty frame is {"frame_label": {}}.'
            raise input_error(findings.file, 'has no "frame_label"', hint)
        frame = msgspec.json.encode(answer.get("frame_label"))
        return self._read_frames([frame], items, np.array([row]), findings)[0], findings.finish()

    def _read_frames(
        self, frames: Sequence[bytes], items: Items, rows: Indices, findings: Findings
    ) -> Labels:
        def place(at: int) -> str:
            return dstc.item_place(items)(rows[at])

        labels = findings.read(Column.of(frames), _read_frame, place)
        if self.tagsets and (topics := items.attributes.get("topic")):
            self._check_values(labels, Column(topics.codes[rows], topics.values), place, findings)
        return labels

    def _check_values(self, labels: Labels, topics: Column[str], place: Place, findings: Findings) -> None:
        known = [self._known.get(topic, EMPTY) for topic in topics.values]

        def check(code: int, remarks: list[Remark]) -> None:
            label, topic = divmod(code, len(known))
            if not labels.values[label] <= known[topic]:
                slots = self.tagsets.get(topics.values[topic], {})
                for _, slot, value in sorted(labels.values[label] - known[topic]):
                    if slot in slots:
                        remarks.append(Remark(UNKNOWN_VALUE, value, slots[slot]))
                    else:
                        remarks.append(Remark(UNKNOWN_SLOT, slot, slots))

        findings.read(Column.of((labels.codes * len(known) + topics.codes).tolist()), check, place)

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        comparison = Comparison(gold, predicted)
        every = {
            "frames": shares(comparison.equal()),
            "pairs": comparison.facts("pair"),
            "slots": comparison.sets("pair"),
        }
        last = items.attributes["ends_segment"].where("yes")
        return Counts(
            {f"{name}_s1": tally for name, tally in every.items()}
            | {f"{name}_s2": tally.only(last) for name, tally in every.items()}
        )

    def inputs_file(self, items: Items) -> File:
        return dstc.write_inputs(items)

    def sample_entry(self, items: Items) -> File:
        return dstc_entries.write_entry(items, lambda row: {"frame_label": {}}, "sample-entry.json")

    def sample_inputs(self, index: int, scored: bool) -> Mapping[str, Any]:
        log = sample_log(index, "Guide" if index % 2 else "Tourist", "B" if scored else "O")
        return log | {"transcript": SENTENCES[index]}

    def ontology_rows(self) -> list[dict[str, Any]]:
        return [
            {"topic": topic, "slot": slot, "values": len(values)}
            for topic, slots in self.tagsets.items()
            for slot, values in slots.items()
        ]

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return attributes.get("topic", "")


def _scored(utterances: Sequence[dstc.Utterance]) -> tuple[list[dstc.Utterance], Items]:
    scored = [utterance for utterance in utterances if utterance.bio != "O"]
    items = dstc.session_items(utterances, scored)
    last = {utterance.segment: utterance for utterance in scored}
    ends = Column.of("yes" if last[utterance.segment] is utterance else "no" for utterance in scored)
    return scored, replace(items, attributes={**items.attributes, "ends_segment": ends})


def _read_frame(raw: bytes, remarks: list[Remark]) -> Label:
    try:
        frame = _FRAME.decode(raw)
    except ValueError:
        remarks.append(Remark(BAD_FRAME, excerpt(raw)))
        return EMPTY
    if not frame:
        return EMPTY
    return frozenset(
        [
            ("pair", slot, value if value.isascii() else composed(value))
            for slot, values in frame.items()
            if values
            for value in ([values] if isinstance(values, str) else values)
        ]
    )
