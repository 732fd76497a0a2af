"""The labels of ranking: for an entry its documents, best first, and for gold the relevant ones."""

from typing import Annotated, Any

import msgspec
import numpy as np

from scoring.counts import Floats
from scoring.findings import Cause, Findings, Remark, quote
from scoring.formats import arrays
from scoring.formats.cells import Cells
from scoring.formats.json import LITERAL_STARTS, parse_literal
from scoring.items import Column, Indices, Label, Labels
from scoring.tasks.numbers import read_array
from scoring.tasks.trec import USUAL_NAMES, Pairs

Ranking = tuple[str | tuple[str, int], ...]
"""In gold, a document whose grade is above 1 stands with that grade."""
MAX_GRADE = 1_000
Grade = Annotated[int, msgspec.Meta(le=MAX_GRADE)]

REPEATED = Cause("documents are given twice for a query", "Keep one of each.", fatal=True)
UNNAMED = Cause("rows lack a query or a document", "Fill in both on every row.", fatal=True)
NO_LIST = Cause(
    "cells are no lists of documents", 'Write each like ["d7", "d2"], or {"d7": 2, "d2": 1}.', fatal=True
)
NO_GRADE = Cause(
    f"grades of relevance are not whole numbers up to {MAX_GRADE:,}", "Use 0, 1, 2 and so on.", fatal=True
)
OTHER_ORDER = Cause(
    "queries have ranks that disagree with their scores",
    "As in trec_eval, the highest score comes first, and the ranks are ignored.",
)


def grades_of(label: Label) -> dict[str, int]:
    return dict((one, 1) if isinstance(one, str) else one for one in label)


def judged(grades: dict[str, int]) -> Ranking:
    """The relevant documents, in the order of a perfect entry."""
    best = sorted(grades.items(), key=lambda pair: (-pair[1], pair[0]))
    return tuple(name if grade == 1 else (name, grade) for name, grade in best if grade > 0)


def read_rows(pairs: Pairs, findings: Findings, is_gold: bool) -> tuple[Column[str], list[Ranking]]:
    """The query of each row, and the label of each distinct query."""
    table, columns = pairs.table, pairs.columns
    queries, names = (arrays.to_column(table.array(columns[role])) for role in ("id", "document"))
    is_named = arrays.filled(table.array(columns["id"])) & arrays.filled(table.array(columns["document"]))
    findings.add_rows(UNNAMED, np.flatnonzero(~is_named).tolist(), table.place)
    keys = queries.codes * len(names.values) + names.codes
    if (np.diff(np.sort(keys)) == 0).any():
        again = np.setdiff1d(np.arange(table.size), np.unique(keys, return_index=True)[1]).tolist()
        findings.add_rows(REPEATED, again, lambda row: f"{table.place(row)}: {quote(names[row])}")
    numbers: dict[str, Floats] = {
        role: read_array(table.array(columns[role]), table.place, findings)
        for role in ("score", "rank")
        if role in columns
    }
    listed = np.array(names.values, object)[names.codes]
    if is_gold:
        grades = numbers.get("score", np.ones(table.size))
        faulty = np.flatnonzero((grades % 1 != 0) | (grades > MAX_GRADE))
        findings.add_rows(NO_GRADE, faulty.tolist(), table.place)
        for row in np.flatnonzero(grades > 1).tolist():
            listed[row] = (listed[row], int(grades[row]))
        order = np.lexsort([_places(names), -grades, queries.codes])
        order = order[grades[order] > 0]
    else:
        order = _order(queries, names, numbers, findings)
    ends = np.bincount(queries.codes[order], minlength=len(queries.values)).cumsum().tolist()
    return queries, list(map(tuple(listed[order].tolist()).__getitem__, map(slice, [0, *ends], ends)))


def _places(names: Column[str]) -> Indices:
    """Where each row's name stands among the sorted names."""
    return np.argsort(sorted(range(len(names.values)), key=names.values.__getitem__))[names.codes]


def _order(
    queries: Column[str], names: Column[str], numbers: dict[str, Floats], findings: Findings
) -> Indices:
    """The rows by query, then best first. Of equal scores the later name comes first, as in trec_eval."""
    # A system without scores fills their field with one number.
    if "score" not in numbers or ("rank" in numbers and not np.ptp(numbers["score"])):
        return np.lexsort([numbers.get("rank", np.arange(len(queries))), queries.codes])
    scores = numbers["score"]
    steps = np.diff(queries.codes)
    order = np.arange(len(queries))
    if not ((steps > 0) | ((steps == 0) & (np.diff(scores) < 0))).all():
        order = np.lexsort([-_places(names), -scores, queries.codes])
    if "rank" in numbers:
        own = queries.codes[order]
        other = np.unique(own[1:][(np.diff(own) == 0) & (np.diff(numbers["rank"][order]) < 0)])
        findings.add_rows(OTHER_ORDER, other.tolist(), lambda query: f"query {quote(queries.values[query])}")
    return order


def read_cells(cells: Cells) -> Labels:
    """A list per cell: in JSON, or with the one separator that the column uses, or else with spaces."""
    plain = "".join(cell for cell in cells["label"].values if not cell.startswith(LITERAL_STARTS))
    separator = next((mark for mark in "|;," if mark in plain), None)

    def parse(cell: str, remarks: list[Remark]) -> Ranking:
        try:
            given = parse_literal(cell) if cell.startswith(LITERAL_STARTS) else cell.split(separator)
            if isinstance(given, dict):
                return _from_numbers(given, cells.is_gold)
            if not cells.is_gold and given and isinstance(given[0], list | dict):
                given = _from_hits(given)
            names = [str(one).strip() for one in msgspec.convert(given, list[str | int])]
        except (ValueError, msgspec.ValidationError):
            remarks.append(Remark(NO_LIST, cell))
            return ()
        names = list(filter(None, names))
        if len(set(names)) < len(names):
            remarks.append(Remark(REPEATED, cell))
        return judged(dict.fromkeys(names, 1)) if cells.is_gold else tuple(names)

    return cells.findings.read(cells["label"], parse, cells.place)


def _from_hits(hits: list[Any]) -> list[Any]:
    """The documents of [["d7", 0.9]] or [{"doc_id": "d7", "score": 0.9}], whose scores must not rise."""
    keys = [*USUAL_NAMES["document"].split(), "id"]
    pairs = [
        (next((hit[key] for key in keys if key in hit), None), hit.get("score"))
        if isinstance(hit, dict)
        else hit
        for hit in hits
    ]
    names, scores = zip(*msgspec.convert(pairs, list[tuple[str | int, float]]), strict=True)
    if list(scores) != sorted(scores, reverse=True):
        raise ValueError("its order and its scores disagree")
    return list(names)


def _from_numbers(given: dict[str, Any], is_gold: bool) -> Ranking:
    if is_gold:
        return judged(msgspec.convert(given, dict[str, Grade], strict=False))
    scores = msgspec.convert(given, dict[str, float])
    return tuple(sorted(scores, key=lambda name: (scores[name], name), reverse=True))
