"""Entries combined by vote, and the search for the best combination."""

from scoring.ensembles.held_out import Choice, HeldOut
from scoring.ensembles.oracle import Oracle, find_oracles
from scoring.ensembles.pool import Member, Pool
from scoring.ensembles.top_k import Curve, TopK, TopKRow, score_against_k, top_k_table
from scoring.ensembles.versus import MARK_ALPHA, Versus, against_best
from scoring.ensembles.vote import RULES

__all__ = [
    "MARK_ALPHA",
    "RULES",
    "Choice",
    "Curve",
    "HeldOut",
    "Member",
    "Oracle",
    "Pool",
    "TopK",
    "TopKRow",
    "Versus",
    "against_best",
    "find_oracles",
    "score_against_k",
    "top_k_table",
]
