"""Each figure is one function of an analysis's table."""

from scoring.figures.bars import breakdown
from scoring.figures.theme import CONFIG, PALETTE

__all__ = ["CONFIG", "PALETTE", "breakdown"]
