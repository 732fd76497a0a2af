"""Intent identification: one intent per utterance, as in sub-tasks 1 and 2 of NLPCC 2018."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.files import File
from scoring.findings import Cause, Findings, Place, Remark, input_error
from scoring.formats import align
from scoring.formats.columns import find_columns, is_heading
from scoring.formats.intents import IntentOntology, read_intents
from scoring.formats.rows import Columns, match_rows, table_items, write_table
from scoring.formats.slots import BROKEN, UNREAD
from scoring.formats.spelling import AsWritten, Spelling, check_twins
from scoring.formats.tables import Table, as_cell, read_table
from scoring.formats.text import composed
from scoring.items import EMPTY, Column, Fact, Items, Label, Labels
from scoring.metrics import by_name, f1, macro_f1, macro_precision, macro_recall, mean_f1, share
from scoring.problems import Problem
from scoring.tallies import Comparison, shares
from scoring.tasks.base import Options, Task
from scoring.tasks.presentation import DIALOGUE_WORDS

Cells = Mapping[str, Sequence[str]]
"""The cells of each label column, and of "text" where the test set has it, one per item."""

UNKNOWN = Cause(
    "intents are not in the ontology", "They count as the outside intent, or as wrong without one."
)
BLANK = Cause("rows have no intent", "They count as the outside intent, or as wrong without one.")
MAYBE_HEADER = Cause(
    "the first row may be a header, but was read as an item", "If so, call the columns text and intent."
)

LAYOUTS = (
    "Tabs, commas, semicolons and JSON Lines all work, plain, gzipped or zipped. Rows are matched by id, "
    "or by session and position in it. With neither, keep the order of the inputs."
)
METRICS = by_name(
    Metric(
        "f1_macro",
        "Macro F1",
        "The harmonic mean of macro precision and macro recall.",
        "intents",
        macro_f1,
        True,
    ),
    Metric("f1_micro", "Micro F1", "F1 over all intents but the outside one, pooled.", "intents", f1),
    Metric("f1_mean", "Mean F1", "The mean of the F1 of each intent in the gold.", "intents", mean_f1, True),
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


class Intent(Task):
    name = "intent"
    title = "Intent identification"
    entry_format = "The inputs file with an `intent` column added, as the sample entry shows. " + LAYOUTS
    metrics: Mapping[str, Metric] = METRICS
    breakdowns: Sequence[Breakdown] = (Breakdown.of_facts("intent", "By intent", "intents"),)
    fact_kinds: ClassVar[Mapping[str, int]] = {"intent": 1}
    label_columns: ClassVar[Sequence[str]] = ("intent",)
    words = DIALOGUE_WORDS._replace(label="intent", labels="intents")
    class_kind = "intent"
    baseline = "scoring.baselines.understanding:predict_intents"
    sample_answer: ClassVar[Mapping[str, Any]] = {"intent": "travel.inform"}

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.ontology = read_intents(options.ontology) if options.ontology else IntentOntology()
        self.case_from_gold = not self.ontology.intents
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

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        findings = Findings(file.name, strict=(UNKNOWN, BLANK, BROKEN, UNREAD))
        table = read_table(file, partial(is_heading, named=self.options.gold_columns))
        columns = find_columns(table, self.label_columns, self.options.gold_columns, "gold")
        items = table_items(table, columns, findings)
        cells = {role: table.cells(column) for role, column in columns.items()}
        if not table.headed and table.size > 20 and cells["intent"].count(cells["intent"][0]) == 1:
            findings.add(MAYBE_HEADER, table.place(0))
        findings.note(f"Read {_described(table, columns, list(columns))}")
        labels = self.gold_labels(cells, table.place, findings)
        if all(map(intent_of, labels.values)):
            self.ontology.doubt_outside(findings)
        return items, labels, findings.finish()

    def adapt(self, gold: Labels) -> None:
        self._spelling = Spelling(map(intent_of, gold.values))

    def read_inputs(self, file: File) -> Items:
        findings = Findings(file.name)
        table = read_table(file, partial(is_heading, named={}))
        items = table_items(table, find_columns(table, (), {}, "gold"), findings)
        findings.finish()
        return items

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        findings = Findings(file.name)
        table = read_table(file, partial(is_heading, named=self.options.entry_columns))
        columns = find_columns(table, self.label_columns, self.options.entry_columns, "entry", items)
        rows, way = match_rows(table, columns, items, findings, self.options.partial)
        findings.note(f"Read {_described(table, columns, self.label_columns)}, and matched rows by {way}")
        found = rows[rows >= 0]
        cells: dict[str, Sequence[str]] = {role: table.cells(columns[role]) for role in self.label_columns}
        if not np.array_equal(rows, np.arange(table.size)):
            cells = {role: list(map(column.__getitem__, found.tolist())) for role, column in cells.items()}
        if items.texts:
            whole = len(found) == len(items)
            cells["text"] = items.texts if whole else list(compress(items.texts, (rows >= 0).tolist()))
        labels = self.labels(cells, lambda at: table.place(found[at]), findings)
        return align.spread(labels, rows), findings.finish()

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        findings = Findings("the answer")
        if "intent" not in answer or isinstance(answer["intent"], dict | list):
            raise input_error(findings.file, 'has no text under "intent"', 'Answer {"intent": "name"}.')
        for role in self.label_columns:
            if role not in answer:
                raise input_error(findings.file, f'has no "{role}"', "Give it always, even if it is empty.")
        cells = {role: [as_cell(answer[role])] for role in self.label_columns}
        cells["text"] = [items.texts[row] if items.texts else ""]
        return self.labels(cells, lambda _: f"id {items.ids[row]}", findings)[0], findings.finish()

    def gold_labels(self, cells: Cells, place: Place, findings: Findings) -> Labels:
        labels = self.labels(cells, place, findings)
        check_twins(labels.map(lambda label: frozenset([intent_of(label)])), place, findings)
        return labels

    def labels(self, cells: Cells, place: Place, findings: Findings) -> Labels:
        intents = findings.read(Column.of(cells["intent"]), self.intent, place)
        return intents.map(intent_label)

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

    def inputs_file(self, items: Items) -> File:
        return write_table("inputs", items, {}, {})

    def sample_entry(self, items: Items) -> File:
        return write_table("sample-entry", items, self.empty_cells(items), self.options.entry_columns)

    def empty_cells(self, items: Items) -> Cells:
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

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        return intent_of(label)


def intent_of(label: Label) -> str:
    """Empty for the outside intent."""
    return next((fact[1] for fact in label if fact[0] == "intent"), "")


def intent_label(intent: str) -> Label:
    return frozenset([("intent", intent)]) if intent else EMPTY


def _described(table: Table, columns: Columns, roles: Sequence[str]) -> str:
    return ", ".join(f"{role} from {table.title(columns[role])}" for role in roles)
