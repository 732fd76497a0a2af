"""The words of a text as the metrics see them: in lower case, without punctuation and fillers like %uh."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, filterfalse, repeat

import numpy as np

from scoring.formats.text import composed
from scoring.items import Column, Indices

HAN = "\u3400-\u9fff\uf900-\ufaff"
_CHINESE = re.compile(f"[{HAN}]")
_FILLER = re.compile(rf"%(?<!\d%)(?:[{HAN}]|[^\W\d{HAN}]+)")


@cache
def _tokenizer(name: str) -> Callable[[str], str]:
    from sacrebleu import BLEU

    return BLEU(tokenize=name).tokenizer


@cache
def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P")


@lru_cache(maxsize=2**16)
def split_word(word: str, tokenizer: str) -> tuple[str, ...]:
    """Without punctuation, sacrebleu splits a word alike in any text, so each is given to it only once."""
    return tuple(_tokenizer(tokenizer)("".join(filterfalse(_is_punctuation, word))).split())


def has_chinese(text: str) -> bool:
    return not text.isascii() and bool(_CHINESE.search(text))


def split_words(text: str) -> list[str]:
    """The tokenizer is chosen text by text, so that no item's score depends on another's reference."""
    text = composed(text).lower()
    text = _FILLER.sub(" ", text) if "%" in text else text
    tokenizer = "zh" if has_chinese(text) else "13a"
    return list(chain.from_iterable(map(split_word, text.split(), repeat(tokenizer))))


@dataclass(frozen=True, eq=False)
class Sentences:
    """The words of many texts, one after another."""

    words: Column[str]
    lengths: Indices

    @classmethod
    def of(cls, texts: Iterable[Sequence[str]]) -> "Sentences":
        texts = list(texts)
        return cls(Column.of(chain.from_iterable(texts)), np.fromiter(map(len, texts), np.intp))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def rows(self) -> Indices:
        """The sentence of each word."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def numbered(self, vocabulary: Mapping[str, int]) -> Indices:
        """Each word's number, or the vocabulary's size for an unknown word."""
        numbers = [vocabulary.get(word, len(vocabulary)) for word in self.words.values]
        return np.array(numbers, np.intp)[self.words.codes]

    @property
    def vocabulary(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words.values)}
