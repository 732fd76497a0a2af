"""How many n-grams an output shares with a reference, for many pairs at once."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from scoring.counts import Floats
from scoring.items import Column, Indices

SHARED, GIVEN, WANTED = range(3)
"""The numbers per pair and order: n-grams in both texts, in the output, and in the reference."""
BATCH = 200
"""So many pairs are sorted together, which keeps them in the processor's cache."""


def of_words(outputs: Sequence[Sequence[str]], references: Sequence[Sequence[str]], order: int) -> Floats:
    """Shaped (pairs, order, 3)."""
    return _count(outputs, references, order, lambda texts: Column.of(chain.from_iterable(texts)).codes)


def of_characters(outputs: Sequence[str], references: Sequence[str], order: int) -> Floats:
    return _count(
        outputs, references, order, lambda texts: np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")
    )


def _count(
    outputs: Sequence, references: Sequence, order: int, encode: Callable[[list], np.ndarray]
) -> Floats:
    counts = np.zeros((len(outputs), order, 3))
    for start in range(0, len(outputs), BATCH):
        texts = [*outputs[start : start + BATCH], *references[start : start + BATCH]]
        lengths = np.fromiter(map(len, texts), np.intp)
        own = counts[start : start + BATCH]
        own[..., SHARED] = _shared(encode(texts), lengths, order)
        own[..., GIVEN], own[..., WANTED] = np.maximum(lengths.reshape(2, -1, 1) - np.arange(order), 0)
    return counts


def _shared(tokens: np.ndarray, lengths: Indices, order: int) -> Floats:
    """The texts are the outputs and then their references. Each n-gram counts as often as both have it."""
    pairs = len(lengths) // 2
    texts = np.repeat(np.arange(len(lengths)), lengths)
    ends, places, codes = lengths.cumsum()[texts], np.arange(len(tokens)), texts % pairs
    stride, owners, shared = int(tokens.max(initial=0)) + 1, np.arange(pairs), np.zeros((pairs, order))
    for n in range(order):
        distinct, codes = np.unique(codes * stride + tokens[places + n], return_inverse=True)
        owners = owners[distinct // stride]
        sides = np.bincount(2 * codes + (texts[places] >= pairs), minlength=2 * len(distinct))
        both = np.minimum(sides[::2], sides[1::2])
        shared[:, n] = np.bincount(owners, both, pairs)
        # Only a shared n-gram can begin a longer one that is shared.
        kept = (both[codes] > 0) & (places + n + 1 < ends[places])
        places, codes = places[kept], codes[kept]
    return shared
