"""Entries combined by vote, and the search for the best combination."""

from scoring.ensembles.oracle.best_subset import Oracle, find_oracles
from scoring.ensembles.oracle.held_out import Choice, HeldOut
from scoring.ensembles.pool import Member, Pool
from scoring.ensembles.significance import MARK_ALPHA, BestEntryTest, against_best
from scoring.ensembles.top_k import Curve, TopK, TopKRow, score_against_k, top_k_table
from scoring.ensembles.vote import RULES

__all__ = [
    "MARK_ALPHA",
    "RULES",
    "BestEntryTest",
    "Choice",
    "Curve",
    "HeldOut",
    "Member",
    "Oracle",
    "Pool",
    "TopK",
    "TopKRow",
    "against_best",
    "find_oracles",
    "score_against_k",
    "top_k_table",
]
