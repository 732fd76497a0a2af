"""How to split texts into words, which depends on the script of the references."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import regex  # type: ignore[import-untyped]

KANA = r"\p{Hiragana}\p{Katakana}"
UNSPACED = rf"\p{{Han}}{KANA}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Tibetan}}"
ENGLISH_WORD = re.compile(r"[a-z0-9]+")
ANY_WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)
SPACED_WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|[^\s{UNSPACED}]+")
FOREIGN_SHARE = 0.002
"""English has fewer letters than this beyond A to Z, and Italian or German more."""
UNSPACED_SHARE = 0.05
"""A few names stay below this, and one language among several does not."""


@dataclass(frozen=True)
class Script:
    """By default, that of English, for which rouge-score and jiwer were made."""

    is_english: bool = True
    has_spaces: bool = True
    tokenizer: str = "13a"
    """sacrebleu's name for it."""

    @classmethod
    def of(cls, references: Sequence[str]) -> "Script":
        text = "".join(references)
        foreign = re.sub(r"[\0-\x7f]+", "", text)

        def share(letters: str) -> float:
            return len(regex.sub(rf"[^{letters}]+", "", foreign)) / max(len(text), 1)

        if (unspaced := share(UNSPACED)) < UNSPACED_SHARE:
            return cls(is_english=share(r"\p{L}\p{M}") < FOREIGN_SHARE)
        return cls(False, False, "zh" if share(r"\p{Han}") > 0.9 * unspaced else "char")

    def rouge_words(self, text: str) -> list[str]:
        """In lower case, without punctuation. rouge-score drops all letters but A to Z."""
        return ENGLISH_WORD.findall(text.lower()) if self.is_english else ANY_WORD.findall(text.casefold())

    def words(self, text: str) -> list[str]:
        """As written. In a script without spaces, each character is one."""
        return text.split() if self.has_spaces else SPACED_WORD.findall(text)
