"""One entry's counts by block, which is all that its tests and intervals need."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.counts import Counts, Floats, Metric, Tally, rows_by_group
from scoring.findings import input_error
from scoring.group_means import GroupMean, groups_of
from scoring.items import Column, Indices
from scoring.scales import Scale
from scoring.statistics.parts import ItemPart, SummedPart


class Term(NamedTuple):
    weight: float
    places: Indices
    """Where each block of the part stands among all blocks."""
    part: SummedPart | ItemPart


class Resampled(NamedTuple):
    """How far each term moves the score, shaped (terms, weightings)."""

    drawn: Floats
    """In each resample of the bootstrap."""
    deleted: Floats
    """Without each share of the blocks."""


@dataclass(frozen=True, eq=False)
class BlockSums:
    """The score is a weighted sum of terms: one for a plain metric, and one per group or track for a mean."""

    name: str
    """Of the metric."""
    scale: Scale
    block: str
    """What a block is, such as "session"."""
    block_names: Sequence[str]
    terms: Sequence[Term]
    is_whole: bool = True
    """False for an entry that leaves out groups, and so has no score."""
    resampled: dict[tuple[int, int], Resampled] = field(default_factory=dict, repr=False)
    """By (resamples, seed). They are the same against every other entry."""

    @property
    def blocks(self) -> int:
        return len(self.block_names)

    @cached_property
    def score(self) -> float:
        """NaN if it is undefined."""
        return sum(term.weight * term.part.score for term in self.terms) if self.is_whole else np.nan

    @property
    def test(self) -> str:
        is_summed = all(isinstance(term.part, SummedPart) for term in self.terms)
        return "randomization" if is_summed else "bootstrap"

    def marks(self) -> NDArray[np.uint64]:
        """Per block, a number that another entry has too if it counts the same there."""
        marks = np.zeros(self.blocks, np.uint64)
        for number, term in enumerate(self.terms):
            np.add.at(marks, term.places, term.part.marks() * np.uint64(2 * number + 1))
        return marks


def block_sums(counts: Counts, metric: Metric, blocks: Column[str], block: str) -> BlockSums:
    """Gather an entry's counts by `blocks`, which names each item's block; `block` says what those are."""
    if isinstance(metric, GroupMean):
        terms = _group_terms(counts, metric.of, blocks)
    else:
        size = len(blocks.values)
        terms = [Term(1.0, np.arange(size), _part(metric, metric.tally_of(counts), blocks.codes, size))]
    return BlockSums(metric.name, metric.scale, block, blocks.values, terms, not counts.left_out)


def group_sums(counts: Counts, metric: Metric, blocks: Column[str], block: str) -> dict[str, BlockSums]:
    """`block_sums` within each group that the entry has. A mean over groups stands for its own metric."""
    metric = metric.of if isinstance(metric, GroupMean) else metric
    groups = groups_of(counts)
    terms = _group_terms(counts, metric, blocks)
    return {
        name: BlockSums(
            metric.name,
            metric.scale,
            block,
            [blocks.values[place] for place in term.places.tolist()],
            [Term(1.0, np.arange(len(term.places)), term.part)],
        )
        for name, term in zip(groups.values, terms, strict=True)
        if name not in counts.left_out
    }


def _group_terms(counts: Counts, metric: Metric, blocks: Column[str]) -> list[Term]:
    tally, groups, terms = metric.tally_of(counts), rows_by_group(groups_of(counts)), []
    for rows in groups:
        places, codes = np.unique(blocks.codes[rows], return_inverse=True)
        terms.append(Term(1 / len(groups), places, _part(metric, tally.take(rows), codes, len(places))))
    return terms


def _part(metric: Metric, tally: Tally, blocks: Indices, size: int) -> SummedPart | ItemPart:
    return (SummedPart if metric.test == "randomization" else ItemPart).of(metric, tally, blocks, size)


def weighted_mean(tracks: Sequence[BlockSums], weights: Sequence[float] | None = None) -> BlockSums:
    """One team's mean over tracks. Blocks of the same name are swapped, left out and resampled together.

    Give every team's tracks in the same order.
    """
    shares = np.ones(len(tracks)) if weights is None else np.array(weights, float)
    scale = mean_scale([track.scale for track in tracks], shares.tolist())
    names = Column.of(chain.from_iterable(track.block_names for track in tracks))
    own_places = np.split(names.codes, np.cumsum([track.blocks for track in tracks])[:-1])
    terms = [
        Term(share * term.weight, places[term.places], term.part)
        for track, share, places in zip(tracks, (shares / shares.sum()).tolist(), own_places, strict=True)
        for term in track.terms
    ]
    block = tracks[0].block if len({track.block for track in tracks}) == 1 else "block"
    return BlockSums("overall", scale, block, names.values, terms, all(t.is_whole for t in tracks))


def mean_scale(scales: Sequence[Scale], weights: Sequence[float]) -> Scale:
    """The scale of a weighted mean. It refuses what cannot be averaged."""
    if not scales or len(weights) != len(scales) or not all(0 < weight < np.inf for weight in weights):
        raise input_error("", "The weights do not fit the tracks", "Give one number above 0 for each track.")
    if len({scale.lower_is_better for scale in scales}) > 1:
        cause = "A mean cannot mix metrics in which higher is better with ones in which lower is"
        raise input_error("", cause, "Combine the ranks instead.")
    low, high = np.average([scale.bounds for scale in scales], axis=0, weights=weights).tolist()
    return replace(scales[0], bounds=(low, high), decimals=max(scale.decimals for scale in scales))
