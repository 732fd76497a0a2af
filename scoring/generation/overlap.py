"""chrF, ROUGE and the word error rate of outputs that each have one or more references."""

import string
from collections.abc import Callable, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from scoring.counts import Floats
from scoring.generation import ngrams
from scoring.generation.ngrams import GIVEN, SHARED, WANTED
from scoring.generation.scripts import Script

T = TypeVar("T")
CHRF_ORDER, CHRF_WORD_ORDER, CHRF_BETA = 6, 2, 2


class Overlap:
    """Each method gives a row per output, from the reference that suits it best."""

    def __init__(self, outputs: Sequence[str], references: Sequence[Sequence[str]], script: Script) -> None:
        self._outputs, self._references, self._script = outputs, references, script
        sizes = np.fromiter(map(len, references), np.intp, len(references))
        self._owners, self._firsts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes

    def chrf_counts(self) -> list[Floats]:
        """For chrF, and for chrF++, which counts words too."""
        characters = ngrams.of_characters(*self._pairs(lambda text: "".join(text.split())), CHRF_ORDER)
        words = ngrams.of_words(*self._pairs(_split_for_chrf), CHRF_WORD_ORDER)
        counts = np.concatenate([characters, words], axis=1)
        counts[..., GIVEN] *= counts[..., WANTED] > 0
        rows = counts.reshape(len(counts), 3 * counts.shape[1])
        return [self._best(own, chrf(own[:, None])) for own in (rows[:, : 3 * CHRF_ORDER], rows)]

    def rouge(self) -> dict[str, Floats]:
        """The F1 of words, of pairs of words, and of the longest common subsequence."""
        given, wanted = self._pairs(self._script.rouge_words)
        counts = ngrams.of_words(given, wanted, 2)
        sizes = np.maximum(counts[..., GIVEN] + counts[..., WANTED], 1)
        longest = np.fromiter(map(LCSseq.similarity, given, wanted), np.float64)
        scores = [*(2 * counts[..., SHARED] / sizes).T, 2 * longest / sizes[:, 0]]
        return {f"rouge_{kind}": self._best(own, own) for kind, own in zip("12l", scores, strict=True)}

    def word_errors(self) -> Floats:
        """The edits, and the words of the reference."""
        given, wanted = self._pairs(self._script.words)
        rows = np.array([list(map(Levenshtein.distance, given, wanted)), list(map(len, wanted))], float).T
        return self._best(rows, -rows[:, 0] / np.maximum(rows[:, 1], 1))

    def _pairs(self, split: Callable[[str], T]) -> tuple[list[T], list[T]]:
        given = list(map(split, self._outputs))
        return [given[at] for at in self._owners.tolist()], list(map(split, chain(*self._references)))

    def _best(self, rows: Floats, scores: Floats) -> Floats:
        return rows[np.lexsort([-scores, self._owners])[self._firsts]]


def _split_for_chrf(text: str) -> list[str]:
    """A word loses one punctuation mark: that at its end, or else that at its start."""
    words: list[str] = []
    for word in text.split():
        cut = -1 if word[-1] in string.punctuation else 1 if word[0] in string.punctuation else 0
        words += filter(None, (word[:cut], word[cut:]))
    return words


def chrf(sums: Floats) -> Floats:
    """As sacrebleu has it: the F2 of the mean precision and recall, over the orders that both sides have."""
    totals = sums.sum(axis=-2).reshape(*sums.shape[:-2], sums.shape[-1] // 3, 3)
    orders = np.maximum(((totals[..., GIVEN] > 0) & (totals[..., WANTED] > 0)).sum(axis=-1), 1)
    precision, recall = (
        (totals[..., SHARED] / np.maximum(totals[..., side], 1)).sum(axis=-1) / orders
        for side in (GIVEN, WANTED)
    )
    weighted = CHRF_BETA**2 * precision + recall
    return (1 + CHRF_BETA**2) * precision * recall / np.where(weighted > 0, weighted, 1)
