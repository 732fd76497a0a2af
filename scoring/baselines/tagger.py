"""Slots from a sequence tagger over each token's neighbours, known values, and the utterance's intent."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from scoring.baselines import perceptron
from scoring.baselines.classifier import Marks
from scoring.baselines.utterances import Span, Utterance
from scoring.items import Column, Indices
from scoring.statistics.sparse_rows import scrambled

EPOCHS = 12
BATCH = 5_000
"""How many utterances are tagged at a time, since their features take much room."""
Hashes = NDArray[np.uint64]


class SlotTagger:
    """Tag 0 is outside any slot. Slot number n begins with tag 2n + 1 and goes on with 2n + 2."""

    def __init__(
        self,
        utterances: Sequence[Utterance],
        marks: Sequence[Marks],
        intents: Sequence[str],
        spans: Sequence[Sequence[Span]],
    ) -> None:
        self._slots = sorted({span.slot for span in chain(*spans)})
        begins = {slot: 2 * number + 1 for number, slot in enumerate(self._slots)}
        size = 2 * len(self._slots) + 1
        starts = _starts(utterances)
        right = np.zeros(starts[-1], np.intp)
        self._allowed = {intent: np.arange(size) == 0 for intent in set(intents)}
        for at, intent, own in zip(starts.tolist(), intents, spans, strict=False):
            for slot, start, end in own:
                right[at + start : at + end] = begins[slot] + 1
                right[at + start] = begins[slot]
                self._allowed[intent][begins[slot] : begins[slot] + 2] = True

        hashes = _features(utterances, marks, intents)
        known, counts = np.unique(hashes, return_counts=True)
        self._known = np.r_[np.zeros(1, np.uint64), known[counts > 1]]
        self._weights = np.zeros((len(self._known), size), np.float32)
        self._steps = np.zeros((size, size), np.float32)
        for inside in range(2, size, 2):
            self._steps[:, inside] = -np.inf
            self._steps[inside - 1 : inside + 1, inside] = 0

        allowed = np.array([self._allowed[intent] for intent in intents])
        shuffle, rows = np.random.default_rng(0).permutation, np.flatnonzero(allowed.sum(axis=1) > 1)
        order = np.concatenate([shuffle(rows) for _ in range(EPOCHS)])
        current = np.zeros(self._weights.shape, np.float32), self._steps.copy()
        perceptron.train(
            self._numbered(hashes), starts, allowed, right, order, *current, self._weights, self._steps
        )

    def predict(
        self, utterances: Sequence[Utterance], marks: Sequence[Marks], intents: Sequence[str]
    ) -> Iterator[list[Span]]:
        for start in range(0, len(utterances), BATCH):
            batch = slice(start, start + BATCH)
            yield from self._tag(utterances[batch], marks[batch], intents[batch])

    def _tag(
        self, utterances: Sequence[Utterance], marks: Sequence[Marks], intents: Sequence[str]
    ) -> Iterator[list[Span]]:
        starts = _starts(utterances)
        features = self._numbered(_features(utterances, marks, intents))
        allowed = np.array([self._allowed[intent] for intent in intents])
        tags = perceptron.decode(features, starts, allowed, self._weights, self._steps).tolist()
        for start, end in pairwise(starts.tolist()):
            spans: list[Span] = []
            for at, tag in enumerate(tags[start:end]):
                if tag % 2:
                    spans.append(Span(self._slots[tag // 2], at, at + 1))
                elif tag:
                    spans[-1] = spans[-1]._replace(end=at + 1)
            yield spans

    def _numbered(self, hashes: Hashes) -> Indices:
        distinct, codes = np.unique(hashes, return_inverse=True)
        numbers = self._known.searchsorted(distinct, side="right") - 1
        return np.where(self._known[numbers] == distinct, numbers, 0)[codes].reshape(hashes.shape)


def _starts(utterances: Sequence[Utterance]) -> Indices:
    return np.cumsum([0, *(len(utterance.tokens) for utterance in utterances)])


def _features(utterances: Sequence[Utterance], marks: Sequence[Marks], intents: Sequence[str]) -> Hashes:
    """A row per token, with a hash for each way of looking at it."""
    lengths = np.diff(_starts(utterances))
    rows = np.repeat(np.arange(len(utterances)), lengths)

    def near(values: Hashes, offset: int) -> Hashes:
        there = np.arange(len(rows)) + offset
        inside = (there >= 0) & (there < len(rows)) & (np.roll(rows, -offset) == rows)
        return np.where(inside, np.roll(values, -offset), np.uint64(0))

    tokens = Column.of(chain.from_iterable(utterance.tokens for utterance in utterances))
    word, shape = _hashed(tokens), _hashed(tokens.map(_shape))
    prefix, suffix = (
        _hashed(tokens.map(lambda token: token[:3])),
        _hashed(tokens.map(lambda token: token[-3:])),
    )
    intent = _hashed(Column.of(intents))[rows]
    far_left, left, right, far_right = (near(word, offset) for offset in (-2, -1, 1, 2))
    views: list[tuple[Hashes, ...]]
    views = [(word,), (left,), (right,), (far_left,), (far_right,), (prefix,), (suffix,), (intent,)]
    views += [(left, word), (word, right), (far_left, left), (right, far_right), (left, word, right)]
    views += [(intent, word), (intent, left), (intent, right), (intent, shape)]
    views += [(near(shape, -1), shape, near(shape, 1))]
    for lexicon in zip(*marks, strict=True):
        mark = _hashed(Column.of(chain.from_iterable(lexicon)))
        views += [(mark,), (near(mark, -1),), (near(mark, 1),), (mark, left), (mark, right), (mark, intent)]
    return np.column_stack([_combined(number, view) for number, view in enumerate(views)])


def _combined(number: int, parts: Sequence[Hashes]) -> Hashes:
    hashes = scrambled(np.full(len(parts[0]), number, np.uint64))
    for part in parts:
        hashes = scrambled(hashes + part)
    return hashes


def _hashed(texts: Column[str]) -> Hashes:
    # Not `hash`, which changes from run to run.
    return np.array([1 + zlib.crc32(text.encode()) for text in texts.values], np.uint64)[texts.codes]


def _shape(token: str) -> str:
    return re.sub(r"[^0a]+", "x", re.sub(r"[a-z]+", "a", re.sub(r"\d", "0", token)))[:8]
