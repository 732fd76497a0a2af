"""Ranking: for each query, an entry lists documents from the best down. The metrics are trec_eval's."""

import math
import re
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import starmap
from typing import Any

from scoring import values
from scoring.counts import Counts, Metric
from scoring.ensemble_rules import reciprocal_rank_fusion
from scoring.files import File
from scoring.findings import Findings, input_error, quote
from scoring.formats import arrays
from scoring.formats.cells import Cells
from scoring.formats.declaration import describe_private, write_note
from scoring.formats.roles import Role
from scoring.formats.rows import match_rows
from scoring.formats.tables import Table
from scoring.items import Column, Indices, Items, Label, Labels
from scoring.metrics import by_name, share
from scoring.problems import InputError, Problem
from scoring.tasks import ranked_lists
from scoring.tasks.base import Options
from scoring.tasks.fit import CERTAIN, LIKELY, GoldSample
from scoring.tasks.hits import best_hits, find_hits, find_relevant, score_hits, without_grades
from scoring.tasks.options import Option
from scoring.tasks.presentation import Words
from scoring.tasks.ranked_lists import MAX_GRADE, REPEATED, grades_of
from scoring.tasks.table import TableTask
from scoring.tasks.trec import Pairs, read_pairs

NAMES = (
    "ranking ranked ranked_list documents docs doc_ids doc_id document_ids relevant relevant_docs positives"
)
MEASURES = {
    "mrr": ("MRR", "1 divided by the rank of the first relevant document"),
    "map": ("MAP", "the average precision at the relevant documents"),
    "ndcg": ("nDCG", "the normalized discounted gain"),
    "precision": ("Precision", "the share of the ranks that have a relevant document"),
    "recall": ("Recall", "the share of the relevant documents that are found"),
}
USUAL = (("mrr", math.inf), ("map", math.inf), ("ndcg", 10), ("recall", 1), ("recall", 5), ("recall", 10))
"""Each metric's measure, and the last rank that it reads."""
CUTOFFS = re.compile(r"([1-9][0-9]{0,5}(?![0-9])[, ]*){0,10}")
SHOWN = 10
MIN_QUERIES = 30
"""With fewer, a poor entry may well miss every relevant document."""


def _make_metric(measure: str, depth: float) -> Metric:
    name, (title, what) = measure, MEASURES[measure]
    if depth < math.inf:
        name, title, what = f"{name}_{depth}", f"{title}@{depth}", f"{what}, up to rank {depth}"
    return Metric(name, title, f"The mean over queries of {what}.", name, share)


def _fuse(members: Sequence[Labels]) -> Labels:
    return reciprocal_rank_fusion(list(map(without_grades, members)))


