"""A finished analysis as it is stored: one zip, from which a request takes what it needs without pandas."""

import io
import zipfile
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from leaderboard.models import Job, StoredFile
from scoring.files import File

T = TypeVar("T")

SHOWN, DATA = "shown.json", "data.json"
FORMATS = {"csv": "CSV", "tex": "LaTeX"}
ENSEMBLE = "jsonl"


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


class Shown(msgspec.Struct, frozen=True):
    """A figure and its table, as `parts/figure.html` takes them."""

    name: str
    title: str
    caption: str
    figure: dict[str, Any] | None
    columns: list[Cell]
    rows: list[Row]
    count: int
    """How many rows there are in all."""
    leads_to: str = ""
    """Where the links of rows, bars and cells go: "compare" or "dialogues"."""


class Data(msgspec.Struct, frozen=True):
    """The whole table, at full precision."""

    title: str
    caption: str
    columns: dict[str, str]
    rows: list[dict[str, Any]]
    paging: dict[str, int] = {}


def keep(job: Job, name: str, members: Mapping[str, bytes]) -> StoredFile:
    """The job's id makes the bytes its own, so that they can be deleted with it."""
    buffer = io.BytesIO(File.zipped(name, members).data)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = job.public_id.encode()
    return StoredFile.keep(File(name, buffer.getvalue()))


def member(job: Job, name: str) -> bytes:
    assert job.output is not None
    with zipfile.ZipFile(io.BytesIO(job.output.read().data)) as archive:
        return archive.read(name)


def read(job: Job, name: str, kind: type[T]) -> T:
    return msgspec.json.decode(_member(job, job.public_id, name), type=kind)


@lru_cache(maxsize=64)
def _member(job: Job, _identity: str, name: str) -> bytes:
    return member(job, name)
