"""Each figure is one function of an analysis's table."""

from scoring.figures.curves import by_position, calibration, null_distribution, score_against_k, turn_offsets
from scoring.figures.matrices import all_pairs, confusion, error_overlap
from scoring.figures.points import intervals, over_time, precision_recall
from scoring.figures.predictions import clusters, recall_by_depth, scatter
from scoring.figures.scores import breakdown, error_types, gains, groups, outcomes
from scoring.figures.theme import scale_of

__all__ = [
    "all_pairs",
    "breakdown",
    "by_position",
    "calibration",
    "clusters",
    "confusion",
    "error_overlap",
    "error_types",
    "gains",
    "groups",
    "intervals",
    "null_distribution",
    "outcomes",
    "over_time",
    "precision_recall",
    "recall_by_depth",
    "scale_of",
    "scatter",
    "score_against_k",
    "turn_offsets",
]
