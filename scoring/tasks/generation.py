"""Generation: a text per item, such as a translation, a summary or a reply, set against references."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from operator import contains
from typing import Any

import msgspec
import numpy as np

from scoring import values
from scoring.counts import Counts, Floats, Metric, rows_by_group
from scoring.files import File
from scoring.findings import Cause, Remark
from scoring.formats.cells import Cells
from scoring.formats.json import parse_literal
from scoring.formats.plausibility import check_shift_of_numbers
from scoring.formats.roles import Assignment, Role, is_heading
from scoring.formats.tables import Table
from scoring.formats.text import composed
from scoring.generation import bleu, lines
from scoring.generation.overlap import Overlap, chrf
from scoring.generation.scripts import Script
from scoring.items import Column, Indices, Items, Label, Labels
from scoring.metrics import by_name, share
from scoring.problems import InputError, Problem
from scoring.tasks.fit import LIKELY, GoldSample
from scoring.tasks.options import Option
from scoring.tasks.presentation import Words
from scoring.tasks.table import LAYOUTS, TableTask

MAX_CHARACTERS = 20_000
MAX_REFERENCES = 50
NAMES = "references refs targets tgt translation summary response reply answer answers caption generated"
NUMBERED = re.compile(
    r"(ref|reference|target|translation|summary|response|answer|caption)[ _-]?(\d+|[a-z])", re.I
)

TOO_LONG = Cause(f"texts have more than {MAX_CHARACTERS:,} characters", "Shorten them.", fatal=True)
TOO_MANY = Cause(f"items have more than {MAX_REFERENCES} references", "Keep fewer.", fatal=True)
SEVERAL = Cause("items have several texts, and any could be meant", "Give one per item.", fatal=True)
NO_REFERENCE = Cause("items have no reference", "Give each a text, or remove it.", fatal=True)

METRICS = by_name(
    bleu.BLEU,
    Metric("chrf", "chrF", "The F2 of character n-grams, as sacrebleu computes it.", "characters", chrf),
    Metric("chrf_pp", "chrF++", "chrF with words and pairs of words too.", "characters_and_words", chrf),
    *(
        Metric(f"rouge_{n}", f"ROUGE-{n.upper()}", f"The mean F1 of {what}, unstemmed.", f"rouge_{n}", share)
        for n, what in {"1": "words", "2": "pairs of words", "l": "the longest common subsequence"}.items()
    ),
    Metric(
        "wer",
        "WER",
        "The words that must be changed, added or removed, divided by those of the references.",
        "edits",
        share,
        lower_is_better=True,
        bounds=(0, math.inf),
    ),
    Metric("exact_match", "Exact match", "The share of texts that equal a reference.", "exact", share),
)


class _Texts(Role):
    def is_called(self, name: str) -> bool:
        return super().is_called(name) or name.casefold() == "prediction" or bool(NUMBERED.fullmatch(name))


class Generation(TableTask):
    name = "generation"
    title = "Text generation"
    entry_format = (
        "The inputs file with a `label` column of texts, as the sample entry shows, or a plain file with "
        "one text per line. " + LAYOUTS
    )
    roles = (_Texts("label", f"labels {NAMES}", is_list=True, may_spread=True),)
    label_type, has_facts = str | tuple[str, ...], False
    metrics = METRICS
    declared_options = [
        Option(
            "tokenize",
            "How BLEU splits texts, by sacrebleu's name. By default it suits the script of the references.",
            choices=("13a", "intl", "zh", "char", "none"),
        )
    ]
    words = Words(label="text", labels="texts", examples="texts")
    sample_answer = {"label": "The pool opens at nine."}
    baseline = "scoring.baselines.vectors:predict_texts"
    item_metric = "chrf"
    script = Script()
    _group_scripts: Mapping[str, Script] = {}

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        if gold.has(r'(?i)\A.*[,;\t"]ref(erence)?[ _-]?2\b'):
            return LIKELY
        columns = gold.labels(cls.roles)
        if not columns:
            # The commas of plain texts may have been taken for separators.
            with suppress(InputError):
                columns = GoldSample(lines.as_table(gold.file, lambda _: False), {}).labels(cls.roles)
        for cells in columns.values():
            split = Script.of(cells).words
            sentences = {cell for cell in cells if len(split(cell)) > (2 if " " in cell else 6)}
            return LIKELY * (len(sentences) * 2 > len(cells))
        return 0

    def read_gold_table(self, file: File) -> tuple[Table, Assignment]:
        """Columns such as reference1 and reference2 are all references."""
        file = lines.as_table(file, self._is_heading)
        try:
            return super().read_gold_table(file)
        except InputError as error:
            names = [one.column for question in error.questions for one in question.candidates]
            if self.options.declaration or len(names) < 2 or not all(map(NUMBERED.fullmatch, names[1:])):
                raise
        named = {**self.options.gold_columns, "label": ",".join(names)}
        return TableTask.read_gold_table(type(self)(replace(self.options, gold_columns=named)), file)

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        return super().read_entry(lines.as_table(file, self._is_heading, len(items)), items)

    def _is_heading(self, cell: str) -> bool:
        named = [*self.options.gold_columns.values(), *self.options.entry_columns.values()]
        named += self.declaration.fields if self.declaration else []
        return is_heading(cell, self.roles, {name.casefold() for name in named})

    def labels(self, cells: Cells) -> Labels:
        written = cells.by_name["label"].values() if "label" in cells.by_name else [cells["label"]]
        columns = list(map(_unlisted, written))
        texts = columns[0] if len(columns) == 1 else Column.of(map(tuple, map(chain, *columns)))

        def check(given: tuple[str, ...], remarks: list[Remark]) -> Label:
            given = tuple(map(composed, filter(None, given)))
            if cause := _fault(given) or (SEVERAL if len(given) > 1 and not cells.is_gold else None):
                remarks.append(Remark(cause, given[0]))
            elif cells.is_gold and not given:
                remarks.append(Remark(NO_REFERENCE, ""))
            return given if len(given) > 1 else "".join(given)

        return cells.findings.read(texts, check, cells.place)

    def validate_label(self, label: Label) -> str | None:
        cause = _fault(texts_of(label))
        return cause.text if cause else None

    def adapt(self, gold: Labels) -> None:
        super().adapt(gold)
        self.script = self._find_script(gold)
        self._name_tokenizers([self.script])
        if self._are_phrases(gold):
            self.metrics = {"exact_match": self.metrics["exact_match"], **self.metrics}

    def _are_phrases(self, gold: Labels) -> bool:
        """Whether nine in ten references are too short for BLEU, which gives even the right word form 0."""
        long = (label for label in gold.values if len(self.script.words(texts_of(label)[0])) >= bleu.ORDER)
        return next(islice(long, len(gold.values) // 10, None), None) is None

    def adapt_groups(self, groups: Column[str], gold: Labels) -> None:
        """A language is scored as it would be alone, whatever the scripts of the others."""
        scripts = [self._find_script(gold.take(rows)) for rows in rows_by_group(groups)]
        self._group_scripts = dict(zip(groups.values, scripts, strict=True))
        self._name_tokenizers(scripts)

    def _find_script(self, gold: Labels) -> Script:
        script = Script.of([text for label in gold.values for text in texts_of(label)])
        return replace(script, tokenizer=self.option_values["tokenize"] or script.tokenizer)

    def _name_tokenizers(self, scripts: Sequence[Script]) -> None:
        names = " or ".join(sorted({script.tokenizer for script in scripts}))
        described = replace(bleu.BLEU, description=f"{bleu.BLEU.description} Its tokenizer is {names}.")
        self.metrics = {**self.metrics, **by_name(described)}

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        scripts, tables = Column(np.zeros(len(items), np.intp), [self.script]), dict[str, Floats]()
        if self._group_scripts and items:
            scripts = items.attributes["group"].map(self._group_scripts.__getitem__)
        for script, rows in zip(scripts.values, rows_by_group(scripts), strict=True):
            pairs = Column.of(zip(predicted.codes[rows].tolist(), gold.codes[rows].tolist(), strict=True))
            outputs = [texts_of(predicted.values[output])[0] for output, _ in pairs.values]
            references = [texts_of(gold.values[reference]) for _, reference in pairs.values]
            for name, table in _count_texts(outputs, references, script).items():
                tables.setdefault(name, np.zeros((len(items), table.shape[1])))[rows] = table[pairs.codes]
        return Counts({name: values.columns(*table.T) for name, table in tables.items()})

    def verify(self, name: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
        """Texts are seldom equal, but long references have long outputs."""
        super().verify(name, gold, predicted, rows)
        check_shift_of_numbers(name, _lengths(gold), _lengths(predicted), rows)

    def write_label(self, label: Label) -> str:
        return " | ".join(texts_of(label))

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.predictions import LENGTHS

        return [LENGTHS]


def texts_of(label: Label) -> tuple[str, ...]:
    """At least one, which is empty for an item without an answer."""
    return (label,) if isinstance(label, str) else label or ("",)


def _count_texts(outputs: list[str], references: list[tuple[str, ...]], script: Script) -> dict[str, Floats]:
    """Each tally's numbers, with a row per output."""
    overlap = Overlap(outputs, references, script)
    means = {**overlap.rouge(), "exact": np.array(list(map(contains, references, outputs)))}
    return {
        bleu.BLEU.tally: bleu.score_sentences(outputs, references, script.tokenizer)[0],
        **dict(zip(("characters", "characters_and_words"), overlap.chrf_counts(), strict=True)),
        "edits": overlap.word_errors(),
        **{name: np.column_stack([scores, np.ones(len(scores))]) for name, scores in means.items()},
    }


def _lengths(labels: Labels) -> Indices:
    return np.array([len(texts_of(label)[0]) for label in labels.values])[labels.codes]


def _fault(texts: Sequence[str]) -> Cause | None:
    if len(texts) > MAX_REFERENCES:
        return TOO_MANY
    return TOO_LONG if max(map(len, texts), default=0) > MAX_CHARACTERS else None


def _unlisted(cells: Column[str]) -> Column[tuple[str, ...]]:
    """Each cell as its texts: those of a JSON list, such as a pipeline's, or else itself."""

    def parse(cell: str) -> tuple[str, ...]:
        if cell.startswith("["):
            with suppress(ValueError, msgspec.ValidationError):
                parts = msgspec.convert(parse_literal(cell), list[str | dict[str, str]])
                texts = ([part] if isinstance(part, str) else part.values() for part in parts)
                return tuple(map(str.strip, chain.from_iterable(texts)))
        return (cell,)

    return cells.map(parse)
