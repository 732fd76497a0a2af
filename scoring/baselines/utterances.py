"""Utterances as tokens, and training labels as ranges of them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scoring.formats.offsets import UNSPACED
from scoring.items import Items, Label

TOKENS = re.compile(rf"[^\W{UNSPACED}]+|\S")
"""Words where a script has spaces; single characters where it has none, like Chinese, Japanese and Thai."""
WORDS, CHARACTERS = re.compile(r"\S+"), re.compile(r".", re.DOTALL)
"""The units of BIO tags."""

Tokens = tuple[str, ...]


class Span(NamedTuple):
    slot: str
    start: int
    end: int


@dataclass(frozen=True)
class Utterance:
    session: str
    text: str
    tokens: Tokens
    """In lower case."""
    places: list[tuple[int, int]]
    """Where each token starts and ends in the text."""

    def covered(self, span: Span) -> str:
        return self.text[self.places[span.start][0] : self.places[span.end - 1][1]]

    def spans(self, label: Label, unit: re.Pattern[str]) -> list[Span]:
        """Where the label's values were said. Longer values are placed first, each wherever it is free."""
        free: list[str | None] = list(self.tokens)
        spans = []
        for slot, heard, _ in sorted(meanings(label), key=lambda meaning: -len(meaning[1])):
            wanted = list(tokenize(heard, unit))
            for start in range(len(free) if wanted else 0):
                if free[start : start + len(wanted)] == wanted:
                    free[start : start + len(wanted)] = [None] * len(wanted)
                    spans.append(Span(slot, start, start + len(wanted)))
        return spans


def meanings(label: Label) -> list[tuple[str, str, str]]:
    """Each value's slot, what was heard, and what was meant."""
    corrected = {(fact[2], fact[3], fact[4]) for fact in label if fact[0] == "correction"}
    values = {(fact[2], fact[3]) for fact in label if fact[0] == "slot"}
    plain = values - {(slot, meant) for slot, _, meant in corrected}
    return sorted([*corrected, *((slot, value, value) for slot, value in plain)])


def tokenize(text: str, unit: re.Pattern[str]) -> Tokens:
    return tuple(map(str.lower, unit.findall(text)))


def utterances_of(items: Items, unit: re.Pattern[str]) -> Iterator[Utterance]:
    """From the public inputs alone. An item without a session is its own."""
    for session, inputs in zip(items.attributes.get("session") or items.ids, items.inputs, strict=True):
        text = inputs.get("text", "")
        yield Utterance(session, text, tokenize(text, unit), [token.span() for token in unit.finditer(text)])
