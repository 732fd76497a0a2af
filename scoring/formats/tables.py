"""Delimited text, JSON records and parallel files, all as one table of text cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice, repeat
from typing import Any

import msgspec

from scoring.files import File
from scoring.findings import Place, input_error, quote
from scoring.formats.archives import base_name, single, unpack
from scoring.formats.delimited import MAX_COLUMNS, check_cells, read_grid
from scoring.formats.json import parse_records
from scoring.formats.text import MAX_LINES, check_lines, decode, split_lines

MAX_PATH = 5
JSON_START = re.compile(r"""\s*(\{\s*["'}]|\[\s*([\[{"'\]]|-?\d+\s*[,\]]))|(.*\n){1,3}(\[\s*)?\{\s*["]""")
WHOLE_NUMBER = re.compile(r"\d+\.0")
PARALLEL_FILES = ("seq.in", "seq.out", "label")


@dataclass(frozen=True)
class Table:
    file: str
    names: Sequence[str]
    """The header, or the dotted paths of JSON fields. All empty where there is no header."""
    size: int
    cells: Callable[[int], list[str]]
    """One column, trimmed. A JSON list of words is joined by spaces, and other structures stay JSON."""
    place: Place
    nested: frozenset[int] = frozenset()
    """The columns that hold lists or objects."""

    @property
    def headed(self) -> bool:
        return any(self.names)

    def title(self, column: int) -> str:
        return f"column {quote(self.names[column]) if self.names[column] else column + 1}"

    def find(self, name: str) -> int:
        """The column with this name, whatever its letter case, or with this number, from 1."""
        for spell in (str, str.casefold):
            found = [column for column, other in enumerate(self.names) if spell(other) == spell(name)]
            if len(found) == 1:
                return found[0]
        if name in map(str, range(1, len(self.names) + 1)):
            return int(name) - 1
        hint = (
            f"Its columns are {', '.join(map(quote, self.names[:20]))}." if self.headed else "Add a header."
        )
        raise input_error(self.file, f"has no single column {quote(name)}", hint)

    def __getitem__(self, name: str) -> list[str]:
        return self.cells(self.find(name))


def read_table(file: File, is_heading: Callable[[str], bool] | None = None) -> Table:
    """`is_heading` knows the usual column names, for files that may lack a header."""
    members = unpack(file)
    parallel = [member for member in members if base_name(member).removesuffix(".txt") in PARALLEL_FILES]
    if len(parallel) > 1:
        table = _from_parallel_files(file.name, parallel)
    elif JSON_START.match(text := decode(single(file, members))):
        table = _from_json(file.name, text, is_heading or bool)
    else:
        table = _from_delimited(file.name, text, is_heading)
    if not table.size:
        raise input_error(file.name, "has no rows", "Check that it was saved in full.")
    return table


def _from_delimited(name: str, text: str, is_heading: Callable[[str], bool] | None) -> Table:
    header, grid = read_grid(name, text, is_heading)

    @cache
    def cells(column: int) -> list[str]:
        found = list(map(str.strip, grid.column(column)))
        # pandas writes ids and class numbers this way once they have been floats.
        return [cell[:-2] for cell in found] if all(map(WHOLE_NUMBER.fullmatch, found)) else found

    names = header or [""] * grid.widths.max(initial=0)
    return Table(name, names, len(grid.lines), cells, lambda row: f"line {grid.lines[row]}")


def _from_parallel_files(name: str, members: Sequence[File]) -> Table:
    """SNIPS and ATIS keep words, tags and intents in three files, line by line."""
    names = [base_name(member).removesuffix(".txt") for member in members]
    if len(set(names)) < len(names):
        raise input_error(
            name, "holds several sets of seq.in, seq.out and label", "Send the folder of one set."
        )
    columns = []
    for member in members:
        check_lines(member.name, text := decode(member))
        columns.append([line.strip() for line in split_lines(text.rstrip())])
    if len(set(map(len, columns))) > 1:
        sizes = (f"{member} has {len(column):,}" for member, column in zip(names, columns, strict=True))
        raise input_error(name, "has files of different lengths", "Give each item one line in each.", *sizes)
    filled = [row for row, cells in enumerate(zip(*columns, strict=True)) if any(cells)]
    columns = [[column[row] for row in filled] for column in columns]
    return Table(name, names, len(filled), columns.__getitem__, lambda row: f"line {filled[row] + 1}")


def _from_json(name: str, text: str, is_heading: Callable[[str], bool]) -> Table:
    records, place = parse_records(name, text)
    if len(records) == 1 and isinstance(records[0], dict):
        records, place = _unwrap(records[0], is_heading), lambda row: f"record {row + 1}"
    if len(records) > MAX_LINES:
        raise input_error(name, f"has more than {MAX_LINES:,} records", "Give each item one record.")
    odd = [row for row, record in enumerate(records) if type(record) is not dict]
    if odd and len(odd) < len(records):
        raise input_error(
            name, "mixes JSON objects with other values", "Make each item an object.", place(odd[0])
        )
    names, values = [], []
    for path, column in islice(_unnamed(records) if odd else _fields(records), MAX_COLUMNS):
        names.append(path)
        values.append(column)
        check_cells(name, len(names) * len(records))
    kinds = [set(map(type, column)) for column in values]
    nested = frozenset(column for column, found in enumerate(kinds) if found & {dict, list})

    @cache
    def cells(column: int) -> list[str]:
        if kinds[column] == {str}:
            return list(map(str.strip, values[column]))
        if kinds[column] <= {str, int}:
            return list(map(str.strip, map(str, values[column])))
        try:
            return list(map(as_cell, values[column]))
        except RecursionError as error:
            raise input_error(name, "has JSON that is nested too deeply", "Flatten it.") from error

    return Table(name, names, len(records), cells, place, nested)


def _unwrap(whole: dict[str, Any], is_heading: Callable[[str], bool]) -> list[Any]:
    """The records of {"predictions": [...]}, or of {id: prediction}; else the object is the only record."""
    lists = [value for value in whole.values() if isinstance(value, list)]
    if len(lists) == 1 and (len(whole) == 1 or any(isinstance(value, dict) for value in lists[0][:1])):
        return lists[0]
    if any(map(is_heading, islice(whole, 20))):
        return _by_column(whole) or [whole]
    return [{"id": key, **(v if isinstance(v, dict) else {"label": v})} for key, v in whole.items()]


def _by_column(whole: dict[str, Any]) -> list[dict[str, Any]]:
    """The records of {name: [value, ...]}, or of {name: {index: value}} as pandas writes it; else none."""
    columns = list(whole.values())
    if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]
    indexed = all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns)
    if indexed and all(map(str.isdecimal, columns[0])):
        return [{"": index} | {name: whole[name][index] for name in whole} for index in columns[0]]
    return []


def _fields(records: list[dict[str, Any]], path: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """Each field's values by dotted path, the outer fields first."""
    objects = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = list(map(dict.get, records, repeat(key)))
        yield ".".join([*path, key]), values
        if len(path) < MAX_PATH and dict in set(map(type, values)):
            objects[key] = values
    for key, values in objects.items():
        yield from _fields([value if type(value) is dict else {} for value in values], (*path, key))


def _unnamed(values: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """The columns of [[text, intent], ...], or the one column of any other list."""
    if all(type(value) is list and len(value) == len(values[0]) for value in values):
        return (("", list(column)) for column in zip(*values, strict=True))
    return iter([("", values)])


def as_cell(value: Any) -> str:
    """A JSON value as a table holds it."""
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return ""
    if isinstance(value, list) and set(map(type, value)) <= {str}:
        return " ".join(value).strip()
    return msgspec.json.encode(
        int(value) if isinstance(value, float) and value.is_integer() else value
    ).decode()
