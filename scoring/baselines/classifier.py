"""Intents from a linear support vector machine over n-grams, known values, and earlier intents."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from scoring.baselines.utterances import Utterance

HISTORY_WEIGHT = 0.4
"""Of one feature of the history, beside a vector of n-grams that has length 1."""

Marks = Sequence[Sequence[str]]
"""Per lexicon, what it says of each token of one utterance."""
History = tuple[str | None, str | None]
"""A session's last intent, and its last other than the outside one."""
START: History = (None, None)


class IntentClassifier:
    """The outside intent is the empty string."""

    def __init__(
        self, utterances: Sequence[Utterance], marks: Sequence[Marks], intents: Sequence[str]
    ) -> None:
        self._vectorizer = TfidfVectorizer(analyzer=_features, sublinear_tf=True)
        texts = self._vectorizer.fit_transform(zip(utterances, marks, strict=True))
        histories: dict[str, History] = {}
        self._columns: dict[tuple, int] = {}
        columns = []
        for utterance, intent in zip(utterances, intents, strict=True):
            history = histories.get(utterance.session, START)
            columns.append(
                [self._columns.setdefault(f, len(self._columns)) for f in _context(history, utterance)]
            )
            histories[utterance.session] = _after(history, intent)
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        cells = (np.full(starts[-1], HISTORY_WEIGHT), np.fromiter(chain(*columns), np.int32), starts)
        context = sparse.csr_matrix(cells, shape=(len(columns), len(self._columns)))

        self._intents = sorted(set(intents))
        weights = np.zeros((len(self._intents), texts.shape[1] + len(self._columns)))
        self._biases = np.zeros(len(self._intents))
        if len(self._intents) > 1:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = LinearSVC(dual=True, tol=0.1, max_iter=200, random_state=0)
                model.fit(sparse.hstack([texts, context], format="csr"), intents)
            # Of two classes, only the second has weights.
            weights[-len(model.coef_) :], self._biases[-len(model.coef_) :] = model.coef_, model.intercept_
        self._text_weights = weights[:, : texts.shape[1]].T
        self._context_weights = HISTORY_WEIGHT * weights[:, texts.shape[1] :].T

    def predict(self, utterances: Sequence[Utterance], marks: Sequence[Marks]) -> Iterator[str]:
        """Turn by turn: each builds on what was predicted before it."""
        texts = self._vectorizer.transform(zip(utterances, marks, strict=True))
        histories: dict[str, History] = {}
        for utterance, scores in zip(utterances, texts @ self._text_weights + self._biases, strict=True):
            history = histories.get(utterance.session, START)
            for feature in _context(history, utterance):
                if feature in self._columns:
                    scores += self._context_weights[self._columns[feature]]
            intent = self._intents[scores.argmax()]
            histories[utterance.session] = _after(history, intent)
            yield intent


def _features(example: tuple[Utterance, Marks]) -> list[str]:
    utterance, marks = example
    tokens = ("^", *utterance.tokens, "$")
    features = [" ".join(tokens), *utterance.tokens, *map(" ".join, pairwise(tokens))]
    # Parts of words, for inflection and spelling. A Chinese character has none.
    padded = (f"<{token}>" for token in utterance.tokens if len(token) > 2)
    features += [f"#{word[at : at + 4]}" for word in padded for at in range(len(word) - 3)]
    for number, lexicon in enumerate(marks):
        features += [f"@{number} {mark}" for mark in lexicon if mark]
        if lexicon and all(lexicon):
            features.append(f"@{number} all {lexicon[0]}")
    return features


def _context(history: History, utterance: Utterance) -> list[tuple]:
    """What "cancel" means depends on what went before, so the history is also paired with the words."""
    last, topic = history
    if last is None:
        return []
    return [
        ("last", last),
        ("topic", topic),
        ("last", last, utterance.tokens),
        ("topic", topic, utterance.tokens),
    ]


def _after(history: History, intent: str) -> History:
    return intent, intent or history[1]
