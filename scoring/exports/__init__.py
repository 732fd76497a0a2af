"""Tables for print, in which users' text stays text. The site's pages use them, so they need no pandas."""

from scoring.exports.columns import Cell, PrintedColumn, format_value, printed_column
from scoring.exports.latex import latex_table, latex_text

__all__ = ["Cell", "PrintedColumn", "format_value", "latex_table", "latex_text", "printed_column"]
