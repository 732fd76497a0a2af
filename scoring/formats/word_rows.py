"""An entry with a word on each line, whose blank lines between sentences were lost."""

from collections.abc import Sequence
from itertools import islice

from scoring.files import File
from scoring.formats.archives import single
from scoring.formats.limits import check_lines
from scoring.formats.text import decode, filled_lines
from scoring.problems import InputError


def split_into_sentences(file: File, texts: Sequence[str]) -> File | None:
    """The file with those blank lines. None unless it has just the words of `texts`, in their order."""
    try:
        check_lines(file.name, text := decode(single(file)))
    except InputError:
        return None
    lines = [line for _, line in filled_lines(text)]
    sentences = [each.split() for each in texts]
    words = [word for sentence in sentences for word in sentence]
    header = lines[: len(lines) == len(words) + 1]
    rows = lines[len(header) :]
    if [line.split(maxsplit=1)[0] for line in rows] != words:
        return None
    rest = iter(rows)
    blocks = ("\n".join(islice(rest, len(sentence))) + "\n" for sentence in sentences)
    return File(file.name, "\n".join([*header, *blocks]).encode())
