"""Files with a row per word, and no blank lines between their sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

import numpy as np

from scoring.files import File
from scoring.findings import Cause, Findings
from scoring.formats import align, arrays, word_columns
from scoring.formats.archives import single
from scoring.formats.conll import BLANK, without_spaces
from scoring.formats.headings import KEYS
from scoring.formats.limits import check_lines
from scoring.formats.roles import PRIVATE, Role, ask
from scoring.formats.tables import Table
from scoring.formats.text import decode, filled_lines
from scoring.formats.word_columns import find_called, is_by_product, mark_starts
from scoring.items import Mask
from scoring.problems import InputError

APART = Cause(
    "sentences are in several pieces",
    "Keep the words of a sentence together, and name it on all of them or only on the first. "
    "If the numbers start again in each document, choose the column of documents as the session.",
    fatal=True,
)
UNORDERED = Cause("words are out of order", "Sort the words of each sentence by their number.", fatal=True)
BROKEN = Cause("words hold a line break", 'In CSV, write the word " as """".', fatal=True)


def join_words(
    table: Table, named: Mapping[str, str], texts: Sequence[str] | None, is_settled: bool
) -> tuple[Table, Mapping[str, str]] | None:
    """The same columns with a row per sentence, and `named` with their keys. None for any other table.

    An entry comes with the test set's `texts`. With `is_settled`, `named` has all the keys that there are.
    """
    tagged = word_columns.find_tagged(table)
    if not tagged and not find_called(table, "word token"):
        return None
    keys = {role: table.find(named[role]) for role in KEYS if role in named}
    keys = keys if is_settled else word_columns.propose_keys(table, named, keys)
    others = [at for at in range(len(table.names)) if at not in (*tagged, keys.get("id"), keys.get("text"))]
    is_first = np.ones(table.size, bool)
    if keys.keys() & {"id", "turn"}:
        is_first = np.logical_or.reduce([mark_starts(table, keys[role]) for role in keys.keys() - {"text"}])
    if is_first.all():
        if texts is None and tagged and not is_settled and not named.keys() & {"id", "session", PRIVATE}:
            word_columns.check_no_sentences(table, others)
        if not (found := _find_words(table, texts or ())):
            return None
        keys, is_first = {"text": found[0]}, found[1]
    if texts is None and "text" not in keys:
        raise ask(table, Role("text"), "gold", [[at] for at in others], ())

    joined, spread = _join_rows(table, is_first, keys, tagged)
    by_products = [at for at in range(len(table.names)) if is_by_product(table, at)]
    findings = Findings(table.file)
    _check_words(table, is_first, keys, findings)
    if "id" in keys:
        # Ids may repeat in different groups or sessions.
        wholes = {*keys.values(), *(set(others) - set(by_products))}.difference(spread)
        names = list(map(", ".join, zip(*map(joined.cells, sorted(wholes)), strict=True)))
        align.check_unique(names, APART, joined.place, findings)
    findings.finish()
    # Once they are joined, these would be taken for keys or tags.
    unused = ",".join(table.field(at) for at in by_products if at in spread and at not in keys.values())
    shown = {role: table.field(at) for role, at in keys.items()} | ({PRIVATE: unused} if unused else {})
    return joined, shown | dict(named)


def _read_words(table: Table, column: int) -> list[str]:
    return [word or BLANK for word in without_spaces(table.cells(column))]


def _find_words(table: Table, texts: Sequence[str]) -> tuple[int, Mask] | None:
    """The column that has just the words of `texts`, in their order, and which rows start a text."""
    sentences = list(map(str.split, texts))
    words = list(chain.from_iterable(sentences))
    for at in range(len(table.names)) if len(words) == table.size > len(texts) else ():
        if _read_words(table, at) == words:
            return at, np.isin(np.arange(table.size), np.cumsum([0, *map(len, sentences)]))
    return None


def _join_rows(
    table: Table, is_first: Mask, keys: Mapping[str, int], tagged: Sequence[int]
) -> tuple[Table, list[int]]:
    """With the columns that list a value for each word. The others have one for the whole sentence."""
    starts, text = np.flatnonzero(is_first), keys.get("text")
    ends = list(pairwise([*starts.tolist(), table.size]))
    columns, spread = [], []
    for at, array in enumerate(map(table.array, range(len(table.names)))):
        is_per_word = at in tagged or (at == text and not arrays.has_match(array, " "))
        if at != text and at in keys.values():
            last_filled = np.maximum.accumulate(np.arange(table.size) * arrays.filled(array))
            columns.append(arrays.take(array, last_filled[starts]))
        elif is_per_word or mark_starts(table, at)[~is_first].any():
            cells = _read_words(table, at) if at == text else table.cells(at)
            columns.append(arrays.trim(arrays.from_texts([" ".join(cells[slice(*each)]) for each in ends])))
            spread.append(at)
        else:
            columns.append(arrays.take(array, starts))
    return replace(
        table, size=len(ends), sources=columns, place=lambda row: table.place(ends[row][0])
    ), spread


def _check_words(table: Table, is_first: Mask, keys: Mapping[str, int], findings: Findings) -> None:
    if "text" in keys and arrays.has_match(table.array(keys["text"]), "\n"):
        # A bare quote has swallowed the rows up to the next one.
        rows = [row for row, word in enumerate(table.cells(keys["text"])) if "\n" in word]
        findings.add_rows(BROKEN, rows, table.place)
    for at in find_called(table, word_columns.POSITIONS):
        if (numbers := arrays.to_numbers(table.array(at))) is not None:
            is_back = (np.diff(numbers, prepend=0) < 0) & ~is_first
            findings.add_rows(UNORDERED, np.flatnonzero(is_back).tolist(), table.place)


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
