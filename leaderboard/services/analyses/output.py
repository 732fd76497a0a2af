"""A finished analysis, ready to show. It is stored as one zip, from which a request takes what it needs."""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode

import msgspec

from leaderboard.models import Job, StoredFile
from scoring.exports import PrintedColumn
from scoring.files import File

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

T = TypeVar("T")

RENDERED, DATA = "shown.json", "data.json"
FORMATS = {"csv": "CSV", "tex": "LaTeX"}
AS_ENTRY = "jsonl"


class Cell(msgspec.Struct, frozen=True, array_like=True):
    text: str
    numeric: bool = False
    bold: bool = False
    mark: str = ""


class Row(msgspec.Struct, frozen=True, array_like=True):
    cells: list[Cell]
    link: str = ""
    """The query that leads to what is behind this row."""

    @property
    def label(self) -> str:
        return ", ".join([cell.text for cell in self.cells if not cell.numeric][:2])


class RenderedTable(msgspec.Struct, frozen=True):
    """A figure and its table, as `parts/figure.html` takes them."""

    name: str
    title: str
    caption: str
    figure: dict[str, Any] | None
    columns: list[Cell]
    rows: list[Row]
    count: int
    """How many rows there are in all."""
    part: str = ""
    """Which items it is about, for a figure that is saved without its caption."""


class Data(msgspec.Struct, frozen=True):
    """The whole table, at full precision."""

    title: str
    caption: str
    columns: dict[str, str]
    rows: list[dict[str, Any]]
    paging: dict[str, int] = {}


@dataclass(frozen=True)
class Links:
    """Turns what names a row, a bar or a cell into the query of the page that shows more of it."""

    parameters: Mapping[str, Mapping[str, str]]
    """Those of that page, each with the values that it spells otherwise, as it does entries."""

    def query(self, named: Any) -> Any:
        """Also for a trace's `customdata`, which is a list or a grid."""
        if isinstance(named, list):
            return list(map(self.query, named))
        pairs = [
            (name, self.parameters[name].get(value, value))
            for name, values in (named or {}).items()
            if name in self.parameters
            for value in (values if isinstance(values, list) else [values])
        ]
        return urlencode(pairs)


def render(
    name: str,
    title: str,
    caption: str,
    part: str,
    figure: "Figure | None",
    columns: Sequence[PrintedColumn],
    named_rows: Iterable[Mapping[str, Any]],
    links: Links,
) -> RenderedTable:
    """It shows as many rows as are named."""
    drawn = None if figure is None else json.loads(figure.to_json())
    for trace in drawn["data"] if drawn else ():
        if "customdata" in trace:
            trace["customdata"] = links.query(trace["customdata"])
    rows = [
        Row([Cell(c.cells[at].text, c.numeric, c.cells[at].bold, c.cells[at].mark) for c in columns], link)
        for at, link in enumerate(map(links.query, named_rows))
    ]
    headings = [Cell(column.title, column.numeric) for column in columns]
    return RenderedTable(name, title, caption, drawn, headings, rows, len(columns[0].cells), part)


def keep(job: Job, name: str, members: Mapping[str, bytes]) -> StoredFile:
    """The job's id makes the bytes its own, so that they can be deleted with it."""
    buffer = io.BytesIO(File.zipped(name, members).data)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = job.public_id.encode()
    return StoredFile.keep(File(name, buffer.getvalue()))


def read_file(job: Job | None, name: str) -> bytes:
    assert job is not None
    assert job.output is not None
    with zipfile.ZipFile(io.BytesIO(job.output.read().data)) as archive:
        return archive.read(name)


def read(job: Job | None, name: str, kind: type[T]) -> T:
    return msgspec.json.decode(_read_cached(job, job and job.public_id, name), type=kind)


@lru_cache(maxsize=64)
def _read_cached(job: Job | None, _identity: object, name: str) -> bytes:
    return read_file(job, name)
