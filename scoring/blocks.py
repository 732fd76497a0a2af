"""Blocks: sets of items that depend on each other, such as the translations of one sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.formats.tags import is_bio
from scoring.items import Column, Indices, Items
from scoring.problems import EXAMPLES

ID_PREFIX = "id-prefix"
"""The block of all items whose ids differ only in their last part, as 100/1 and 100/9 do."""
LAST_PART = re.compile(r"(?<=.)[/:#|_.-][^/:#|_.-]+$")
MIN_BLOCKS = 20
"""A field with fewer values is a category, such as a topic."""
MAX_MEAN_SIZE = 100
MIN_MEAN_SIZE = 1.2


@dataclass(frozen=True)
class BlockProposal:
    name: str
    """What to give wherever a block is named."""
    blocks: int
    example: tuple[str, ...]
    """Some ids of one block."""


def propose_blocks(items: Items) -> list[BlockProposal]:
    """The ways in which the items seem to belong together, likeliest first. No two are the same."""
    proposals, seen = [], set()
    for name, blocks in _candidates(items):
        shape = Column.of(blocks.codes.tolist()).codes.tobytes()
        if shape not in seen:
            seen.add(shape)
            rows = np.flatnonzero(blocks.codes == np.bincount(blocks.codes).argmax())[:EXAMPLES]
            proposals.append(BlockProposal(name, len(blocks.values), tuple(items.ids[row] for row in rows)))
    return proposals


def find_blocks(items: Items, name: str) -> Column[str] | None:
    """Each item's block, or None if the items have no block of this name."""
    if name == "item":
        return Column(np.arange(len(items)), items.ids)
    if name in items.attributes or name != ID_PREFIX:
        return items.attributes.get(name)
    groups = items.attributes.get("group")
    ids = (
        [name.removeprefix(f"{g}:") for g, name in zip(groups, items.ids, strict=True)]
        if groups
        else items.ids
    )
    return Column.of(LAST_PART.sub("", name) for name in ids) if LAST_PART.search(ids[0]) else None


def get_noun(name: str) -> str:
    """What one such block is called in a sentence. Most names, such as id-prefix, have no plural."""
    return name if name in ("item", "segment", "session") else "block"


def link_rows(*columns: Sequence[int] | Indices) -> Indices:
    """A number per row. Rows that share a code in any column have the same, and so do all that they link."""
    from scipy.sparse import coo_array, csgraph

    size = len(columns[0])
    codes = np.array(columns)
    ends = size + np.cumsum(codes.max(axis=1) + 1)
    targets = (codes + np.r_[size, ends[:-1]][:, None]).ravel()
    edges = (np.ones(len(targets), bool), (np.tile(np.arange(size), len(columns)), targets))
    return csgraph.connected_components(coo_array(edges, shape=(ends[-1], ends[-1])), directed=False)[1][
        :size
    ]


def _candidates(items: Items) -> Iterator[tuple[str, Column[str]]]:
    if "block" in items.attributes:
        yield "block", items.attributes["block"]
    if "session" in items.attributes:
        return
    fields = [name for name in items.attributes if name not in ("group", "block", ID_PREFIX)]
    for name in (ID_PREFIX, *sorted(fields, key=lambda name: -len(items.attributes[name].values))):
        blocks = find_blocks(items, name)
        if not blocks or len(blocks.values) < MIN_BLOCKS or "" in blocks.values or is_bio(blocks.values):
            continue
        if MIN_MEAN_SIZE <= len(items) / len(blocks.values) <= MAX_MEAN_SIZE:
            yield name, blocks
