"""Reading a table of human ratings: for whole entries, or per item and rater."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats.tables import Table, read_table
from scoring.outside.metrics import Declared
from scoring.outside.output import LARGEST
from scoring.outside.values import Item

KEYS = ("code", "team", "entry", "id", "group", "block", "rater", "weight", "metric", "value")
# With three digits after it, a comma may separate thousands.
DECIMAL_COMMA = re.compile(r"[-+]?\d+,(\d{1,2}|\d{4,})")
# As a download guards text that a spreadsheet would run.
GUARD = re.compile(r"^'(?=[-+=@])")


class Row(NamedTuple):
    """One score. It says whose it is by `code`, or by `team` and `entry`."""

    file: str
    place: str
    code: str
    team: str
    entry: str
    item: Item | None
    rater: str
    metric: str
    value: float
    weight: float


def read_rows(file: File, declared: Sequence[Declared]) -> Iterator[Row]:
    """The table has a column per metric, or the columns metric and value. Empty cells are not rated."""
    table = read_table(file)
    metrics = {name.casefold(): each for each in declared for name in (each.title, each.name) if name}
    columns = _read_columns(table, metrics)
    is_long = {"metric", "value"} <= columns.keys()
    for number, texts in enumerate(zip(*columns.values(), strict=True)):
        cells, place = dict(zip(columns, texts, strict=True)), table.place(number)
        scores = {name: text for name, text in cells.items() if name in metrics}
        if is_long:
            scores = {cells["metric"].casefold(): cells["value"]}
        for name, text in scores.items():
            if not text:
                continue
            if name not in metrics:
                hint = f"The metrics are {', '.join(each.name for each in declared)}."
                raise input_error(file.name, f"has the metric {quote(name)}", hint, place)
            yield _read_row(file.name, place, cells, metrics[name], text)


def _read_columns(table: Table, metrics: Mapping[str, Declared]) -> dict[str, list[str]]:
    names = [name.strip().casefold() for name in table.names]
    used = [name for name in names if name in KEYS or name in metrics]
    listed = f"Its columns are {', '.join(map(quote, table.names[:20]))}."
    if twice := [name for name in used if used.count(name) > 1 or (name in KEYS and name in metrics)]:
        raise input_error(table.file, f"has two meanings for the column {quote(twice[0])}", "Rename one.")
    if not {"code", "team", "entry"}.intersection(used):
        raise input_error(table.file, "has no column team, entry or code, to say who is rated", listed)
    if not {"metric", "value"} <= {*used} and not metrics.keys() & used:
        wanted = " or ".join(dict.fromkeys(each.name for each in metrics.values()))
        raise input_error(table.file, f"has no column {wanted}, nor the columns metric and value", listed)
    if "id" not in used and (near := {"item", "item_id", "item id", "turn", "turn_id"}.intersection(names)):
        raise input_error(table.file, f"has the column {quote(min(near))}", "If it names items, call it id.")
    return {name: [GUARD.sub("", cell) for cell in table.cells(names.index(name))] for name in used}


def _read_row(file: str, place: str, cells: Mapping[str, str], metric: Declared, text: str) -> Row:
    code, team, entry, name, group, block, rater, weighed = (cells.get(key, "") for key in KEYS[:8])
    value, weight = _read_number(file, place, text), _read_number(file, place, weighed or "1")
    if weight < 0:
        raise input_error(file, "has a weight below 0", "Fix it.", place)
    # A weighted value is a part of a sum, and no point on the raters' scale.
    if weight == 1 and not metric.minimum <= value <= metric.maximum:
        hint = f"Its scale is from {metric.minimum:g} to {metric.maximum:g}."
        raise input_error(file, f"has a rating of {value:g} for {quote(metric.name)}", hint, place)
    item = Item(name, group, block) if name else None
    return Row(file, place, code, team, entry, item, rater, metric.name, value, weight)


def _read_number(file: str, place: str, text: str) -> float:
    try:
        number = float(text.replace(",", ".") if DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        number = math.nan
    if not abs(number) <= LARGEST:
        hint = "Write a number such as 3.5, or leave the cell empty."
        raise input_error(file, "has a cell that is no number", hint, f"{place}: {quote(text)}")
    return number
