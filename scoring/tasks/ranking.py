"""Ranking: for each query, an entry lists documents from the best down. The metrics are trec_eval's."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from scoring import values
from scoring.counts import Counts, Metric
from scoring.ensemble_rules import reciprocal_rank_fusion
from scoring.files import File
from scoring.findings import Findings, input_error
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
from scoring.tasks.fit import CERTAIN, LIKELY, GoldSample
from scoring.tasks.hits import best_hits, find_hits, find_relevant, without_grades
from scoring.tasks.presentation import Words
from scoring.tasks.ranked_lists import MAX_GRADE, REPEATED, grades_of
from scoring.tasks.table import TableTask
from scoring.tasks.trec import Pairs, read_pairs

NAMES = (
    "ranking ranked ranked_list documents docs doc_ids doc_id document_ids relevant relevant_docs positives"
)
CUTOFFS = (1, 5, 10)
DEPTH = 10
MIN_QUERIES = 30
"""With fewer, a poor entry may well miss every relevant document."""


def _mean(name: str, title: str, what: str) -> Metric:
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
    metrics = by_name(
        _mean("mrr", "MRR", "1 divided by the rank of the first relevant document"),
        _mean("map", "MAP", "the average precision at the relevant documents"),
        _mean(
            f"ndcg_{DEPTH}", f"nDCG@{DEPTH}", f"the normalized discounted gain of the first {DEPTH} documents"
        ),
        *(
            _mean(f"recall_{k}", f"Recall@{k}", f"the share of the relevant documents found by rank {k}")
            for k in CUTOFFS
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

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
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
        relevant = np.maximum(best.total(1), 1)
        number = np.arange(len(found.rows)) - np.searchsorted(found.rows, found.rows) + 1
        scores = {
            "mrr": found.total((number == 1) / found.ranks),
            "map": found.total(number / found.ranks) / relevant,
            f"ndcg_{DEPTH}": found.gain(DEPTH) / np.maximum(best.gain(DEPTH), 1),
            **{f"recall_{k}": found.total(found.ranks <= k) / relevant for k in CUTOFFS},
        }
        return Counts({name: values.means(own) for name, own in scores.items()})

    def write_label(self, label: Label) -> str:
        names = [one if isinstance(one, str) else f"{one[0]} (grade {one[1]})" for one in label[:DEPTH]]
        return ", ".join(names) + f" and {len(label) - DEPTH:,} more" * (len(label) > DEPTH)

    def own_analyses(self) -> Sequence[Any]:
        from scoring.analyses.predictions import RECALL

        return [RECALL]


def _begin(pairs: Pairs) -> Findings:
    findings = Findings(pairs.table.file)
    findings.note(write_note((role, pairs.table.title(at)) for role, at in pairs.columns.items()))
    return findings
