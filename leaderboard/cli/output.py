"""How commands print and save. Results go to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from scoring.files import File
from scoring.problems import InputError, Problem


class Number(str):
    """A number that is already written out. A table aligns it to the right."""


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def print_table(rows: Sequence[Mapping[str, Any]], title: str = "", note: str = "") -> None:
    """A column per key of the first row. Fractions get four decimals, and None a dash."""
    from rich.cells import cell_len  # A rich table takes a millisecond a row, and there can be thousands.

    columns = []
    for name, first in rows[0].items() if rows else ():
        cells = [_cell(name), *(_cell(row.get(name)) for row in rows)]
        widths = list(map(cell_len, cells))
        is_text = isinstance(first, str | list) and not isinstance(first, Number)
        pad, widest = str.ljust if is_text else str.rjust, max(widths)
        padded = [pad(cell, len(cell) + widest - width) for cell, width in zip(cells, widths, strict=True)]
        columns.append([padded[0], "-" * widest, *padded[1:]])
    if title:
        typer.secho(_cell(title), bold=True)
    for line in zip(*columns, strict=True):
        print("   ".join(line).rstrip())
    if note:
        typer.secho(_cell(note), dim=True)
    print()


def print_messages(messages: Iterable[object], kind: str = "warning") -> None:
    for message in messages:
        print(f"{kind}: {_cell(str(message))}", file=sys.stderr)


def check_replaceable(out: Path, read: Iterable[Path] = ()) -> None:
    """Only a saved entry may be overwritten. A slip may name the gold, and `--out entries/*` a member."""
    from scoring.formats.facts import holds_facts, label_key
    from scoring.items import Facts

    if (
        out.is_file()
        and out.stat().st_size
        and (
            any(map(out.samefile, read))
            or not any(holds_facts(File.read(out), key) for key in map(label_key, (Facts, object)))
        )
    ):
        cause = "would be overwritten, but is an input, or no saved ensemble or baseline"
        raise InputError(Problem(str(out), cause, "Choose another name."))


def save_entry(data: bytes, out: Path) -> None:
    with explaining_failure(out):
        out.write_bytes(data)


@contextmanager
def explaining_failure(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot be written: {error.strerror or error}"
        raise InputError(Problem(str(target), cause, "Check the path and the free space.")) from error


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    # A control character in someone's label would otherwise steer the terminal.
    text = str(value)
    if not text.isprintable():
        text = "".join(char if char.isprintable() else " " for char in text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
