"""Blocks: sets of items that depend on each other, such as the translations of one sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoring.findings import input_error, quote
from scoring.formats.declaration import Declaration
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
    ids = items.ids
    if groups := items.attributes.get("group"):
        ids = [own.removeprefix(f"{group}:") for group, own in zip(groups, ids, strict=True)]
    return Column.of(LAST_PART.sub("", name) for name in ids) if LAST_PART.search(ids[0]) else None


def choose_block(items: Items, name: str | None, defaults: Sequence[str]) -> str:
    """`name` if the items have such a block. Without one, the first that they have of the `defaults`."""
    if name is None:
        return next((block for block in ("block", *defaults) if block in items.attributes), "item")
    if find_blocks(items, name) is None:
        usual = [block for block in ("block", "segment", "session") if block in items.attributes]
        choices = dict.fromkeys(["item", *usual, *(each.name for each in propose_blocks(items))])
        raise input_error("", f"This test set has no block {quote(name)}", f"Use {' or '.join(choices)}.")
    return name


def describe_block(items: Items, name: str, declaration: Declaration | None) -> str:
    """What a block is, to follow "by"."""
    if name != "block":
        return "the first part of the id" if name == ID_PREFIX else name
    if declaration and (fields := declaration.named("block", "session")):
        return fields[0]
    shared = "session" if "session" in items.attributes else "id"
    return f"the {shared} that groups share" if "group" in items.attributes else name


def rename_items(items: Items, ids: Sequence[str]) -> Items:
    """The same items under other ids. Blocks that the old ids showed are kept as an attribute."""
    if len(ids) != len(items) or len(set(ids)) != len(ids):
        raise ValueError("Each item needs an id of its own.")
    attributes, prefixes = dict(items.attributes), find_blocks(items, ID_PREFIX)
    groups = len(attributes["group"].values) if "group" in attributes else 1
    if prefixes and groups < len(prefixes.values) < len(ids):
        attributes[ID_PREFIX] = prefixes
    return replace(items, ids=list(ids), attributes=attributes)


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
    graph = coo_array(edges, shape=(ends[-1], ends[-1]))
    return csgraph.connected_components(graph, directed=False)[1][:size]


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
