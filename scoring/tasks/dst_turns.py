"""State tracking with one state per turn, as in MultiWOZ and DSTC10."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Floats, Metric, Tally
from scoring.dialogue.states import StateOntology, StateReader, read_state_ontology
from scoring.dialogue.turn_keys import keys_of, match_turns, turn_items
from scoring.dialogue.turns import read_turns
from scoring.files import File
from scoring.findings import Findings, input_error, quote
from scoring.formats import align
from scoring.formats.facts import write_records
from scoring.formats.json import to_json
from scoring.items import Column, Fact, Items, Label, Labels, Mask, answered
from scoring.metrics import GOLD, RIGHT, TOTAL, by_name, f1, fact_metrics, precision, ratio, recall, share
from scoring.problems import Problem
from scoring.tallies import Comparison, count_cells, shares
from scoring.tasks.base import Options, Task
from scoring.tasks.presentation import DIALOGUE_WORDS

WRONG, FILLED, ANSWERED, TURNS = range(4)
"""The numbers behind slot accuracy: the first two per slot, and the last two under a key of their own."""


def _slot_accuracy(sums: Floats, listed: int = 0) -> Floats:
    """Over the ontology's `listed` slots or, without any, over those that the gold being scored fills."""
    counted = (sums[..., FILLED] > 0) | bool(listed)
    slots = listed or counted.sum(axis=-1)
    wrong = (sums[..., WRONG] * counted).sum(axis=-1)
    return ratio(sums[..., ANSWERED].sum(axis=-1) * slots - wrong, sums[..., TURNS].sum(axis=-1) * slots)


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
            _slot_accuracy,
            per_key=True,
        ),
        *fact_metrics("slot_{}", "Slot {}", "slot values", "slot_pairs"),
    )
    breakdowns = (_breakdown("domain"), _breakdown("slot"))
    fact_kinds = {"pair": 2}
    sample_answer = {"state": {"tram": {"destination": ["old lighthouse"]}}}
    words = DIALOGUE_WORDS
    slot_kind = "pair"
    counted_kinds = {"pair": "Slot-value pairs"}

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.ontology = read_state_ontology(options.ontology) if options.ontology else StateOntology()
        if listed := len(self.ontology.counted):
            formula = partial(_slot_accuracy, listed=listed)
            accuracy = replace(self.metrics["slot_accuracy"], formula=formula, per_key=False)
            self.metrics = {**self.metrics, accuracy.name: accuracy}

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        findings = Findings(file.name)
        turns = read_turns(file, self.options.gold_columns)
        items = turn_items(turns, turns.public(self.options.gold_columns), findings)
        states, field = turns.states(self.options.gold_columns, "gold")
        labels = findings.read(Column.of(states), StateReader(self.ontology).read, turns.place)
        if field:
            findings.note(f"Read state from {quote(field)}")
        problems = findings.finish()
        if not any(labels.values):
            hint = (
                'Check that the ontology spells its slots as the gold does, with nested keys joined by "/".'
            )
            examples = [example for problem in problems for example in problem.examples]
            raise input_error(file.name, "fills no slot that counts", hint, *examples)
        return items, labels, problems

    def read_inputs(self, file: File) -> Items:
        findings, turns = Findings(file.name), read_turns(file, {})
        items = turn_items(turns, turns.public({}), findings)
        findings.finish()
        return items

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        findings = Findings(file.name)
        turns = read_turns(file, self.options.entry_columns)
        states, field = turns.states(self.options.entry_columns, "entry")
        rows, way = match_turns(turns, items, findings, self.options.partial)
        findings.finish()
        findings.note(
            f"Read {f'state from {quote(field)}' if field else 'states'}, and matched turns by {way}"
        )
        found = rows[rows >= 0].tolist()
        given = Column.of(map(states.__getitem__, found))
        labels = findings.read(given, StateReader(self.ontology).read, lambda at: turns.place(found[at]))
        return align.spread(labels, rows), findings.finish()

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        findings = Findings("the answer")
        if "state" not in answer:
            raise input_error(
                findings.file, 'has no "state"', 'Answer {"state": {"hotel": {"area": ["north"]}}}.'
            )
        state = Column.of([to_json(answer["state"]).encode(errors="replace")])
        labels = findings.read(state, StateReader(self.ontology).read, lambda _: f"id {items.ids[row]}")
        return labels[0], findings.finish()

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        comparison = Comparison(gold, predicted)
        pairs, sets = comparison.facts("pair"), comparison.sets("pair")
        return Counts(
            {
                "states": shares(comparison.equal()),
                "cells": _cells(pairs, sets, answered(predicted)),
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


def _domain(fact: Fact) -> str:
    return domain_of(fact[1])


def domain_of(slot: str) -> str:
    """What comes first in "hotel/book/day" and in "hotel-area"."""
    return slot.partition("/" if "/" in slot else "-")[0]


def _cells(pairs: Tally, sets: Tally, given: Mask) -> Tally:
    """Slots that both sides leave unfilled are right, so only the wrong ones need to be stored."""
    sets = sets.only(given)
    wrong = (sets.matrix[:, TOTAL::2] - sets.matrix[:, RIGHT::2]).tocoo()
    filled = pairs.matrix[:, GOLD::3].tocoo()
    every = np.arange(len(given))
    rows = [wrong.row, filled.row, every[given], every]
    columns = [4 + wrong.col * 4 + WRONG, 4 + filled.col * 4 + FILLED, ANSWERED, TURNS]
    columns = [np.broadcast_to(column, len(row)) for row, column in zip(rows, columns, strict=True)]
    shape = (len(given), 4 + len(pairs.keys) * 4)
    matrix = count_cells(np.concatenate(rows), np.concatenate(columns), shape)
    return Tally(("", *(f"/{slot}" for slot in pairs.keys)), 4, matrix)
