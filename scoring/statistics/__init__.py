"""Which differences between entries are real: intervals, paired tests and rank ranges."""

from scoring.statistics.blocks import BlockSums, block_sums, group_sums, mean_scale, weighted_mean
from scoring.statistics.intervals import Interval, interval
from scoring.statistics.pairs import Histogram, PairedTest, compare_pair, compare_pairs, p_values
from scoring.statistics.randomization import SHUFFLES
from scoring.statistics.ranks import ALPHA, Ranking, RankRange, rank_ranges, shuffles_needed, too_few_blocks

VERSION = 2
"""It rises when a method changes. Intervals and p-values that were stored under another are out of date."""

__all__ = [
    "ALPHA",
    "SHUFFLES",
    "VERSION",
    "BlockSums",
    "Histogram",
    "Interval",
    "PairedTest",
    "RankRange",
    "Ranking",
    "block_sums",
    "compare_pair",
    "compare_pairs",
    "group_sums",
    "interval",
    "mean_scale",
    "p_values",
    "rank_ranges",
    "shuffles_needed",
    "too_few_blocks",
    "weighted_mean",
]
