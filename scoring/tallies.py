"""From gold and predicted labels to per-item counts."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import chain, count
from operator import itemgetter

import numpy as np
from scipy import sparse

from scoring.counts import Tally
from scoring.items import Column, Fact, Indices, Labels, Mask, answered, per_items
from scoring.metrics import GOLD, PREDICTED, RIGHT

Key = int | Callable[[Fact], str]
"""What facts are tallied under: the position of one of their parts, or a function of the fact."""


def shares(right: Mask, where: Mask | None = None) -> Tally:
    """(right, total) per item, counting only the items `where` says."""
    total = np.ones(len(right), dtype=bool) if where is None else where
    cells = np.flatnonzero(np.column_stack([right & total, total]))
    ends = np.r_[0, np.cumsum(np.add(right & total, total, dtype=np.int8))].astype(np.int32)
    matrix = (np.ones(len(cells), dtype=np.int32), (cells & 1).astype(np.int32), ends)
    return Tally(("all",), 2, sparse.csr_array(matrix, shape=(len(right), 2)))


def distinct(codes: Indices, limit: int) -> tuple[Indices, Indices]:
    """The sorted distinct codes, all below `limit`, and where each code stands among them."""
    if limit > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    is_used = np.zeros(limit, dtype=bool)
    is_used[codes] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[codes]


class Comparison:
    """Sets each item's predicted facts against its gold facts, once per distinct pair of labels.

    `ignore` gives, for a kind of fact, the position of a part that need not agree.
    """

    def __init__(self, gold: Labels, predicted: Labels, ignore: Mapping[str, int] | None = None) -> None:
        stride = max(len(predicted.values), 1)
        pairs, self._pair_of_item = distinct(gold.codes * stride + predicted.codes, len(gold.values) * stride)
        self._pairs = len(pairs)
        self._answered = answered(predicted)

        gold_codes, known = _gold_facts(gold)
        vocabulary = defaultdict(count(len(known)).__next__, known)
        predicted_codes = np.fromiter(
            map(vocabulary.__getitem__, chain.from_iterable(predicted.values)), np.intp
        )
        codes = np.concatenate([gold_codes, predicted_codes])
        self._facts = list(vocabulary)
        self._kinds = Column.of(map(itemgetter(0), self._facts))
        for kind, part in (ignore or {}).items():
            codes = self._merged(kind, part)[codes]

        sizes = np.fromiter(map(len, chain([()], gold.values, predicted.values)), np.intp)
        table = sparse.csr_array(
            (np.ones(len(codes), dtype=bool), codes, np.cumsum(sizes)),
            shape=(len(sizes) - 1, len(self._facts)),
        )
        table.sum_duplicates()
        table.data = np.ones(table.nnz, dtype=np.int8)
        # One cell per pair and fact: 1 if only the gold has it, 2 if only the entry, 3 if both.
        sides = table[pairs // stride] + 2 * table[len(gold.values) + pairs % stride]
        self._pair = np.repeat(np.arange(self._pairs), np.diff(sides.indptr))
        self._fact, self._side = sides.indices, sides.data

    def _merged(self, kind: str, part: int) -> Indices:
        """For each fact, the first that differs from it in this part at most."""
        codes = np.arange(len(self._facts))
        first: dict[Fact, int] = {}
        for code in np.flatnonzero(self._kinds.where(kind)).tolist():
            codes[code] = first.setdefault(self._facts[code][:part] + self._facts[code][part + 1 :], code)
        return codes

    def equal(self, *kinds: str) -> Mask:
        """Per item, whether both sides have the same facts of these kinds, or of every kind."""
        wrong = self._side != 3
        if kinds:
            wrong &= np.logical_or.reduce([self._kinds.where(kind) for kind in kinds])[self._fact]
        right = np.bincount(self._pair[wrong], minlength=self._pairs) == 0
        return right[self._pair_of_item] & self._answered

    def facts(self, kind: str, key: Key = 1) -> Tally:
        """(right, predicted, gold) per item and key, over the facts of one kind."""
        if kind not in self._kinds.values:
            return Tally((), 3, sparse.csr_array((len(self._answered), 0), dtype=np.int32))
        keys, pair, code, side = self._cells(kind, key)
        numbers = {RIGHT: side == 3, PREDICTED: side >= 2, GOLD: side != 2}
        rows = np.concatenate([pair[found] for found in numbers.values()])
        columns = np.concatenate([code[found] * 3 + number for number, found in numbers.items()])
        return Tally(keys, 3, count_cells(rows, columns, (self._pairs, len(keys) * 3))[self._pair_of_item])

    def sets(self, kind: str, key: Key = 1) -> Tally:
        """(equal, filled) per item and key: whether the key's facts agree, where either side has any."""
        keys, pair, code, side = self._cells(kind, key)
        cells, cell = np.unique(pair * len(keys) + code, return_inverse=True)
        equal = np.bincount(cell[side != 3], minlength=len(cells)) == 0
        rows, columns = np.divmod(np.concatenate([cells[equal] * 2, cells * 2 + 1]), max(len(keys), 1) * 2)
        return Tally(keys, 2, count_cells(rows, columns, (self._pairs, len(keys) * 2))[self._pair_of_item])

    def _cells(self, kind: str, key: Key) -> tuple[tuple[str, ...], Indices, Indices, Indices]:
        chosen = np.flatnonzero(self._kinds.where(kind))
        facts = map(self._facts.__getitem__, chosen.tolist())
        names = list(map(itemgetter(key) if isinstance(key, int) else key, facts))
        keys = {name: code for code, name in enumerate(sorted(set(names)))}
        codes = np.full(len(self._facts), -1)
        codes[chosen] = np.fromiter(map(keys.__getitem__, names), np.intp)
        code = codes[self._fact]
        kept = code >= 0
        return tuple(keys), self._pair[kept], code[kept], self._side[kept]


@per_items
def _gold_facts(gold: Labels) -> tuple[Indices, dict[Fact, int]]:
    facts = Column.of(chain.from_iterable(gold.values))
    return facts.codes, {fact: code for code, fact in enumerate(facts.values)}


def count_cells(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_array:
    """How often each cell is listed."""
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csr_array((np.ones(len(rows), dtype=np.int32), cells), shape=shape)