class Ranking(TableTask):
    name = "ranking"
    title = "Ranking"
    entry_format = (
        "A TREC run, with a line per query and document:\n\n    q1 Q0 doc7 1 12.5 my-system\n\n"
        "Or a table with the columns `id` and `label`, as the sample entry shows, where `label` lists the "
        'documents from the best down: `["doc7", "doc2"]`. A query that is left out scores 0.'
    )
    roles = (
        Role(
            "label", f"labels {NAMES}", is_list=True, holds=lambda cells, _: cells[0].startswith(("[", "{"))
        ),
    )
    label_type, has_facts = ranked_lists.Ranking, False
    metrics = by_name(*starmap(_make_metric, USUAL))
    declared_options = (
        Option(
            "cutoffs",
            "Ranks such as 3,100. Each adds MRR, MAP, nDCG, precision and recall up to that rank.",
            default="",
        ),
        Option(
            "lowest_grade",
            "The lowest grade that counts as relevant, as with trec_eval -l. It is 1 unless set. "
            "nDCG uses every grade.",
            int,
            default=1,
        ),
    )
    ensemble_rules = {"fusion": _fuse}
    words = Words("query", "queries", label="document", labels="documents", examples="queries")
    item_metric = "map"
    empty_cell = "[]"
    sample_answer = {"label": ["doc7", "doc2"]}
    baseline = "scoring.baselines.vectors:predict_documents"

    @classmethod
    def fit(cls, gold: GoldSample) -> float:
        try:
            if read_pairs(gold.file, gold.columns):
                return CERTAIN
        except InputError:
            return 0
        return LIKELY * any(map(Role("ranking", NAMES).is_called, gold.labels(cls.roles)))

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        if not CUTOFFS.fullmatch(cutoffs := self.option_values["cutoffs"].strip()):
            raise input_error(
                "", f"There are no cutoffs {quote(cutoffs)}", "Give up to ten ranks, as in 3,100."
            )
        self.lowest_grade: int = self.option_values["lowest_grade"]
        if not 1 <= self.lowest_grade <= MAX_GRADE:
            hint = f"Give a whole number from 1 to {MAX_GRADE:,}."
            raise input_error("", f"There is no lowest_grade {self.lowest_grade}", hint)
        added = ((measure, int(depth)) for depth in re.findall("[0-9]+", cutoffs) for measure in MEASURES)
        self._measures = list(dict.fromkeys([*USUAL, *added]))
        self.metrics = by_name(*starmap(_make_metric, self._measures))

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        items, labels, problems = self._read_judgements(file)
        if 0 < best_hits(labels).grades.max(initial=0) < self.lowest_grade:
            cause = f"has no document of grade {self.lowest_grade} or more, so every metric but nDCG is 0"
            problems.append(Problem(file.name, cause, "Check the option lowest_grade."))
        return items, labels, problems

    def _read_judgements(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        if self.options.declaration or not (pairs := read_pairs(file, self.options.gold_columns)):
            return super().read_gold(file)
        findings = _begin(pairs)
        queries, labels = ranked_lists.read_rows(pairs, findings, is_gold=True)
        table, texts = pairs.table, None
        if others := [table.field(at) for at in range(len(table.names)) if at not in pairs.columns.values()]:
            findings.note(describe_private(others))
        if "text" in pairs.columns:
            texts = list(dict(zip(queries, table.cells(pairs.columns["text"]), strict=True)).values())
        inputs = [{"text": text} for text in texts] if texts else [{}] * len(labels)
        return Items(queries.values, inputs, {}, texts), Column.of(labels), findings.finish()

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        """A run has no line for a query with no documents, so any entry may leave queries out."""
        if pairs := read_pairs(file, self.options.entry_columns, "entry"):
            findings = _begin(pairs)
            queries, lists = ranked_lists.read_rows(pairs, findings, is_gold=False)
            given = [arrays.from_texts(queries.values)]
            table = Table(findings.file, ["id"], len(lists), given, lambda at: f"query {at + 1}")
            rows, _ = match_rows(table, {"id": 0}, items, findings, partial=True)
            lists.append(())
            return Column.of(map(lists.__getitem__, rows.tolist())), findings.finish()
        lenient = copy(self)
        lenient.options = replace(self.options, partial=True)
        labels, problems = TableTask.read_entry(lenient, file, items)
        return labels.map(tuple), problems

    def labels(self, cells: Cells) -> Labels:
        return ranked_lists.read_cells(cells)

    def validate_label(self, label: Label) -> str | None:
        if len(grades := grades_of(label)) < len(label):
            return REPEATED.text
        return None if all(0 < grade <= MAX_GRADE for grade in grades.values()) else "a grade is out of range"

    def verify(self, name: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
        """An entry that names the documents in its own way would score 0."""
        judged = gold if rows is None else gold.take(rows)
        known, lists = find_relevant(judged), predicted.values
        if len(judged) >= MIN_QUERIES and any(lists) and all(map(known.isdisjoint, map(grades_of, lists))):
            cause = "has no document that is relevant to any query"
            raise input_error(name, cause, "Check that it names the documents as the collection does.")

    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        found, best = find_hits(gold, predicted), best_hits(gold)
        return Counts(
            {
                _make_metric(*each).tally: values.means(score_hits(found, best, *each, self.lowest_grade))
                for each in self._measures
            }
        )

    def write_label(self, label: Label) -> str:
        names = [one if isinstance(one, str) else f"{one[0]} (grade {one[1]})" for one in label[:SHOWN]]
        return ", ".join(names) + f" and {len(label) - SHOWN:,} more" * (len(label) > SHOWN)

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.predictions import RECALL

        return [RECALL]


def _begin(pairs: Pairs) -> Findings:
    findings = Findings(pairs.table.file)
    findings.note(write_note((role, pairs.table.title(at)) for role, at in pairs.columns.items()))
    return findings
