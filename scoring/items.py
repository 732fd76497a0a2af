"""The public side of a test set, and the labels that gold and entries give it."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T", bound=Hashable)
Indices = NDArray[np.intp]

Fact = tuple[str, ...]
"""One claim about an item, its kind first: ("intent", "music.play") or ("pair", "PLACE", "Central")."""

Label = frozenset[Fact]


@dataclass(frozen=True, eq=False)
class Column(Generic[T]):
    """One value per item, stored as codes into the distinct values, so that work is done once per value."""

    codes: Indices
    values: Sequence[T]

    @classmethod
    def of(cls, values: Iterable[T]) -> "Column[T]":
        seen: dict[T, int] = {}
        codes = np.array([seen.setdefault(value, len(seen)) for value in values], dtype=np.intp)
        return cls(codes, list(seen))

    def take(self, rows: Indices) -> "Column[T]":
        """These rows alone. The result holds no trace of the others, not even in the order of its values."""
        codes = Column.of(self.codes[rows].tolist())
        return Column(codes.codes, [self.values[code] for code in codes.values])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> T:
        return self.values[self.codes[row]]

    def __iter__(self) -> Iterator[T]:
        return map(self.values.__getitem__, self.codes.tolist())


Labels = Column[Label]


@dataclass(frozen=True, eq=False)
class Items:
    """The items that are scored, in the order in which a system meets them."""

    ids: Sequence[str]
    inputs: Sequence[Mapping[str, Any]]
    """Only the fields that the task lists as public."""
    attributes: Mapping[str, Column[str]]
    """Groupings: session, segment, topic, speaker, and any other field of the gold. Not all are public."""

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Indices) -> "Items":
        picked = rows.tolist()
        return Items(
            [self.ids[row] for row in picked],
            [self.inputs[row] for row in picked],
            {name: column.take(rows) for name, column in self.attributes.items()},
        )
