"""Known slot values: finding them in an utterance, and fixing values that nearly are one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath

from rapidfuzz import fuzz, process

from scoring.baselines.utterances import Tokens, meanings
from scoring.files import File
from scoring.findings import input_error
from scoring.formats.archives import base_name, is_readme, unpack
from scoring.formats.text import composed, decode
from scoring.items import Label

NEAR = 75
"""How similar, out of 100, a value must be to a known one to be taken for it."""
MAX_TOKENS = 30
"""Longer values are not looked for."""


def read_dictionaries(file: File | None) -> dict[str, list[str]]:
    """Values by slot, in lower case, from files named after the slots with one value per line."""
    dictionaries: dict[str, list[str]] = {}
    for member in unpack(file) if file else ():
        if member.data.strip() and not is_readme(member):
            values = filter(None, map(str.strip, composed(decode(member)).splitlines()))
            dictionaries.setdefault(PurePosixPath(base_name(member)).stem, []).extend(values)
    if file and not dictionaries:
        raise input_error(file.name, "holds no dictionary", "Give one file per slot, such as song.txt.")
    return dictionaries


class Lexicon:
    def __init__(self, values: Iterable[tuple[str, Tokens]]) -> None:
        """From pairs of slot and value."""
        slots: dict[Tokens, set[str]] = {}
        for slot, tokens in values:
            if len(tokens) <= MAX_TOKENS:
                slots.setdefault(tokens, set()).add(slot)
        self._slots = {tokens: "|".join(sorted(names)) for tokens, names in slots.items()}
        self._prefixes = {tokens[:end] for tokens in slots for end in range(1, len(tokens) + 1)}

    def marks(self, tokens: Tokens) -> list[str]:
        """Per token, the longest known value over it: its slots, its length, and which edges are here."""
        marks, longest = [""] * len(tokens), [0] * len(tokens)
        for start in range(len(tokens)):
            end = start + 1
            while end <= len(tokens) and (value := tokens[start:end]) in self._prefixes:
                if slots := self._slots.get(value):
                    for at in range(start, end):
                        if len(value) > longest[at]:
                            longest[at] = len(value)
                            marks[at] = f"{slots} {min(len(value), 4)} {at == start:d}{at == end - 1:d}"
                end += 1
        return marks


class Corrector:
    """Repeats the training set's corrections, and fixes near misses of a dictionary's values.

    A slot that the training set never corrects is left alone: its values are what was said.
    """

    def __init__(self, labels: Iterable[Label], dictionaries: Mapping[str, Sequence[str]]) -> None:
        counts = Counter(meaning for label in labels for meaning in meanings(label))
        ranked = [meaning for meaning, _ in counts.most_common()]
        self._meant = {(slot, heard): meant for slot, heard, meant in reversed(ranked)}
        corrected = {slot for slot, heard, meant in ranked if heard != meant}
        # Frequent values come first, and win ties.
        self._known = {
            slot: [*(meant for own, _, meant in ranked if own == slot), *dictionaries[slot.lower()]]
            for slot in corrected
            if slot.lower() in dictionaries
        }
        self.correct = cache(self._correct)

    def _correct(self, slot: str, heard: str) -> str:
        if (slot, heard) in self._meant:
            return self._meant[slot, heard]
        nearest = process.extractOne(heard, self._known.get(slot, ()), scorer=fuzz.ratio, score_cutoff=NEAR)
        return nearest[0] if nearest else heard
