"""A gold file as tasks see it when they say how well it fits them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from scoring.files import File
from scoring.formats import proposal
from scoring.formats.archives import base_name, unpack
from scoring.formats.grids import Header
from scoring.formats.roles import Role, is_heading
from scoring.formats.tables import Table, read_table
from scoring.problems import InputError

POSSIBLE, USUAL, LIKELY, CERTAIN = 0.25, 0.5, 0.75, 1.0
"""The task can read the gold; is the usual one for such gold; is pointed to by it; alone has its layout."""
START = 200_000
ROWS = 1_000


class GoldSample:
    def __init__(self, file: File, columns: Mapping[str, str]) -> None:
        self.file, self.columns = file, columns
        self._members = unpack(file)

    @property
    def names(self) -> set[str]:
        """Of the files in it, in lower case and without their folders."""
        return set(map(base_name, self._members))

    def has(self, pattern: str) -> bool:
        """Whether this regular expression is found near the start of one of its first files."""
        return any(re.search(pattern, start) for start in self._starts)

    @cached_property
    def _starts(self) -> list[str]:
        return [file.data[:START].replace(b"\0", b"").decode(errors="ignore") for file in self._members[:4]]

    @cached_property
    def table(self) -> Table | None:
        """None if it is no table. Of a folder with a file per group, the first."""
        header = Header(lambda cell: is_heading(cell, [Role("label")], ()))
        for file in [self.file, *(self._members[:1] if len(self._members) > 1 else ())]:
            with suppress(InputError):
                return read_table(file, header)
        return None

    def labels(self, roles: Sequence[Role], role: int = 0) -> dict[str, list[str]]:
        """The first cells of one role under each heading, if a task with these roles can tell its columns."""
        if not (table := self.table):
            return {}
        try:
            columns = proposal.propose(table, roles, self.columns).get(roles[role].name, ())
        except InputError:
            return {}
        return {table.names[at] or table.field(at): table.array(at)[:ROWS].to_pylist() for at in columns}
