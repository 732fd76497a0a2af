"""Which field of the gold has which role. It is proposed once, and entries are read against it."""

import ast
import re
from collections.abc import Iterable, Sequence

import msgspec

from scoring.findings import quote

NOTED = re.compile(r"""(\w+) from column (\d+|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


class Declaration(msgspec.Struct, frozen=True):
    """`fields`, `header` and `is_shared` decide how the gold is read. The rest only describes it."""

    fields: dict[str, str]
    """The role of every field, or "private". A column without a name of its own goes by its number."""
    header: bool = True
    classes: list[str] = []
    encoding: str = ""
    sample: list[list[str]] = []
    """The first rows, with a cell per field."""
    is_shared: bool = False
    """Whether it stands for the files of several groups, each of which may have only some of the fields."""

    def named(self, *roles: str) -> list[str]:
        return [field for field, role in self.fields.items() if role in roles]

    def to_json(self) -> dict[str, object]:
        return msgspec.to_builtins(self)

    @classmethod
    def from_json(cls, stored: object) -> "Declaration":
        return msgspec.convert(stored, cls)


def write_note(columns: Iterable[tuple[str, str]]) -> str:
    """From each role and the title of its column."""
    return "Read " + ", ".join(f"{role} from {title}" for role, title in columns)


def read_notes(notes: Sequence[str]) -> dict[str, str]:
    """The columns that a stored result was read from, by role, so that its file can be read alike again."""
    found: dict[str, list[str]] = {}
    for role, name in (pair for note in notes if note.startswith("Read ") for pair in NOTED.findall(note)):
        found.setdefault(role, []).append(str(ast.literal_eval(name)))
    return {role: ",".join(names) for role, names in found.items()}


def describe_private(fields: Sequence[str]) -> str:
    more = f" and {len(fields) - 20} more" if len(fields) > 20 else ""
    return f"Kept private: {', '.join(map(quote, fields[:20]))}{more}"
