"""The limits on what a file holds. Each is checked before the work that it would make slow."""

from scoring.findings import input_error

MAX_LINES = 2_000_000
MAX_LINE = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 20_000_000
MAX_STRUCTURES = 5_000_000


def check_rows(name: str, rows: int, noun: str = "records") -> None:
    if rows > MAX_LINES:
        raise input_error(name, f"has more than {MAX_LINES:,} {noun}", f"Give each item one {noun[:-1]}.")


def check_lines(name: str, text: str) -> None:
    if len(text) > MAX_LINES:
        check_rows(name, max(text.count(mark) if mark in text else 0 for mark in "\r\n"), "lines")


def check_columns(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        cause = f"has a row of more than {MAX_COLUMNS} cells"
        raise input_error(name, cause, "Give each item a line of its own.")


def check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        cause = f"has more than {MAX_CELLS:,} cells"
        raise input_error(name, cause, "Leave out the columns that are not scored.")


def check_structures(name: str, text: str) -> None:
    """An empty JSON object takes 2 bytes in a file, and 70 in memory."""
    if len(text) > MAX_STRUCTURES:
        if text.count("{") + text.count("[") > MAX_STRUCTURES:
            cause = f"has more than {MAX_STRUCTURES:,} JSON objects and lists"
            raise input_error(name, cause, "Leave out whatever is not needed for scoring.")
        check_cells(name, text.count(","))


def check_line_length(name: str, text: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE:
        end = max(text.rfind(mark, start, start + MAX_LINE + 1) for mark in "\r\n")
        if end < 0:
            line = text.count("\n", 0, start) + 1
            cause = f"has a line of more than {MAX_LINE:,} characters"
            raise input_error(name, cause, "Give each item a line.", f"line {line}")
        start = end + 1
