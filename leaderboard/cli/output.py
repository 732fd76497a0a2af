"""How commands print and save. Results go to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from scoring.files import File
from scoring.problems import InputError, Problem


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def print_table(rows: Sequence[Mapping[str, Any]], title: str = "", note: str = "") -> None:
    """A column per key of the first row. Fractions get four decimals, and None a dash."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, value in rows[0].items() if rows else ():
        table.add_column(Text(_cell(name)), justify="left" if isinstance(value, str | list) else "right")
    for row in rows:
        table.add_row(*(Text(_cell(row.get(name))) for name in rows[0]))
    # Wide enough for any table: a narrow console would cut digits off.
    console = Console(width=10_000)
    if title:
        console.print(Text(_cell(title), style="bold"))
    console.print(table)
    if note:
        console.print(Text(_cell(note), style="dim"))
    console.print()


def print_messages(messages: Iterable[object], kind: str = "warning") -> None:
    for message in messages:
        print(f"{kind}: {_cell(str(message))}", file=sys.stderr)


def check_replaceable(out: Path, read: Iterable[Path] = ()) -> None:
    """Only a saved entry may be overwritten. A slip may name the gold, and `--out entries/*` a member."""
    from scoring.formats.facts import holds_facts

    if (
        out.is_file()
        and out.stat().st_size
        and (any(map(out.samefile, read)) or not holds_facts(File.read(out)))
    ):
        cause = "would be overwritten, but is an input, or no saved ensemble or baseline"
        raise InputError(Problem(str(out), cause, "Choose another name."))


def save_entry(data: bytes, out: Path) -> None:
    try:
        out.write_bytes(data)
    except OSError as error:
        raise InputError(
            Problem(str(out), f"cannot be written: {error.strerror}", "Check the path.")
        ) from error


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    # A control character in someone's label would otherwise steer the terminal.
    text = "".join(char if char.isprintable() else " " for char in str(value))
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
