"""Probabilities by name: {"a": 0.9}, [{"label": "a", "score": 0.9}], [["a", 0.9]], or a column per class."""

import re
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.findings import Cause, Findings, Place, Remark, input_error, quote
from scoring.formats import arrays
from scoring.formats.json import parse_literal, parse_number
from scoring.formats.limits import check_cells
from scoring.formats.spelling import respeller
from scoring.items import Column
from scoring.tallies import distinct

UNREAD = Cause("probabilities are not numbers by name", 'Write them as {"yes": 0.9, "no": 0.1}.', True)
MAX_NAMES = 10_000
PREFIX = re.compile(r"^(p|probs?|proba|probability|pred|score|logit)[_. :-]", re.IGNORECASE)
AFFIX = re.compile(
    rf"{PREFIX.pattern}|^(predicted|prediction)[_ :-]|^\w+\.|[_. :-](pred\w*|prob\w*|score)$", re.IGNORECASE
)
EDGE_WORDS = (re.compile(r"^[^\W_]+[_. :(-]|\)$"), re.compile(r"[_. :-][^\W_]+$"))


class Probabilities(NamedTuple):
    names: Sequence[str]
    """Sorted, so that a tie never depends on the order in a file."""
    values: NDArray[np.float64]
    """A row per item and a column per name, as they were written; NaN where a row leaves a name out."""

    def likeliest(self) -> Column[str]:
        best = np.nan_to_num(self.values, nan=-np.inf).argmax(axis=1)
        used, codes = distinct(best, len(self.names))
        return Column(codes, [self.names[at] for at in used])

    def of_classes(self, classes: Sequence[str]) -> "Probabilities":
        """Under the names of the classes, and without other numbers, such as a loss, if theirs sum to 1."""
        respell, known = respeller(classes), set(classes)
        names = list(map(respell, self.names))
        if known.isdisjoint(names):
            names = [find_class(name, respell, known) for name in names]
        are_known = np.array([name in known for name in names])
        if are_known.all() or not np.allclose(np.nansum(self.values[:, are_known], axis=1), 1, atol=1e-3):
            return Probabilities(names, self.values)
        is_whole = np.allclose(np.nansum(self.values, axis=1), 1, atol=1e-3)
        kept = are_known | is_whole
        return Probabilities(list(compress(names, kept)), self.values[:, kept])


def parse(cell: str) -> dict[str, float]:
    """Empty if the cell holds anything else."""
    try:
        written = parse_literal(cell) if cell.startswith(("{", "[")) else []
    except ValueError:
        return {}
    if isinstance(written, dict) and written.keys().isdisjoint(("label", "score", "confidence")):
        return written if _are_numbers(written.values()) else {}
    found = {}
    for part in written if isinstance(written, list) else [written]:
        match part:
            case {"label": name, "score": value} | {"name": name, "confidence": value} | [name, value] if (
                type(name) in (str, int)
            ):
                found[str(name)] = value
            case _:
                return {}
    return found if _are_numbers(found.values()) else {}


def _are_numbers(values: Collection[Any]) -> bool:
    return set(map(type, values)) <= {int, float} and max(map(abs, values), default=0) < 1e300


def class_in(heading: str) -> str:
    """The class in "p_joy", "predicted joy", "joy_pred" and "labels.joy"."""
    return AFFIX.sub("", heading, count=1)


def find_class(heading: str, respell: Callable[[str], str], known: Container[str]) -> str:
    """The class in a heading that has one more word, as "bert_joy" and "P(joy)" do. Else the heading."""
    parts = (class_in(heading), *(pattern.sub("", heading[:200]) for pattern in EDGE_WORDS))
    return next((name for name in map(respell, (heading, *parts)) if name in known), heading)


def are_written(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells[:10]))
    return bool(filled) and all(map(parse, filled))


def read_cells(cells: Column[str], place: Place, findings: Findings) -> Probabilities:
    rows = list(map(parse, cells.values))
    unread = np.flatnonzero(np.array([not row for row in rows])[cells.codes]).tolist()
    findings.add_rows(UNREAD, unread, lambda row: f"{place(row)}: {quote(cells[row])}")
    findings.finish()
    names = sorted(set().union(*rows))
    if len(names) > MAX_NAMES:
        cause = f"has probabilities for more than {MAX_NAMES:,} classes"
        raise input_error(findings.file, cause, "Give only the likeliest class of each item.")
    check_cells(findings.file, len(names) * len(cells))
    position = {name: at for at, name in enumerate(names)}
    columns = np.fromiter(map(position.__getitem__, chain.from_iterable(rows)), np.intp)
    values = np.full((len(rows), len(names)), np.nan)
    written = np.fromiter(chain.from_iterable(map(dict.values, rows)), np.float64)
    values[np.repeat(np.arange(len(rows)), list(map(len, rows))), columns] = written
    return Probabilities(names, values[cells.codes])


def read_columns(columns: Mapping[str, arrays.Array], place: Place, findings: Findings) -> Probabilities:
    def read(cell: str, remarks: list[Remark]) -> float:
        try:
            return parse_number(cell)
        except ValueError:
            remarks.append(Remark(UNREAD, cell))
            return 0

    def numbers(cells: arrays.Array) -> NDArray[np.float64]:
        if (plain := arrays.to_numbers(cells)) is not None:
            return plain
        parsed = findings.read(arrays.to_column(cells), read, place)
        return np.array(parsed.values, float)[parsed.codes]

    has_prefix = all(map(PREFIX.match, columns))
    named = {PREFIX.sub("", name) if has_prefix else name: cells for name, cells in columns.items()}
    values = np.column_stack([numbers(named[name]) for name in sorted(named)])
    findings.finish()
    return Probabilities(sorted(named), values)
