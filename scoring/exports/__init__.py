"""Tables as CSV and LaTeX, in which users' text stays text."""

from scoring.exports.columns import Cell, PrintedColumn, csv_text, printed_column, shown
from scoring.exports.latex import latex_table, latex_text

__all__ = ["Cell", "PrintedColumn", "csv_text", "latex_table", "latex_text", "printed_column", "shown"]
