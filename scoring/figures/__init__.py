"""Each figure is one function of an analysis's table."""

from scoring.figures.curves import by_position, null_distribution, score_against_k, turn_offsets
from scoring.figures.matrices import all_pairs, confusion, error_overlap
from scoring.figures.points import intervals, over_time, precision_recall
from scoring.figures.scores import breakdown, error_types, gains, groups
from scoring.figures.theme import CONFIG, PALETTE, scale_of

__all__ = [
    "CONFIG",
    "PALETTE",
    "all_pairs",
    "breakdown",
    "by_position",
    "confusion",
    "error_overlap",
    "error_types",
    "gains",
    "groups",
    "intervals",
    "null_distribution",
    "over_time",
    "precision_recall",
    "scale_of",
    "score_against_k",
    "turn_offsets",
]
