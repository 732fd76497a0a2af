"""From bytes to text."""

import unicodedata

from charset_normalizer import from_bytes

from scoring.files import File
from scoring.findings import input_error

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
MAX_LINES = 2_000_000


def decode(file: File) -> str:
    """The file's text, which is not blank."""
    # The high threshold keeps every encoding that fits. Bytes that fit Unicode almost never do so by chance,
    # though on a short file the library may rank a legacy encoding above it.
    matches = from_bytes(file.data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=lambda match: not match.encoding.startswith("utf"), default=None)
    text = str(match).removeprefix("\ufeff")
    if match is None or "\0" in text:
        cause = "is not text in UTF-8, UTF-16, GBK or Windows-1252"
        raise input_error(file.name, cause, "Save it as plain text or CSV, in UTF-8.")
    if not text or text.isspace():
        raise input_error(file.name, "is empty", "Check that it was saved in full.")
    return text


def check_lines(name: str, text: str) -> None:
    """Refuse a file that is read line by line and has too many."""
    if len(text) > MAX_LINES and max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise input_error(name, f"has more than {MAX_LINES:,} lines", "Give each item one line.")


def split_lines(text: str) -> list[str]:
    """At line ends alone: `str.splitlines` also splits at characters that an utterance may hold."""
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")


def composed(text: str) -> str:
    """One spelling for text that looks the same: accents joined to their letters, and ordinary spaces."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def squash(text: str) -> str:
    """Text with spaces, case and width set aside."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
