"""A tag per token, in the schemes BIO, BIOES and BILOU, with or without types."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from scoring.findings import Cause, Remark

BAD_BIO = Cause("tags are not BIO tags", "Write each as O, B-name or I-name.", fatal=True)
UNEVEN = Cause("rows have more or fewer tags than words", "Give one tag per word of the input.", fatal=True)

BIO = re.compile(r"(?:(?:O|[BIESLU](?:-\S++)?)(?:\s++|$))++")
UNTYPED = "span"
"""The type of a bare B or I tag."""
LIST_MARKS = str.maketrans("[]'\",", "     ")
AS_BIOES = str.maketrans("LU", "ES")


class Run(NamedTuple):
    """The tokens of one span."""

    type: str
    start: int
    prefixes: str
    """The first letter of each tag, with BILOU's written as BIOES's."""

    @property
    def end(self) -> int:
        return self.start + len(self.prefixes)


def is_bio(cells: Sequence[str]) -> bool:
    """Decided for a whole column, since "O" alone could be an utterance."""
    sample = list(islice(filter(None, cells), 50))
    return sum(bool(BIO.fullmatch(_unlisted(cell))) for cell in sample) * 2 > len(sample)


def _unlisted(cell: str) -> str:
    """pandas writes a list of tags as ['O', 'B-city']."""
    return cell.translate(LIST_MARKS).strip() if cell.startswith("[") else cell


def read_runs(cell: str, remarks: list[Remark]) -> tuple[int, tuple[Run, ...]]:
    """How many tags, and their spans as seqeval finds them: an I with nothing to continue starts one."""
    cell = _unlisted(cell)
    tags = cell.split()
    if cell and not BIO.fullmatch(cell):
        remarks.append(Remark(BAD_BIO, next(tag for tag in tags if not BIO.fullmatch(tag))))
        return 0, ()
    runs, kind, start, prefixes = [], "", 0, ""
    for at, tag in enumerate([*tags, "O"]):
        if kind and (tag[0] in "OBSU" or (tag[2:] or UNTYPED) != kind or prefixes[-1] in "ESLU"):
            runs.append(Run(kind, start, prefixes.translate(AS_BIOES)))
            kind = ""
        if kind:
            prefixes += tag[0]
        elif tag != "O":
            kind, start, prefixes = tag[2:] or UNTYPED, at, tag[0]
    return len(tags), tuple(runs)


def find_unit(size: int, text: str, remarks: list[Remark]) -> str | None:
    """What `size` tags stand for: "words", or the "characters" of a text without spaces."""
    words = len(text.split())
    if size in (0, words):
        return "words"
    if words == 1 and size == len(text):
        return "characters"
    remarks.append(Remark(UNEVEN, f"{size} tags for {words} words"))
    return None


@lru_cache(maxsize=1024)
def write_prefixes(size: int, scheme: str) -> str:
    """Those of a well-formed span in the scheme "BIO" or "BIOES"."""
    if scheme == "BIO":
        return "B".ljust(size, "I")
    return "B".ljust(size - 1, "I") + "E" if size > 1 else "S"
