"""CoNLL: a word to a line, a blank line between sentences, and fields such as "# intent = x" above each.

A first line may name the columns.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from scoring.findings import Place
from scoring.formats.limits import check_cells, check_columns, check_lines
from scoring.formats.text import split_lines

FIELD = re.compile(r"#\s*([\w.-]{1,100}(?::[\w.-]{1,100}(?= =))?)\s*[=:](.*)")
ID_LINE = re.compile(r"# id ([^\s=:]+)(?:\s+\w+=\S+)*")
"""As MultiCoNER has it."""
TAG = re.compile(r"O|[BIESLU](-\S+)?")
TAGGED_LINE = re.compile(r"[OBIESLU](?<!\S.)((?<=O)|(?<!O)-\S{1,200})\s")
"""It starts with the tag's letter, which is several times quicker to look for than the space before it."""
CONFIDENCE = re.compile(r"[01]\.\d+(e-\d+)?")
HEADER = re.compile(r"[^\W\d][\w.:-]{0,99}((\t| +)[^\W\d][\w.:-]{0,99})+(?=[ \t]*[\r\n])")
INNER = re.compile(r"column \d+")
"""What the columns between the words and the last are called."""
BLANK = "_"
WORDS = ("word", "token")
HEAD = 20_000
"""How many characters tell the layout."""


class Sentence(NamedTuple):
    line: int
    fields: dict[str, str]
    words: list[list[str]]


def is_conll(text: str) -> bool:
    """Sessions are set apart by blank lines too, but have neither numbered words below fields, nor tags."""
    head = _head(text)
    if _read_header(head):
        return True
    if not head.lstrip().startswith("#") and not TAGGED_LINE.search(head):
        return False
    sentences = _with_tags_last(list(_sentences(head)))
    words = [word for sentence in sentences for word in sentence.words]
    if not words:
        return False
    if any(len(word) < 2 for word in words):
        return len(sentences) > 1 and max(map(len, words)) == 1 and _are_tags(words, 0, typed=True)
    has_fields = bool(sentences[0].fields)
    if has_fields and all(_is_numbered(sentence) for sentence in sentences):
        return True
    return _are_tags(words, -1) and (has_fields or len(sentences) > 1)


def _are_tags(words: Sequence[list[str]], at: int, typed: bool = False) -> bool:
    return are_tags({word[at] for word in words}, typed)


def are_tags(tags: Collection[str], typed: bool = False) -> bool:
    """With `typed`, they must not be classes that happen to look like tags."""
    return all(map(TAG.fullmatch, tags)) and any("-" in tag or (tag == "O" and not typed) for tag in tags)


def _with_tags_last(sentences: list[Sentence]) -> list[Sentence]:
    """Without a last column of confidences, and with words before tags."""
    words = [word for sentence in sentences[:50] for word in sentence.words]
    if len(sentences) < 2 or _are_tags(words, -1):
        return sentences
    if all(len(word) > 1 and CONFIDENCE.fullmatch(word[-1]) for word in words):
        part = slice(-1)
    elif all(len(word) == 2 for word in words) and _are_tags(words, 0, typed=True):
        part = slice(None, None, -1)
    else:
        return sentences
    arranged = [each._replace(words=[word[part] or word for word in each.words]) for each in sentences]
    return arranged if _are_tags([word[part] for word in words], -1) else sentences


def read_conll(name: str, text: str) -> tuple[list[dict[str, str]], Place]:
    """A record per sentence: its words as "text", its columns, and its fields.

    Without a header, the last column is called "tags".
    """
    check_lines(name, text)
    names = _read_header(_head(text))
    sentences = list(_sentences(text, is_headed=True)) if names else _with_tags_last(list(_sentences(text)))
    words = list(chain.from_iterable(sentence.words for sentence in sentences))
    width = len(names) or max(map(len, words))
    check_columns(name, width)
    check_cells(name, width * len(words))
    ends = list(pairwise(accumulate((len(sentence.words) for sentence in sentences), initial=0)))

    def column(at: int) -> list[list[str]]:
        """Each sentence's cells."""
        cells = without_spaces([word[at] if at < len(word) else "" for word in words])
        return [cells[start:end] for start, end in ends]

    first = int(all(map(_is_numbered, sentences)))
    records = [sentence.fields for sentence in sentences]
    if width > 2 and not first and _start_with_names(sentences):
        first = next((at for at, own in enumerate(names) if own.casefold() in WORDS), 1)
        for sentence in sentences:
            sentence.fields.setdefault("id", sentence.words[0][0])
    for at in range(first, width):
        if at == first:
            heading, cells = "text" if width > 1 else "tags", column(at)
        elif names:
            heading, cells = names[at], _without_blanks(column(at))
        elif at == width - 1:
            heading, cells = "tags", column(-1)
        else:
            heading, cells = f"column {at + 1}", _without_repeats(column(at), records)
        for record, own in zip(records, cells, strict=False):
            record[heading] = " ".join(own)
    if names:
        # The named columns come before the fields.
        records = [dict.fromkeys(["text", *names[first + 1 :]], "") | record for record in records]
    return records, lambda row: f"line {sentences[row].line}"


