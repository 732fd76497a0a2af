"""Every fact that an item is given, with the mask of the entries that give it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.ensembles.oracle.subsets import Words
from scoring.items import MISSING, Fact, Indices, Labels
from scoring.progress import Progress, share


@dataclass(frozen=True, eq=False)
class VoteMatrix:
    """One row per item and fact that the gold or an entry gives it, sorted by item and then by fact."""

    facts: list[Fact]
    starts: Indices
    """Item i has the rows from `starts[i]` up to `starts[i + 1]`."""
    fact: Indices
    masks: Words
    right: NDArray[np.bool_]
    """Whether the gold has the fact."""
    unanswered: Words
    """Per item, the mask of the partial entries that leave it out."""

    @classmethod
    def of(cls, gold: Labels, members: Sequence[Labels], progress: Progress | None = None) -> "VoteMatrix":
        report = share(progress, 0, 1)
        facts = sorted(set().union(*chain(gold.values, *(member.values for member in members))))
        numbers = {fact: number for number, fact in enumerate(facts)}
        tables = []
        offered = sparse.csr_array((len(gold), len(facts)), dtype=bool)
        for done, labels in enumerate([gold, *members]):
            tables.append(_table(labels, numbers))
            offered += tables[-1][labels.codes]
            report(done / len(members) / 2)
        cells = _cells(offered)
        masks = np.zeros((len(cells), -(-len(members) // 64)), np.uint64)
        unanswered = np.zeros((len(gold), masks.shape[1]), np.uint64)
        for rank, labels in enumerate(members):
            word, bit = rank // 64, np.uint64(1 << rank % 64)
            given = cells.searchsorted(_cells(tables[1 + rank][labels.codes]))
            masks[given, word] |= bit
            unanswered[labels.where(MISSING), word] |= bit
            report((1 + rank / len(members)) / 2)
        right = np.zeros(len(cells), bool)
        right[cells.searchsorted(_cells(tables[0][gold.codes]))] = True
        starts, fact = offered.indptr.astype(np.intp), offered.indices.astype(np.intp)
        return cls(facts, starts, fact, masks, right, unanswered)

    @property
    def items(self) -> Indices:
        """Each row's item."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def given_by(self, rank: int) -> NDArray[np.bool_]:
        return self.masks[:, rank // 64] & np.uint64(1 << rank % 64) != 0


def _table(labels: Labels, numbers: dict[Fact, int]) -> sparse.csr_array:
    """Which facts each distinct label has."""
    starts = np.cumsum([0, *map(len, labels.values)])
    columns = np.fromiter(map(numbers.__getitem__, chain.from_iterable(labels.values)), np.intp)
    table = sparse.csr_array(
        (np.ones(len(columns), bool), columns, starts), shape=(len(labels.values), len(numbers))
    )
    table.sort_indices()
    return table


def _cells(matrix: sparse.csr_array) -> NDArray[np.int64]:
    """The filled cells, numbered row by row."""
    rows, columns = matrix.shape
    return np.repeat(np.arange(rows, dtype=np.int64) * columns, np.diff(matrix.indptr)) + matrix.indices
