"""Intents with slot filling and correction, as in sub-tasks 3 and 4 of NLPCC 2018, SNIPS and MASSIVE."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.files import File
from scoring.findings import Cause, Remark, input_error
from scoring.formats import slots, tags, toolkits
from scoring.formats.cells import Cells
from scoring.formats.roles import Role
from scoring.formats.slots import Mentions, Values
from scoring.formats.spelling import AsWritten, Spelling, check_twins
from scoring.items import Column, Fact, Items, Label, Labels
from scoring.metrics import by_name, fact_metrics, share
from scoring.problems import Objection
from scoring.spans import SPAN_METRICS, find_overlap, is_overlap, is_range
from scoring.tallies import Comparison, shares
from scoring.tasks import intent
from scoring.tasks.base import Options
from scoring.tasks.fit import CERTAIN, LIKELY, POSSIBLE, USUAL, GoldSample
from scoring.tasks.intent import Intent
from scoring.tasks.table import LAYOUTS
from scoring.tasks.tagging import Tagging

NO_INTENT = "-"
"""The intent of every row, where the gold has slots alone."""
DROPPED = Cause("slots do not belong to their row's intent", "They are dropped.")

SPANS = Breakdown.of_facts("span", "By slot, as spans", "spans", "Over all rows, whatever their intent.")


class IntentSlots(Intent):
    name = "intent-slots"
    title = "Intent identification and slot filling"
    entry_format = (
        "The inputs file with `intent` and `slots` columns added, as the sample entry shows. Write slots as "
        "`play <song>heard||meant</song>` (the `||` part corrects a value, and is optional), as "
        "`play [song : value]`, or as one BIO tag per word. " + LAYOUTS
    )
    metrics = by_name(
        Metric(
            "utterance_accuracy",
            "Utterance accuracy",
            "The share of all rows whose intent and slot values are all right.",
            "utterance_right",
            share,
        ),
        *intent.METRICS.values(),
        *fact_metrics("slot_{}", "Slot {}", "slot values with their intent", "slots"),
        *fact_metrics("correction_{}", "Correction {}", "corrections", "corrections"),
    )
    breakdowns = (
        *Intent.breakdowns,
        Breakdown.of_facts("slot", "By slot", "slots_given_intent", "Over the rows whose intent is right."),
        Breakdown.of_facts("correction", "Corrections by slot", "corrections"),
    )
    fact_kinds = {"intent": 1, "slot": 3, "correction": 4, "span": 3}
    """Slot: (intent, slot, value). Correction: (intent, slot, heard, meant). Span: (slot, from, to)."""
    roles = (
        replace(intent.INTENT, is_optional=True),
        Role("slots", slots.NAMES, holds=slots.holds_slots),
    )
    slot_kind = "slot"
    counted_kinds = {"slot": "Slot values", "correction": "Corrected slot values"}
    baseline = "scoring.baselines.understanding:predict_slots"
    sample_answer = {"intent": "travel.inform", "slots": "Yes, it leaves from <place>the harbour</place>"}
    has_spans = False
    """Whether the gold has BIO tags or offsets, so that where a value stands is scored too."""

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        columns = list(gold.labels(cls.roles, 1).values())
        # Empty lists say nothing: those beside them may hold any kind of tags.
        if not columns or not slots.holds_slots([cell for cell in columns[0] if cell != "[]"], ()):
            return 0
        if Intent.fit(gold):
            return CERTAIN if Intent.fit(gold) >= LIKELY else USUAL
        return POSSIBLE if Tagging.fit(gold) else LIKELY

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        dropped = [DROPPED] if options.format > 1 else []
        self.strict_causes = (*Intent.strict_causes, slots.BROKEN, slots.UNREAD, *dropped)
        self._slot_spelling: Mapping[str, str] = AsWritten()
        self._gold_slots: frozenset[str] = frozenset()

    def adapt(self, gold: Labels) -> None:
        super().adapt(gold)
        if not self.ontology.slots:
            self._gold_slots = frozenset().union(*map(_slot_names, gold.values))
            self._slot_spelling = Spelling(self._gold_slots)
        self.has_spans |= any(fact[0] == "span" for label in gold.values for fact in label)
        if self.has_spans:
            self.metrics = {**self.metrics, **SPAN_METRICS}
            self.breakdowns = (*self.breakdowns, SPANS)
        # Gold of format 1 keeps the columns that its board has.
        if self.options.format > 1 and not any(f[0] == "correction" for label in gold.values for f in label):
            self.metrics = {name: m for name, m in self.metrics.items() if m.tally != "corrections"}
            self.breakdowns = tuple(each for each in self.breakdowns if each.name != "correction")
        if list(self.classes) == [NO_INTENT]:
            self.metrics = {name: m for name, m in self.metrics.items() if name not in intent.METRICS}

    def asked_roles(self) -> list[Role]:
        """A released file of labels has no declaration to tell that it has slots alone."""
        return list(self.roles[1:]) if list(self.classes) == [NO_INTENT] else super().asked_roles()

    def labels(self, cells: Cells) -> Labels:
        written = toolkits.from_labelled_words(list(cells["slots"]), cells.texts or ())
        if cells.is_gold:
            self.has_spans = tags.is_bio(written) or (
                self.options.format > 1 and slots.have_offsets(written, cells.texts or ())
            )
        if "intent" in cells.by_role:
            intents = self.read_classes(cells)
        else:
            intents = Column(np.zeros(len(written), np.intp), [NO_INTENT])
        labels = self._read_slots(intents, written, cells)
        if cells.is_gold:
            check_twins(labels.map(_slot_names), cells.place, cells.findings)
        elif not self.options.accepted:
            cells.findings.refuse_most([slots.BROKEN, slots.UNREAD], len(written))
            self._check_slot_names(labels, cells)
        return labels

    def _check_slot_names(self, labels: Labels, cells: Cells) -> None:
        """Without an ontology only the gold names the slots, so no format check may tell of this."""
        named = (fact[2] for label in labels.values for fact in label if fact[0] == "slot")
        if not self._gold_slots or self.options.format == 1 or not self._gold_slots.isdisjoint(named):
            return
        if len(frozenset().union(*map(_slot_names, labels.values))) > 1:
            cause = "none of its slots has a name that the test set has"
            cells.findings.defer(
                Objection(cells.findings.file, cause, "Name them as the training data does.")
            )

    def _read_slots(self, intents: Column[str], written: list[str], cells: Cells) -> Labels:
        texts, place, findings = cells.texts, cells.place, cells.findings
        is_bio = tags.is_bio(written) and written != texts
        if not is_bio and not self.has_spans:
            values = slots.read_values(written, place, findings)
            if not any(values):
                slots.check_plain(written, texts, place, findings)
            return findings.read(Column.of(zip(intents, values, strict=True)), self._label, place)
        if not texts:
            cause = "has BIO tags, but the test set has no text"
            raise input_error(findings.file, cause, "Add the words to the gold.")

        def read(row: tuple[str, str, str], remarks: list[Remark]) -> Label:
            name, cell, text = row
            if is_bio:
                mentions = slots.read_bio(cell, text, remarks)
            else:
                mentions = slots.locate(slots.read_markup(cell, remarks, text), text)
            label = self._label((name, slots.without_places(mentions)), remarks)
            return label.union(self._spans(mentions)) if self.has_spans else label

        labels = findings.read(Column.of(zip(intents, written, texts, strict=True)), read, place)
        if not is_bio and not any(map(_slot_names, labels.values)):
            slots.check_plain(written, texts, place, findings)
        return labels

    def _label(self, row: tuple[str, Values], remarks: list[Remark]) -> Label:
        name, values = row
        facts: list[Fact] = [("intent", name)] if name else []
        allowed = self.ontology.slots.get(name, {}) if self.ontology.slots else None
        for slot, value in values:
            known = self._slot_spelling[slot] if allowed is None else allowed.get(slot.casefold())
            if not name or known is None:
                remarks.append(Remark(DROPPED, slot))
                continue
            if "||" in value:
                heard, _, value = value.rpartition("||")
                facts.append(("correction", name, known, heard, value))
            facts.append(("slot", name, known, value))
        return frozenset(facts)

    def _spans(self, mentions: Mentions) -> list[Fact]:
        def spell(slot: str) -> str:
            return self.ontology.all_slots.get(slot.casefold()) or self._slot_spelling[slot]

        return [
            ("span", spell(slot), str(start), str(end)) for slot, _, start, end in mentions if start < end
        ]

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        # A correction is right whatever the intent. It has one only so that a vote can drop the two together.
        comparison = Comparison(gold, predicted, ignore={"correction": 1})
        values = comparison.facts("slot", key=2)
        tallies = self.count_classes(comparison) | {
            "utterance_right": shares(comparison.equal("intent", "slot")),
            "slots": values,
            "slots_given_intent": values.only(comparison.equal("intent")),
            "corrections": comparison.facts("correction", key=2),
        }
        return Counts(tallies | ({"spans": comparison.facts("span")} if self.has_spans else {}))

    def empty_cells(self, items: Items) -> Mapping[str, Sequence[str]]:
        texts = items.texts or [""] * len(items)
        if self.has_spans:
            empty = [" ".join("O" * len(text.split())) for text in texts]
        else:
            empty = ["" if slots.has_markup(text) else text for text in texts]
        return {**super().empty_cells(items), "slots": empty}

    def validate_label(self, label: Label) -> str | None:
        for fact in sorted(label):
            if fact[0] == "span" and not is_range(fact):
                return f"{list(fact)} does not give a range of words"
            if fact[0] == "slot" and len(fact) == 4 and not self.ontology.allows(fact[1], fact[2]):
                return f"{list(fact)} is not a slot of its intent"
        return super().validate_label(label)

    def count_repeated(self, gold: File) -> dict[str, int]:
        table, taken = self.read_gold_table(gold)
        cells = table.cells(*taken["slots"])
        values = (value for cell in cells if "||" in cell for _, value, _, _ in slots.read_markup(cell, []))
        return {"correction": sum("||" in value for value in values)}

    def write_fact(self, fact: Fact, text: str) -> str:
        match fact:
            case ("correction", _, slot, heard, meant):
                return f"{slot}: {heard} → {meant}"
            case ("span", slot, start, end) if (start + end).isdecimal():
                return f"{slot} at words {int(start) + 1}–{end}"
        return super().write_fact(fact, text)

    def requires(self, fact: Fact) -> Fact | None:
        return ("intent", fact[1]) if fact[0] in ("slot", "correction") else None

    def conflict(self, a: Fact, b: Fact) -> bool:
        return is_overlap(a, b) or super().conflict(a, b)

    def find_conflict(self, facts: Sequence[Fact]) -> Sequence[Fact]:
        return find_overlap(facts) or super().find_conflict(facts)


def _slot_names(label: Label) -> frozenset[str]:
    return frozenset(fact[2] for fact in label if fact[0] == "slot")
