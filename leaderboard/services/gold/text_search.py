"""Finding a test set's texts in any file that an organizer hands out, whatever its format."""

import bz2
import csv
import gzip
import html
import io
import lzma
import re
import tarfile
import unicodedata
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import IO

from scoring.files import MAX_BYTES, File
from scoring.formats import word_columns
from scoring.formats.archives import DAMAGE, GZIP, MAX_MEMBERS, MAX_NESTING, OTHER_ARCHIVES, ZIP
from scoring.formats.binary import is_parquet, read_parquet
from scoring.formats.facts import write_records
from scoring.formats.tables import read_table
from scoring.formats.text import decode
from scoring.problems import InputError

Words = tuple[str, ...]

# Chinese and Japanese have no spaces, so each of their characters is a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt]")
WORD_HEADING = re.compile(r"\b(word|token)s?\b", re.IGNORECASE)
STREAMS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    GZIP: lambda packed: gzip.GzipFile(fileobj=packed),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
WORKBOOK = "xl/workbook.xml"
WORKBOOK_CELLS = re.compile(r"xl/(sharedStrings|worksheets/\w+)\.xml")
MAX_UNPACKED = 8 * MAX_BYTES


class Unreadable(Exception):
    pass


def list_members(file: File) -> list[File]:
    """All that is inside. Unlike an entry's archive, nothing is clutter here, and tables become text."""
    members, waiting, size = [], [(file, 0)], 0
    try:
        while waiting:
            outer, depth = waiting.pop()
            if (opened := _open(outer)) is None:
                members.append(outer)
                continue
            for name, stream in opened:
                inner = File(f"{outer.name}/{name}".rstrip("/"), stream.read(MAX_UNPACKED - size + 1))
                size += len(inner.data)
                if size > MAX_UNPACKED or depth > MAX_NESTING or len(members) + len(waiting) > MAX_MEMBERS:
                    raise Unreadable
                waiting.append((inner, depth + 1))
    except (*DAMAGE, tarfile.TarError, lzma.LZMAError, InputError) as error:
        raise Unreadable from error
    return members


def _open(file: File) -> Iterator[tuple[str, IO[bytes] | io.BufferedIOBase]] | None:
    data = io.BytesIO(file.data)
    if file.data.startswith(ZIP):
        archive = zipfile.ZipFile(data)
        infos = [info for info in archive.infolist() if not info.is_dir()]
        if WORKBOOK not in archive.namelist():
            return ((info.filename, archive.open(info)) for info in infos)
        if sum(info.file_size for info in infos) > MAX_UNPACKED:
            raise Unreadable
        others = (info for info in infos if not WORKBOOK_CELLS.fullmatch(info.filename))
        return chain(_write_sheets(file), ((info.filename, archive.open(info)) for info in others))
    if is_parquet(file):
        return iter([("", io.BytesIO(write_records(file.name, read_parquet(file)).data))])
    if file.data[257:262] == b"ustar":
        tar = tarfile.TarFile(fileobj=data)
        return ((info.name, stream) for info in tar if info.isfile() and (stream := tar.extractfile(info)))
    for magic, opener in STREAMS.items():
        if file.data.startswith(magic):
            return iter([("", opener(data))])
    if file.data.startswith(OTHER_ARCHIVES):
        raise Unreadable
    return None


def _write_sheets(file: File) -> Iterator[tuple[str, IO[bytes]]]:
    """Each sheet as CSV, the hidden ones too."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True).worksheets
        for number, sheet in enumerate(sheets, 1):
            sheet.reset_dimensions()  # The size that a sheet declares is often wrong.
            writer = csv.writer(text := io.StringIO())
            for row in sheet.iter_rows(values_only=True):
                writer.writerow(row)
                if text.tell() > MAX_UNPACKED:
                    raise Unreadable
            yield f"sheet{number}.csv", io.BytesIO(text.getvalue().encode())
    except Exception as error:  # The library passes on whatever its zip and XML parsers raise.
        raise Unreadable from error


def split_words(text: str) -> Words:
    return tuple(WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def read_words(file: File) -> Words:
    text = file.data.decode(errors="replace")
    with suppress(InputError):
        text = decode(file)
    if WORD_HEADING.search(text[:1000]):
        # With a row per word, the other columns stand between the words of a text.
        with suppress(InputError):
            table = read_table(file)
            for at in word_columns.find_called(table, "word token words tokens"):
                if sum(" " in cell for cell in table.head(at)) * 2 < len(table.head(at)):
                    text = " ".join([text, *table.cells(at)])
    return split_words(html.unescape(JSON_ESCAPES.sub(_unescape, text)))


def _unescape(match: re.Match[str]) -> str:
    escapes = match[0]
    return bytes.fromhex(escapes.replace("\\u", "")).decode("utf-16-be", "replace") if escapes[2:] else " "


def find_texts(words: Words, texts: Collection[Words]) -> Iterator[tuple[int, Words]]:
    """Where each text starts. Of texts that overlap, the first and longest is found."""
    lengths: dict[Words, set[int]] = defaultdict(set)
    for text in texts:
        lengths[text[:2]].add(len(text))
    end = 0
    for start, pair in enumerate(pairwise(words)):
        if pair in lengths and start >= end:
            for length in sorted(lengths[pair], reverse=True):
                if (text := words[start : start + length]) in texts:
                    end = start + length
                    yield start, text
                    break
