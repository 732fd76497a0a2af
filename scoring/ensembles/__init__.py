"""Entries combined by vote, and the search for the best combination."""

from scoring.ensembles.oracle.best_subset import Oracle, find_oracles
from scoring.ensembles.oracle.held_out import Choice, HeldOut
from scoring.ensembles.pool import Pool, PoolEntry
from scoring.ensembles.rules import RULES, default_rule, rules_of
from scoring.ensembles.significance import MARK_ALPHA, BestEntryTest, against_best
from scoring.ensembles.top_k import Curve, TopK, TopKRow, score_against_k, top_k_table

__all__ = [
    "MARK_ALPHA",
    "RULES",
    "BestEntryTest",
    "Choice",
    "Curve",
    "HeldOut",
    "Oracle",
    "Pool",
    "PoolEntry",
    "TopK",
    "TopKRow",
    "against_best",
    "default_rule",
    "find_oracles",
    "rules_of",
    "score_against_k",
    "top_k_table",
]
