"""The public side of a test set, and the labels that gold and entries give it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, repeat
from operator import eq
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)
V = TypeVar("V")
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

Fact = tuple[str, ...]
"""One claim about an item, its kind first: ("intent", "music.play") or ("pair", "PLACE", "Central")."""

Facts = frozenset[Fact]

Label = Any
"""What gold or an entry says of one item: any hashable value of its task's `label_type`."""
EMPTY: Facts = frozenset()


class _Missing(frozenset[Fact]):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Missing)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return 0


MISSING: Label = _Missing()
"""The label of an item that a partial entry leaves out. It has no facts, yet equals no gold label."""


@dataclass(frozen=True, eq=False)
class Column(Generic[T]):
    """One value per item, stored as codes into the distinct values, so that work is done once per value."""

    codes: Indices
    values: Sequence[T]

    @classmethod
    def of(cls, values: Iterable[T]) -> "Column[T]":
        seen: dict[T, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(seen.__getitem__, values), dtype=np.intp)
        return cls(codes, list(seen))

    def map(self, function: Callable[[T], U]) -> "Column[U]":
        """Call `function` once per distinct value."""
        return self.recode(map(function, self.values))

    def recode(self, values: Iterable[U]) -> "Column[U]":
        """The same rows, with a new value in place of each distinct one."""
        merged = Column.of(values)
        is_one_to_one = len(merged.values) == len(self.values)
        return Column(self.codes if is_one_to_one else merged.codes[self.codes], merged.values)

    def where(self, value: T) -> Mask:
        found = np.fromiter(map(eq, repeat(value), self.values), dtype=bool, count=len(self.values))
        return found[self.codes]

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
    texts: Sequence[str] | None = None
    """What was said, which identifies an item across gold files. It is public only if it is in `inputs`."""
    context: Mapping[str, Mapping[str, Mapping[str, Any]]] = field(default_factory=dict)
    """The public inputs of every turn, by session and "turn" attribute, where not every turn is scored."""
    secret_order: bool = False
    """Whether teams may hold the items in another order too, so that a row's position tells nothing."""

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Indices) -> "Items":
        picked = rows.tolist()
        return Items(
            [self.ids[row] for row in picked],
            [self.inputs[row] for row in picked],
            {name: column.take(rows) for name, column in self.attributes.items()},
            None if self.texts is None else [self.texts[row] for row in picked],
            self.context,
            self.secret_order,
        )


def concatenate(columns: Sequence[Column[T]]) -> Column[T]:
    merged = Column.of(chain.from_iterable(column.values for column in columns))
    own = np.split(merged.codes, np.cumsum([len(column.values) for column in columns])[:-1])
    codes = [new[column.codes] for new, column in zip(own, columns, strict=True)]
    return Column(np.concatenate(codes), merged.values)


def place_labels(size: int, parts: Sequence[tuple[Indices, Labels]]) -> Labels:
    """Each part's labels at its rows, and MISSING at all others."""
    rows = np.concatenate([own for own, _ in parts])
    absent = [Column(np.zeros(1, np.intp), [MISSING])] if len(rows) < size else []
    joined = concatenate([*(labels for _, labels in parts), *absent])
    codes = np.full(size, joined.codes[-1])
    codes[rows] = joined.codes[: len(rows)]
    return Column(codes, joined.values)


def input_texts(inputs: Sequence[Mapping[str, Any]]) -> list[str] | None:
    """`Items.texts`, where all that was said is public."""
    return [" ".join(map(str, fields.values())) for fields in inputs] if any(inputs) else None


def answered(labels: Labels) -> Mask:
    """Per item, whether its label is other than MISSING."""
    return np.array([label is not MISSING for label in labels.values], dtype=bool)[labels.codes]


def occurrences(values: Iterable[T]) -> list[tuple[T, int]]:
    """Each value with its number, from 1, among those equal to it: a row's position in its session."""
    counters: dict[T, Iterator[int]] = defaultdict(lambda: count(1))
    return [(value, next(counters[value])) for value in values]


def per_items(derive: Callable[[T], V]) -> Callable[[T], V]:
    """Keep what is derived from a test set's items or gold while they live, to share it between entries."""
    kept: WeakKeyDictionary[T, V] = WeakKeyDictionary()

    def derived(source: T) -> V:
        if source not in kept:
            kept[source] = derive(source)
        return kept[source]

    return derived
