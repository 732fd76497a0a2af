"""Finding a test set's texts in any file that an organizer hands out, whatever its format."""

import bz2
import gzip
import html
import io
import lzma
import re
import tarfile
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import IO

from scoring.files import MAX_BYTES, File
from scoring.formats.archives import DAMAGE, GZIP, MAX_MEMBERS, MAX_NESTING, OTHER_ARCHIVES, ZIP
from scoring.formats.text import decode
from scoring.problems import InputError

Words = tuple[str, ...]

# Chinese and Japanese have no spaces, so each of their characters is a word.
WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
JSON_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[nrt]")
STREAMS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    GZIP: lambda packed: gzip.GzipFile(fileobj=packed),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}
PARQUET = b"PAR1"
MAX_UNPACKED = 8 * MAX_BYTES


class Unreadable(Exception):
    pass


def list_members(file: File) -> list[File]:
    """All that is inside. Unlike an entry's archive, nothing is clutter here, and a workbook is opened."""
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
    except (*DAMAGE, tarfile.TarError, lzma.LZMAError) as error:
        raise Unreadable from error
    return members


def _open(file: File) -> Iterator[tuple[str, IO[bytes] | io.BufferedIOBase]] | None:
    data = io.BytesIO(file.data)
    if file.data.startswith(ZIP):
        archive = zipfile.ZipFile(data)
        return ((info.filename, archive.open(info)) for info in archive.infolist() if not info.is_dir())
    if file.data[257:262] == b"ustar":
        tar = tarfile.TarFile(fileobj=data)
        return ((info.name, stream) for info in tar if info.isfile() and (stream := tar.extractfile(info)))
    for magic, opener in STREAMS.items():
        if file.data.startswith(magic):
            return iter([("", opener(data))])
    if file.data.startswith((*OTHER_ARCHIVES, PARQUET)):
        raise Unreadable
    return None


def split_words(text: str) -> Words:
    return tuple(WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def read_words(file: File) -> Words:
    text = file.data.decode(errors="replace")
    with suppress(InputError):
        text = decode(file)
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
