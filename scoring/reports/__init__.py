"""Every table and figure of an overview paper, as a folder of files."""

from scoring.reports.build import report
from scoring.reports.saving import save

__all__ = ["report", "save"]
