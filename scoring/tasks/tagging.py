"""Spans of a text, such as named entities, given by a tag per token or by offsets."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from scoring import spans
from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.files import File
from scoring.findings import Cause, Remark, input_error
from scoring.formats import offsets, slots, tags, word_columns, word_rows
from scoring.formats.cells import Cells
from scoring.formats.headings import KEYS
from scoring.formats.roles import LABEL_NAMES, Assignment, Role
from scoring.formats.tables import Table
from scoring.items import Column, Fact, Items, Label, Labels, answered, per_items
from scoring.metrics import by_name, fact_metrics, share
from scoring.problems import InputError, Problem
from scoring.tallies import Comparison
from scoring.tasks.classes import ClassTask
from scoring.tasks.fit import CERTAIN, LIKELY, GoldSample
from scoring.tasks.options import Option
from scoring.tasks.presentation import Words
from scoring.tasks.table import LAYOUTS
from scoring.values import ratios

BLANK = Cause("rows have no tags", "They have no spans.")
STRICT = by_name(*fact_metrics("strict_span_{}", "Strict span {}", "well-formed spans", "strict_spans"))
TOKENS = by_name(
    Metric("token_accuracy", "Token accuracy", "The share of tokens whose tag is right.", "tokens", share)
)


def _holds_spans(cells: Sequence[str], texts: Sequence[str]) -> bool:
    return slots.holds_slots(cells, ()) or any(map(offsets.STRUCTURE.match, cells))


def _has_row_per_word(rows: Sequence[tuple[int, Sequence[tags.Run]]]) -> bool:
    return all(size <= 1 for size, _ in rows) and any(run.prefixes == "I" for _, runs in rows for run in runs)


@per_items
def _well_formed(gold: Labels) -> Labels:
    return gold.map(spans.well_formed)


class Tagging(ClassTask):
    name = "tagging"
    title = "Sequence tagging"
    entry_format = (
        "The inputs file with a `tags` column added, as the sample entry shows. Write one tag per word, "
        "as in `O B-city I-city`, or spans with offsets in characters, as in "
        '`[{"start": 3, "end": 11, "label": "city"}]`. CoNLL files work too, and so does a table with '
        "a row per word and the columns `id`, `word` and `tag`. " + LAYOUTS
    )
    metrics: Mapping[str, Metric] = spans.SPAN_METRICS | STRICT | TOKENS
    breakdowns = (Breakdown.of_facts("type", "By type", "spans"),)
    fact_kinds = {"span": 3, "tags": 2, "ill-formed": 2}
    """A span's ends count characters. The others are as in `scoring.spans`."""
    naming_kind = "span"
    roles = (
        Role("tags", f"slots {slots.NAMES} {LABEL_NAMES} tag ner ner_tag spans ents", holds=_holds_spans),
    )
    headings = word_columns.HEADINGS
    declared_options = (
        Option(
            "offsets",
            "What the offsets of spans count, if that is in doubt.",
            choices=("characters", "words"),
        ),
    )
    words = Words("sentence", "sentences", label="type", labels="types", examples="sentences")
    unscored_kinds = ("tags", "ill-formed")
    counted_kinds = {"span": "Spans"}
    baseline = "scoring.baselines.spans:predict_spans"
    sample_answer = {"tags": [{"start": 0, "end": 3, "label": "city"}]}
    scheme: str | None = None
    """That of the gold's tags, if it has any."""
    is_nested = False
    """Whether the gold's spans overlap, so that a vote's may too."""
    _indents: Mapping[str, int] = {}

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        cells = next(iter(gold.labels(cls.roles).values()), [])
        is_tags = tags.is_bio(cells) and any(" " in cell for cell in cells)
        has_offsets = any(map(offsets.HAS_START.match, cells))
        has_word_rows = gold.table and word_columns.has_word_rows(gold.table)
        return (LIKELY + CERTAIN) / 2 if is_tags or has_offsets or has_word_rows else 0

    def join_rows(
        self, table: Table, named: Mapping[str, str], items: Items | None = None
    ) -> tuple[Table, Mapping[str, str]]:
        declared = self.declaration if items else self.options.declaration
        # The numbers of the gold's columns say nothing about an entry's.
        fields = table.names if items else list(map(table.field, range(len(table.names))))
        roles = declared.fields if declared else {}
        keys = {role: name for name, role in roles.items() if role in KEYS and name in fields}
        texts, is_settled = (items.texts or (), False) if items else (None, bool(declared))
        return word_rows.join_words(table, keys | dict(named), texts, is_settled) or (table, named)

    def read_gold_table(self, file: File) -> tuple[Table, Assignment]:
        table, taken = super().read_gold_table(file)
        # Texts lose the spaces around them, which their offsets have counted.
        written = table.sources[taken["text"][0]] if "text" in taken else None
        padded = (
            [t for t in written if isinstance(t, str) and t[:1].isspace()]
            if isinstance(written, list)
            else []
        )
        self._indents = {text.strip(): len(text) - len(text.lstrip()) for text in padded}
        return table, taken

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        try:
            return super().read_entry(file, items)
        except InputError:
            if not (split := word_rows.split_into_sentences(file, items.texts or ())):
                raise
        return super().read_entry(split, items)

    def adapt(self, gold: Labels) -> None:
        super().adapt(gold)
        facts = [fact for label in gold.values for fact in label]
        self.scheme = next((fact[1] for fact in facts if fact[0] == "tags"), None)
        self.is_nested = not self.scheme and any(map(spans.find_overlap, gold.values))
        kinds = [fact[0] for fact in facts]
        # In IO, IOB1 and IOE, most spans do not begin with B, and none is ill-formed for that.
        is_strict = kinds.count("ill-formed") * 2 <= kinds.count("span")
        self.metrics = spans.SPAN_METRICS | (((STRICT if is_strict else {}) | TOKENS) if self.scheme else {})

    def labels(self, cells: Cells) -> Labels:
        column, texts, findings = cells["tags"], cells.texts, cells.findings
        has_offsets = any(map(offsets.STRUCTURE.match, column.values))

        def read_tags(cell: str, remarks: list[Remark]) -> Any:
            is_offsets = offsets.STRUCTURE.match(cell) or (has_offsets and not cell)
            remarks.extend([] if cell or is_offsets or len(column) == 1 else [Remark(BLANK, cell)])
            return cell if is_offsets else tags.read_runs(cell, remarks)

        parsed = findings.read(column, read_tags, cells.place)
        findings.finish()
        if cells.is_gold and not has_offsets and _has_row_per_word(parsed.values):
            hint = 'Add a column "sentence_id", or choose the one that names them as the gold column for id.'
            raise input_error(findings.file, "has a row for each word, but no column of sentences", hint)
        if not texts:
            raise input_error(
                findings.file, "has spans, but the test set has no text", "Add the words to the gold."
            )
        scheme = self._find_scheme(
            [run for each in parsed.values if not isinstance(each, str) for run in each[1]]
        )

        def read(row: int, remarks: list[Remark]) -> Label:
            given, text = rows[row], texts[row]
            if isinstance(given, str):
                return self._from_offsets(given or "[]", text, remarks, cells.is_gold)
            return self._from_tags(given[0], given[1], scheme, text, remarks)

        rows = list(parsed)
        labels = findings.read(Column(np.arange(len(rows)), range(len(rows))), read, cells.place)
        if has_offsets and not self.options.accepted:
            findings.refuse_most([offsets.CUT], sum(map(len, labels)))
        self.check_names(labels, cells)
        return labels

    def _find_scheme(self, runs: Sequence[tags.Run]) -> str:
        """An entry may have another scheme than the gold, but a stray tag does not give it one."""
        closed = sum(run.prefixes[-1] in "ES" for run in runs)
        return (
            "BIOES" if closed * 2 > len(runs) or (self.scheme == "BIOES" and (closed or not runs)) else "BIO"
        )

    def _from_tags(
        self, size: int, runs: Sequence[tags.Run], scheme: str, text: str, remarks: list[Remark]
    ) -> Label:
        if not (unit := tags.find_unit(size, text, remarks)):
            return frozenset()
        facts: list[Fact] = [("tags", scheme, unit)]
        if runs:
            ranges = offsets.word_ranges(text) if unit == "words" else list(pairwise(range(size + 1)))
            for kind, first, prefixes in runs:
                start, end = str(ranges[first][0]), str(ranges[first + len(prefixes) - 1][1])
                facts.append(("span", self.spell(kind, remarks), start, end))
                if prefixes != tags.write_prefixes(len(prefixes), scheme):
                    facts.append(("ill-formed", start, prefixes))
        return frozenset(facts)

    def _from_offsets(self, cell: str, text: str, remarks: list[Remark], is_gold: bool) -> Label:
        indent = self._indents.get(text, 0)
        found = offsets.read_offsets(
            cell, text, remarks, self.option_values["offsets"], [indent, 0] if is_gold else [0, indent]
        )
        return frozenset(
            ("span", self.spell(kind, remarks), str(start), str(end)) for kind, start, end in found
        )

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        tallies = {"spans": Comparison(gold, predicted).facts("span")}
        if self.scheme:
            tallies["strict_spans"] = Comparison(_well_formed(gold), predicted.map(spans.well_formed)).facts(
                "span"
            )
            tokens = list(map(spans.count_tokens, gold, predicted, items.texts or [""] * len(items)))
            right, size = np.array(tokens).reshape(-1, 2).T
            tallies["tokens"] = ratios(right * answered(predicted), size)
        return Counts(tallies)

    def voted(self, labels: Labels) -> Labels:
        return labels.map(spans.spans_of)

    def empty_cells(self, items: Items) -> Mapping[str, Sequence[str]]:
        texts = items.texts or [""] * len(items)
        return {"tags": [" ".join("O" * len(text.split())) if self.scheme else "[]" for text in texts]}

    def validate_label(self, label: Label) -> str | None:
        odd = next((fact for fact in sorted(label) if fact[0] == "span" and not spans.is_range(fact)), None)
        return f"{list(odd)} does not give a range of characters" if odd else super().validate_label(label)

    def conflict(self, a: Fact, b: Fact) -> bool:
        return not self.is_nested and spans.is_overlap(a, b)

    def find_conflict(self, facts: Sequence[Fact]) -> Sequence[Fact]:
        """An entry with offsets may have spans that overlap, so one in facts may too."""
        return ()

    def write_fact(self, fact: Fact, text: str) -> str:
        return f"{fact[1]} = {text[int(fact[2]) : int(fact[3])] or '…'} at {fact[2]}"

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.outcomes import SPAN_OUTCOMES

        return [SPAN_OUTCOMES]
