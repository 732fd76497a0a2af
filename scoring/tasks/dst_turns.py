"""State tracking with one state per turn, as in MultiWOZ and DSTC10."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.dialogue.alternatives import has_several_values, merge_alternatives
from scoring.dialogue.frame_turns import read_frame_turns
from scoring.dialogue.schema_guided import is_schema_guided
from scoring.dialogue.slot_accuracy import count_slots, slot_accuracy
from scoring.dialogue.slot_names import SlotNames, domain_of
from scoring.dialogue.state_checks import UNKNOWN_SLOT, check_case, check_shift, check_slots
from scoring.dialogue.states import UNCOUNTED, StateOntology, StateReader, read_state_ontology
from scoring.dialogue.turn_keys import keys_of, match_turns, turn_items
from scoring.dialogue.turns import Turns, read_turns
from scoring.files import File
from scoring.findings import Findings, input_error, quote, suggestion
from scoring.formats import align
from scoring.formats.facts import write_records
from scoring.formats.json import to_json
from scoring.items import Column, Fact, Indices, Items, Label, Labels, answered
from scoring.metrics import GOLD, by_name, f1, fact_metrics, precision, recall, share
from scoring.problems import Problem
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Options, Task
from scoring.tasks.fit import LIKELY, GoldSample
from scoring.tasks.options import Option
from scoring.tasks.presentation import DIALOGUE_WORDS


def _breakdown(name: str) -> Breakdown:
    measures = {"precision": precision, "recall": recall, "f1": f1}
    columns = {"accuracy": (f"{name}_sets", share)} | {m: (f"{name}_pairs", f) for m, f in measures.items()}
    note = f"A {name}'s accuracy is over the turns where either side fills it. Support counts gold values."
    return Breakdown(name, f"By {name}", (f"{name}_pairs", GOLD), columns, name, None, note)


class DstTurns(Task):
    name = "dst-turns"
    title = "Dialogue state tracking by turn"
    entry_format = (
        "The sample entry with each `state` filled in, as JSON Lines or a list, plain or packed:\n\n"
        '    {"dialogue_id": "d1", "turn_id": 0, "state": {"hotel": {"area": ["north"], "stars": 4}}}\n\n'
        "Records may come in any order. A JSON list of bare states works too, in the order of the inputs."
    )
    metrics = by_name(
        Metric(
            "joint_goal_accuracy",
            "Joint goal accuracy",
            "The share of turns whose state is wholly right.",
            "states",
            share,
        ),
        Metric(
            "slot_accuracy",
            "Slot accuracy",
            "The share of slots that are right over all turns, unfilled ones included.",
            "cells",
            slot_accuracy,
            per_key=True,
        ),
        *fact_metrics("slot_{}", "Slot {}", "slot values", "slot_pairs"),
    )
    breakdowns = (_breakdown("domain"), _breakdown("slot"))
    fact_kinds = {"pair": 2}
    sample_answer = {"state": {"tram": {"destination": ["old lighthouse"]}}}
    declared_options = (
        Option(
            "values",
            "Where the gold gives a slot several values, whether an entry needs all of them or any one.",
            choices=("all", "any"),
        ),
        Option(
            "unlisted",
            "What to do with slots that the gold fills and the ontology lacks. By default it is refused.",
            choices=("refuse", "ignore"),
        ),
    )
    words = DIALOGUE_WORDS
    slot_kind = "pair"
    counted_kinds = {"pair": "Slot-value pairs"}

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        return LIKELY * gold.has(
            r'(?i)"\w*(state|belief)\w*"\s*:\s*\{|"(hotel|restaurant|attraction)"\s*:\s*\{'
        )

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.ontology = read_state_ontology(options.ontology) if options.ontology else StateOntology()
        self._is_literal = options.format == 1
        self._values = self.option_values["values"] or ("all" if self._is_literal else None)
        self._ignores_unlisted = self.option_values["unlisted"] == "ignore" or self._is_literal
        self._slots = SlotNames(self.ontology.slots)
        self._is_public = options.public_classes or bool(self.ontology.slots)
        if listed := len(self.ontology.counted):
            formula = partial(slot_accuracy, listed=listed)
            accuracy = replace(self.metrics["slot_accuracy"], formula=formula, per_key=False)
            self.metrics = {**self.metrics, accuracy.name: accuracy}

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        findings = Findings(file.name)
        turns = _read_turns(file, self.options.gold_columns)
        if not self._values and is_schema_guided(file):
            self._values = "any"
        items = turn_items(turns, turns.public(self.options.gold_columns), findings)
        states, field = turns.states(self.options.gold_columns, "gold")
        labels = findings.read(Column.of(states), self._reader().read, turns.place)
        if field:
            findings.note(f"Read state from {quote(field)}")
        problems = findings.finish()
        unlisted = [example for each in problems if each.cause == UNCOUNTED.text for example in each.examples]
        if not any(labels.values):
            hint = 'Check that the ontology lists the gold\'s slots, with nested keys joined by "/".'
            raise input_error(file.name, "fills no slot that counts", hint, *unlisted)
        if unlisted and not self._ignores_unlisted:
            hint = 'Add them to it. If they are not to be scored, set the option "unlisted" to "ignore".'
            raise input_error(file.name, "fills slots that the ontology lacks", hint, *unlisted)
        return items, labels, problems

    def adapt(self, gold: Labels) -> None:
        self._slots = SlotNames(self.ontology.slots or {fact[1] for label in gold.values for fact in label})
        self.classes = sorted(self._slots.names)
        if not self._values and any(map(has_several_values, gold.values)):
            hint = (
                'Set the option "values" to "all" if an entry must give every one, as in DSTC10, '
                'or to "any" if they are ways to write one value, as in MultiWOZ.'
            )
            raise input_error("", "The gold gives some slots several values", hint)

    def read_inputs(self, file: File) -> Items:
        findings, turns = Findings(file.name), _read_turns(file, {})
        items = turn_items(turns, turns.public({}), findings)
        findings.finish()
        return items

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        findings = Findings(file.name)
        turns = _read_turns(file, self.options.entry_columns)
        states, field = turns.states(self.options.entry_columns, "entry")
        rows, way = match_turns(turns, items, findings, self.options.partial, self.options.accepted)
        findings.finish()
        findings.note(
            f"Read {f'state from {quote(field)}' if field else 'states'}, and matched turns by {way}"
        )
        found = rows[rows >= 0].tolist()
        given = Column.of(map(states.__getitem__, found))
        reader = self._reader()
        labels = findings.read(given, reader.read, lambda at: turns.place(found[at]))
        problems = findings.finish()
        labels = align.spread(labels, rows)
        if not self.options.accepted and not self._ignores_unlisted:
            problems += check_slots(file.name, reader.slots, self._slots.names, self._is_public)
        if not self.options.accepted and (sessions := items.attributes.get("session")):
            check_shift(file.name, labels, sessions)
        return labels, problems

    def verify(self, name: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
        if not self.ontology.ignore_case:
            check_case(name, gold, predicted, rows)

    def _reader(self) -> StateReader:
        return StateReader(self.ontology, self._slots, self._is_literal)

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        findings = Findings("the answer")
        if "state" not in answer:
            raise input_error(
                findings.file, 'has no "state"', 'Answer {"state": {"hotel": {"area": ["north"]}}}.'
            )
        state = Column.of([to_json(answer["state"]).encode(errors="replace")])
        labels = findings.read(state, self._reader().read, lambda _: f"id {items.ids[row]}")
        # One answer cannot show that most slots are misnamed, and refusing it would stop the run.
        for slot in sorted({fact[1] for fact in labels[0]} - self._slots.names) if self._is_public else ():
            findings.add(UNKNOWN_SLOT, quote(slot) + suggestion(slot, self._slots.names))
        return labels[0], findings.finish()

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        comparison = Comparison(
            *merge_alternatives(gold, predicted) if self._values == "any" else (gold, predicted)
        )
        pairs, sets = comparison.facts("pair"), comparison.sets("pair")
        return Counts(
            {
                "states": shares(comparison.equal()),
                "cells": count_slots(pairs, sets, answered(predicted)),
                "slot_pairs": pairs,
                "slot_sets": sets,
                "domain_pairs": comparison.facts("pair", _domain),
                "domain_sets": comparison.sets("pair", _domain),
            }
        )

    def inputs_file(self, items: Items) -> File:
        return write_records(
            "inputs.jsonl", (keys_of(items, r, {}) | dict(items.inputs[r]) for r in range(len(items)))
        )

    def sample_entry(self, items: Items) -> File:
        named = self.options.entry_columns
        records: Iterator[dict[str, Any]] = (
            keys_of(items, row, named) | {named.get("state", "state"): {}} for row in range(len(items))
        )
        return write_records("sample-entry.jsonl", records)

    def validate_label(self, label: Label) -> str | None:
        slots = self.ontology.counted
        for fact in sorted(label):
            if len(fact) == 3 and ((slots and fact[1] not in slots) or not fact[2]):
                return f"{list(fact)} has no value, or a slot that the ontology lacks"
        return super().validate_label(label)

    def ontology_rows(self) -> list[dict[str, Any]]:
        return [{"domain": domain_of(slot), "slot": slot} for slot in dict.fromkeys(self.ontology.slots)]

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return "+".join(sorted(set(map(_domain, label))))


def _read_turns(file: File, named: Mapping[str, str]) -> Turns:
    return read_frame_turns(file) if not named and is_schema_guided(file) else read_turns(file, named)


def _domain(fact: Fact) -> str:
    return domain_of(fact[1])
