"""Tables as LaTeX, for the packages booktabs and graphicx."""

import math
import re
import textwrap
from collections.abc import Sequence

from scoring.exports.columns import PrintedColumn

PAGE_LINES = 46
"""A LaTeX table with more lines than this is cut into several, so that each fits a page."""
PAGE_NUMBERS = 10
"""So is one with more columns of numbers than this, which would shrink until hard to read."""
WRAP, TIGHT_WRAP = 42, 30
"""A longer text cell is wrapped in LaTeX; the second is for wide tables."""
CELL_LINES = 20
WIDE = 7
"""A LaTeX table with more columns than this is set tightly, with its groups' names on lines of their own."""

_ESCAPES = (
    {special: f"\\{special}" for special in "&%$#_{}"}
    # Braces keep these from being read as an option of the line break before them, or as a ligature.
    | {special: f"{{{special}}}" for special in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "→": r"$\rightarrow$",
        "-": "-{}",
    }
)
_ESCAPED = re.compile(f"(?!-(?!-))[{re.escape(''.join(_ESCAPES))}]")
"""A hyphen is escaped only before another, with which it would become a dash."""


def latex_text(text: object) -> str:
    line = " ".join(str(text).split())
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    return _ESCAPED.sub(lambda found: _ESCAPES[found[0]], line)


def latex_table(columns: Sequence[PrintedColumn], caption: str, label: str = "") -> str:
    """It shrinks to the width of the text if need be. `label` is not escaped."""
    source = []
    pages = [page for part in _narrow(columns) for page in _pages(part)]
    for page, rows in enumerate(pages):
        source += [
            # LaTeX has room for only so many tables that wait to be placed.
            *([r"\clearpage"] if page % 10 == 9 else []),
            r"\begin{table}[htbp]",
            r"\centering",
            r"\setlength{\belowcaptionskip}{4pt}",
            *([r"\setlength{\tabcolsep}{4pt}"] if len(columns) > WIDE else []),
            *([r"\addtocounter{table}{-1}"] if page else []),
            rf"\caption{{{latex_text('Continued.' if page else caption)}}}",
            *([rf"\label{{{label}}}"] if label and not page else []),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *rows,
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(source) + "\n"


def _narrow(columns: Sequence[PrintedColumn]) -> list[Sequence[PrintedColumn]]:
    """Even shares of the numbers, each after the columns that name the rows."""
    lead = max((at + 1 for at, column in enumerate(columns) if not column.numeric), default=0)
    numbers = len(columns) - lead
    if numbers <= PAGE_NUMBERS:
        return [columns]
    step = math.ceil(numbers / math.ceil(numbers / PAGE_NUMBERS))
    return [[*columns[:lead], *columns[at : at + step]] for at in range(lead, len(columns), step)]


def _pages(columns: Sequence[PrintedColumn]) -> list[list[str]]:
    """Each page's lines. A page names its first group, even if the last one began it."""
    wide, grouped = len(columns) > WIDE, bool(columns) and columns[0].groups
    kept = columns[1:] if wide and grouped else columns
    pages: list[list[str]] = [[]]
    lines, group = 0, ""
    for row in zip(*(_latex_cells(column, TIGHT_WRAP if wide else WRAP) for column in columns), strict=True):
        height = max(height for _, height in row)
        if lines + height > PAGE_LINES:
            pages.append([])
            lines = 0
        cells = [text for text, _ in row]
        if grouped:
            group = cells[0] or group
            cells[0] = cells[0] if lines else group
        if wide and grouped and cells.pop(0):
            name = rf"\multicolumn{{{len(kept)}}}{{l}}{{\itshape {latex_text(columns[0].title)}: {group}}} \\"
            pages[-1] += [r"\addlinespace", name] if lines else [name]
            lines += 1
        pages[-1].append(" & ".join(cells) + r" \\")
        lines += height
    start = rf"\begin{{tabular}}{{{''.join('r' if column.numeric else 'l' for column in kept) or 'l'}}}"
    head = " & ".join(_heading(column, wrapped=len(kept) > 5) for column in kept)
    return [[start, r"\toprule", rf"{head} \\", r"\midrule", *page, r"\bottomrule"] for page in pages]


def _heading(column: PrintedColumn, wrapped: bool) -> str:
    width = max(10, len(column.title) // 3, *(len(cell.text) for cell in column.cells))
    lines = textwrap.wrap(column.title, width, break_long_words=False) if wrapped else []
    if len(lines) < 2:
        return latex_text(column.title)
    stacked = r" \\ ".join(map(latex_text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{'r' if column.numeric else 'l'}@{{}}}}{stacked}\end{{tabular}}"


def _latex_cells(column: PrintedColumn, wrap: int) -> list[tuple[str, int]]:
    """Each cell's source, and its height in lines."""
    found = []
    for cell in column.cells:
        size = len(cell.text.encode(errors="replace"))  # In bytes, since Chinese characters are wide.
        text, height = latex_text(cell.text), 1
        if size > wrap + 6:
            width = max(wrap // 2, wrap * len(cell.text) // size)
            lines = textwrap.wrap(
                cell.text, width, break_on_hyphens=False, max_lines=CELL_LINES, placeholder=" …"
            )
            text, height = r" \\ ".join(map(latex_text, lines)), max(1, len(lines))
        if height > 1:
            text = rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\end{{tabular}}"
        if cell.bold:
            text = rf"\textbf{{{text}}}"
        if cell.mark:  # It takes no width, so the digits stay aligned.
            text += rf"\rlap{{\textsuperscript{{{latex_text(cell.mark)}}}}}"
        found.append((text, height))
    return found
