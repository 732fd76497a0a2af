"""From bytes to text."""

import re
import unicodedata
from collections.abc import Callable, Set
from typing import Literal

from charset_normalizer import CharsetMatch, from_bytes

from scoring.files import File
from scoring.findings import input_error

UNICODE = "Unicode"
ENCODINGS = {"utf_8": UNICODE, "utf_16": UNICODE, "gb18030": "GBK", "cp1252": "Windows-1252"}
MARK_RUN = re.compile(r"((?:[^\w\s\0-\x7f]|[\uff9e\uff9f]){64})")

Alphabet = Callable[[], Set[str]]
"""Gives the characters that a file is expected to have."""


def read_text(file: File, alphabet: Alphabet | None = None) -> tuple[str, str]:
    """The file's text, which is not blank, and the name of its encoding."""

    def doubt(match: CharsetMatch) -> tuple[bool, bool]:
        # Bytes that fit Unicode almost never do so by chance, though the library may rank it lower.
        is_legacy = ENCODINGS[match.encoding] != UNICODE
        return is_legacy, bool(is_legacy and alphabet and len(matches) > 1 and foreign(str(match), alphabet))

    # The high threshold keeps every encoding that fits.
    matches = from_bytes(file.data, cp_isolation=list(ENCODINGS), threshold=10, preemptive_behaviour=False)
    match = min(matches, key=doubt, default=None)
    text = str(match).removeprefix("\ufeff")
    if match is None or "\0" in text:
        cause = "is not text in UTF-8, UTF-16, GBK or Windows-1252"
        raise input_error(file.name, cause, "Save it as plain text or CSV, in UTF-8.")
    if not text or text.isspace():
        raise input_error(file.name, "is empty", "Check that it was saved in full.")
    return text, ENCODINGS[match.encoding]


def decode(file: File) -> str:
    return read_text(file)[0]


def foreign(text: str, alphabet: Alphabet) -> set[str]:
    """The characters of a text that are neither ASCII nor expected."""
    return set() if text.isascii() else {c for c in set(text) - alphabet() if not c.isascii()}


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """At line ends alone: `str.splitlines` also splits at characters that an utterance may hold."""
    return unify_line_ends(text).split("\n")


def filled_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, each after its number."""
    return [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]


def normalize(form: Literal["NFC", "NFKC"], text: str) -> str:
    """In linear time. Sorting a run of accents is quadratic, so a run longer than any language's is cut."""
    if len(text) < 128 or unicodedata.is_normalized(form, text):
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, piece) for piece in MARK_RUN.split(text))


def composed(text: str) -> str:
    """One spelling for text that looks the same: accents joined to their letters, and ordinary spaces."""
    return normalize("NFC", text).replace("\xa0", " ")


def squash(text: str) -> str:
    """Text with spaces, case and width set aside."""
    return "".join(normalize("NFKC", text).casefold().split())
