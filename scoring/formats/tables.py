"""Any file of rows as one table of text cells."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from scoring.files import File
from scoring.findings import Place, input_error, quote
from scoring.formats import arrays, binary, conll, toolkits
from scoring.formats.archives import is_workbook, single, unpack
from scoring.formats.delimited import read_delimited
from scoring.formats.grids import SAMPLE, Grid, Header, split_header
from scoring.formats.json import as_cell, number_record, parse_literal
from scoring.formats.records import read_json_records, split_fields
from scoring.formats.text import UNICODE, Alphabet, read_text

JSON_START = re.compile(
    r"""\s*(\{\s*["'}]|\[\s*([\[{"'\]]|-?\d[\d.eE+-]*\s*[,\]]))|(.*\n){1,3}(\[\s*)?\{\s*["]"""
)
TOKENS = ("tokens", "words")
HEADED = Header(is_certain=True)


@dataclass(frozen=True)
class Table:
    file: str
    names: Sequence[str]
    """The header, or the dotted paths of JSON fields. All empty where there is no header."""
    size: int
    sources: Sequence[Any]
    """Per column, an array of text or a list of JSON values."""
    place: Place
    nested: frozenset[int] = frozenset()
    """The columns that hold lists or objects."""
    encoding: str = UNICODE
    _arrays: dict[int, arrays.Array] = field(default_factory=dict, init=False, repr=False)

    @property
    def headed(self) -> bool:
        return any(self.names)

    def array(self, column: int) -> arrays.Array:
        """One column, trimmed. A JSON list of words is joined by spaces, and other structures stay JSON."""
        if column not in self._arrays:
            source = self.sources[column]
            if isinstance(source, list):
                self._arrays[column] = arrays.trim(arrays.from_texts(self.to_cells(source)))
            else:
                self._arrays[column] = arrays.without_decimal_zeros(source)
        return self._arrays[column]

    def cells(self, column: int) -> list[str]:
        return self.array(column).to_pylist()

    def head(self, column: int) -> list[str]:
        """The first cells, which are enough to tell what kind of thing a column holds."""
        source = self.sources[column]
        if isinstance(source, list):
            return [cell.strip() for cell in self.to_cells(source[:SAMPLE])]
        return arrays.without_decimal_zeros(source[:SAMPLE]).to_pylist()

    def to_cells(self, values: list[Any], keep_lists: bool = False) -> list[str]:
        if (kinds := set(map(type, values))) <= {str, int}:
            return list(map(str, values)) if int in kinds else values
        try:
            return [as_cell(value, keep_lists) for value in values]
        except RecursionError as error:
            raise input_error(self.file, "has JSON that is nested too deeply", "Flatten it.") from error

    def is_filled(self, column: int) -> bool:
        return any(self.head(column)) or bool(arrays.filled(self.array(column)).any())

    def field(self, column: int) -> str:
        """What `find` knows a column by: its name if that is its own, else its number."""
        name = self.names[column]
        return name if name and self.names.count(name) == 1 else str(column + 1)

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
        listed = ", ".join(map(quote, self.names[:20]))
        hint = f"Its columns are {listed}." if self.headed else "Add a header."
        raise input_error(self.file, f"has no single column {quote(name)}", hint)

    def find_all(self, names: str) -> list[int]:
        """One column, or several with commas between them."""
        parts = [names] if names in self.names else names.split(",")
        return [self.find(part.strip()) for part in parts]

    def __getitem__(self, name: str) -> list[str]:
        return self.cells(self.find(name))


def read_table(file: File, header: Header = HEADED, alphabet: Alphabet | None = None) -> Table:
    members = unpack(file)
    parallel = [member for member in members if toolkits.parallel_name(member) in toolkits.PARALLEL_FILES]
    if len(parallel) > 1:
        table = from_records(file.name, *toolkits.read_parallel(file.name, parallel))
    elif binary.is_parquet(file := single(file, members)):
        table = from_records(file.name, binary.read_parquet(file))
    elif is_workbook(file):
        table = _from_grid(file.name, binary.read_workbook(file), header)
    else:
        text, encoding = read_text(file, alphabet)
        table = replace(_from_text(file.name, text, header), encoding=encoding)
    if not table.size:
        raise input_error(file.name, "has no rows", "Check that it was saved in full.")
    return table


def from_records(name: str, records: list[Any], place: Place = number_record) -> Table:
    fields = split_fields(name, records, place)
    nested = frozenset(at for at, (_, values) in enumerate(fields) if {dict, list} & set(map(type, values)))
    return Table(name, [path for path, _ in fields], len(records), [v for _, v in fields], place, nested)


def _from_text(name: str, text: str, header: Header) -> Table:
    if JSON_START.match(text):
        return from_records(name, *read_json_records(name, text, header.is_heading or bool))
    if header.format == 1:
        return _from_grid(name, read_delimited(name, text), header)
    if toolkits.RASA.search(text[:5000]):
        return from_records(name, toolkits.read_rasa(name, text))
    if toolkits.FASTTEXT.match(text):
        return from_records(name, *toolkits.read_fasttext(name, text))
    if toolkits.JOINTBERT.match(text):
        return from_records(name, *toolkits.read_jointbert(name, text))
    if conll.is_conll(text):
        return from_records(name, *conll.read_conll(name, text))
    return _from_grid(name, read_delimited(name, text), header)


def _from_grid(name: str, grid: Grid, header: Header) -> Table:
    names, start = split_header(name, grid, header)
    columns = [column[start:] for column in grid.columns[: len(names)]]
    for at in (at for at, own in enumerate(names) if own in TOKENS and header.format > 1):
        columns[at] = _join_tokens(columns[at])
    return Table(name, names, len(grid.widths) - start, columns, lambda row: f"line {grid.line(start + row)}")


def _join_tokens(column: arrays.Array) -> arrays.Array:
    """pandas writes a list of words as ['to', 'york']."""
    with suppress(ValueError):
        return arrays.from_texts([as_cell(parse_literal(cell)) for cell in column.to_pylist()])
    return column
