"""FM: whether a sentence is as probable as its reference under a trigram model."""

import numpy as np

from scoring.counts import Floats
from scoring.generation.words import Sentences
from scoring.items import Indices


class TrigramModel:
    """Interpolated Witten-Bell smoothing: P(w | h) = (c(h, w) + t(h) P(w | shorter h)) / (c(h) + t(h)).

    t(h) is the number of distinct words after h. Below unigrams lies an even choice among the vocabulary, one
    unknown word, and the sentence's end, which is predicted like a word.
    """

    def __init__(self, training: Sentences) -> None:
        self.vocabulary = training.vocabulary
        self.choices = len(self.vocabulary) + 2
        self.orders = []
        words, histories = self._events(training)
        for history in histories:
            seen, numbers, totals = np.unique(history, return_inverse=True, return_counts=True)
            grams, counts = np.unique(numbers * self.choices + words, return_counts=True)
            self.orders.append((seen, totals, np.bincount(grams // self.choices), grams, counts))

    def similarity(self, outputs: Sentences, references: Sentences) -> Floats:
        """The smaller mean log-probability in magnitude over the larger, so a stock phrase gains nothing."""
        a, b = -self.mean_log_probability(outputs), -self.mean_log_probability(references)
        return np.minimum(a, b) / np.maximum(a, b)

    def mean_log_probability(self, sentences: Sentences) -> Floats:
        words, histories = self._events(sentences)
        probability = np.full(len(words), 1 / self.choices)
        for history, (seen, totals, followers, grams, counts) in zip(histories, self.orders, strict=True):
            number = _nearest(seen, history)
            gram = _nearest(grams, number * self.choices + words)
            count = np.where(grams[gram] == number * self.choices + words, counts[gram], 0)
            mixed = (count + followers[number] * probability) / (totals[number] + followers[number])
            probability = np.where(seen[number] == history, mixed, probability)
        rows = np.repeat(np.arange(len(sentences)), sentences.lengths + 1)
        return np.bincount(rows, np.log(probability), len(sentences)) / (sentences.lengths + 1)

    def _events(self, sentences: Sentences) -> tuple[Indices, list[Indices]]:
        """Every word and sentence end, with its histories of no, one and two words as numbers."""
        edge = self.choices - 1
        words = np.insert(sentences.numbered(self.vocabulary), np.cumsum(sentences.lengths), edge)
        # One sentence's end is the next one's start, and no history reaches past it.
        last = np.r_[edge, words[:-1]]
        before = np.where(last == edge, edge, np.r_[edge, last[:-1]])
        return words, [np.zeros_like(words), last, before * self.choices + last]


def _nearest(ordered: Indices, values: Indices) -> Indices:
    """Where each value is, if it is there at all."""
    return np.minimum(ordered.searchsorted(values), len(ordered) - 1)
