from leaderboard.services.analyses.output import Cell, Row
from leaderboard.services.analyses.output import RenderedTable as Shown

__all__ = ["Cell", "Row", "Shown"]
