"""The columns of a table that has a row per word."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from scoring.formats import arrays
from scoring.formats.conll import are_tags
from scoring.formats.headings import ROW_INDEX, meaning
from scoring.formats.roles import PRIVATE, Role, ask, is_fractional
from scoring.formats.tables import Table
from scoring.items import Mask
from scoring.problems import InputError

WORDS = "word token words tokens form text"
SENTENCES = (
    "sentence_id sent_id sentenceid sentence_idx sent_idx sentence_index sentence_number sentence_num "
    "sentence_no sentence sent"
)
DOCUMENTS = "doc_id document_id doc_idx article_id"
POSITIONS = "word_id token_id word_idx token_idx word_index token_index position"
HEADINGS = ("word", "token", "sentence_id", "sent_id")
"""They tell a header, as the usual names do."""


def find_called(table: Table, names: str) -> list[int]:
    """In the order of `names`."""
    said = list(map(meaning, table.names))
    return [at for name in names.split() for at, own in enumerate(said) if own.plain == name and not own.side]


def find_tagged(table: Table) -> list[int]:
    """The columns with one tag to a cell."""
    likely = (at for at in range(len(table.names)) if are_tags({"O", *table.head(at)} - {""}))
    values = {at: set(table.array(at).unique().to_pylist()) - {""} for at in likely}
    return [at for at, own in values.items() if "O" in own and are_tags(own)]


def has_word_rows(table: Table) -> bool:
    """Whether it has tags that cannot be classes which happen to be called B, I and O."""
    is_typed = (arrays.has_match(table.array(at), "-") for at in find_tagged(table))
    return any(typed or find_called(table, "word token") for typed in is_typed)


def propose_keys(table: Table, named: Mapping[str, str], taken: Mapping[str, int]) -> dict[str, int]:
    """Besides those that are `taken`. The words are the text, and what names their sentence is the id."""
    private = table.find_all(named[PRIVATE]) if PRIVATE in named else []
    found, sentences = dict(taken), find_called(table, SENTENCES)
    for role, names in {"text": WORDS, "id": SENTENCES, "session": DOCUMENTS, "turn": ""}.items():
        usual = [
            at for at, name in enumerate(table.names) if meaning(name).role == role and at not in sentences
        ]
        for at in [*find_called(table, names), *usual]:
            if at not in (*private, *found.values()) and table.is_filled(at):
                found.setdefault(role, at)
    # A word beside its whole sentence may be an item of its own.
    if found.keys() >= {"id", "text"} and "id" not in taken:
        pairs = zip(table.head(found["id"]), table.head(found["text"]), strict=True)
        if all(word in sentence for sentence, word in pairs):
            del found["id"]
    return found


def mark_starts(table: Table, column: int) -> Mask:
    """The rows at which a column changes or, if most of it is empty, is filled."""
    if (is_filled := arrays.filled(table.array(column))).mean() <= 0.5:
        return is_filled | (np.arange(table.size) == 0)
    return np.diff(arrays.to_column(table.array(column)).codes, prepend=-1) != 0


def is_by_product(table: Table, column: int) -> bool:
    """Whether it numbers the words, or has their confidences or parts of speech."""
    name, said = table.names[column], meaning(table.names[column])
    is_number = said.role == "id" or said.plain in POSITIONS.split() or (table.headed and name in ROW_INDEX)
    return is_number or said.plain in ("pos", "upos", "xpos", "pos_tag") or is_fractional(table.head(column))


def check_no_sentences(table: Table, among: Iterable[int]) -> None:
    """If a column without a usual name could name sentences, a row could be an item or one of its words."""

    def could_name(column: int) -> bool:
        names = arrays.take(table.array(column), np.flatnonzero(mark_starts(table, column)))
        return 1 < len(names) == len(names.unique()) < table.size

    if choices := [[at] for at in among if could_name(at)]:
        [question] = ask(table, Role("id"), "gold", choices, ()).questions
        cause = f"may have a row for each word, with the sentences in {table.title(*choices[0])}"
        hint = "If so, choose that as the gold column for id. If each row is an item, choose it as private."
        raise InputError(replace(question, cause=cause, hint=hint))