def without_spaces(cells: list[str]) -> list[str]:
    """So that each stays one word of its sentence."""
    whole = "".join(cells)
    return cells if whole.split() == [whole] else ["_".join(cell.split()) for cell in cells]


def _start_with_names(sentences: Sequence[Sentence]) -> bool:
    """Whether each line starts with the name of its sentence."""
    is_named = all(word[0] == each.words[0][0] for each in sentences for word in each.words)
    is_unique = is_named and len({each.words[0][0] for each in sentences}) == len(sentences)
    return is_unique and any(len(each.words) > 2 for each in sentences)


def _without_repeats(column: list[list[str]], records: list[dict[str, str]]) -> list[list[str]]:
    """A value for the whole sentence is given once, or not at all if a field has it already."""
    if any(own.count(own[0]) < len(own) for own in column):
        return column
    pairs = zip(column, records, strict=True)
    is_known = all(own[0] in (BLANK, "", *record.values()) for own, record in pairs)
    return [] if is_known else [own[:1] for own in column]


def _head(text: str) -> str:
    return text[:HEAD].rpartition("\n")[0] if len(text) > HEAD else text


def _read_header(head: str) -> list[str]:
    """The names of the columns, if the first line has them and one of the columns has tags."""
    names = found[0].split() if (found := HEADER.match(head)) else []
    is_apart = len({"text", *names[1:]}) == len(names) and not any(map(TAG.fullmatch, names))
    if not is_apart or not re.search(r"\n(#|[ \t\r]*\n)", head):
        return []
    sentences = list(_sentences(head, is_headed=True))
    words = [word for sentence in sentences for word in sentence.words]
    if not words or any(not 1 < len(word) <= len(names) for word in words):
        return []
    has_tags = any(map(_holds_tags, list(zip(*words, strict=False))[1:]))
    return names if has_tags and (len(sentences) > 1 or sentences[0].fields) else []


def _holds_tags(cells: Iterable[str]) -> bool:
    filled = set(cells) - {BLANK}
    return all(map(TAG.fullmatch, filled)) and "-" in "".join(filled)


def _without_blanks(column: list[list[str]]) -> list[list[str]]:
    """Among tags, a blank is in no span. A column of blanks alone holds nothing."""
    if (cells := set(chain.from_iterable(column))) == {BLANK}:
        return [[] for _ in column]
    return (
        [["O" if cell == BLANK else cell for cell in own] for own in column] if _holds_tags(cells) else column
    )


def _is_numbered(sentence: Sentence) -> bool:
    numbers = tuple(map(itemgetter(0), sentence.words))
    return numbers == _count_from(int(numbers[0] != "0"), len(numbers))


@lru_cache(maxsize=256)
def _count_from(start: int, size: int) -> tuple[str, ...]:
    return tuple(map(str, range(start, start + size)))


def _sentences(text: str, is_headed: bool = False) -> Iterator[Sentence]:
    start, fields, words = 1 + is_headed, dict[str, str](), list[list[str]]()
    for number, line in enumerate([*map(str.strip, split_lines(text)[is_headed:]), ""], start):
        if not words and (named := ID_LINE.fullmatch(line)):
            fields["id"] = named[1]
        elif not line or line[:10] == "-DOCSTART-":
            if words:
                yield Sentence(start, fields, words)
            start, fields, words = number + 1, {}, []
        elif "\t" in line:
            words.append(line.split("\t"))
        elif words or not (field := FIELD.match(line)):
            words.append(line.split())
        # xSID lists the spans again above the tags.
        elif field[1] != "slots":
            fields[field[1]] = field[2].strip()
