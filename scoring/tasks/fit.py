"""A gold file as tasks see it when they say how well it fits them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from scoring.files import File
from scoring.formats import proposal, word_columns
from scoring.formats.archives import base_name, unpack
from scoring.formats.grids import Header
from scoring.formats.headings import meaning
from scoring.formats.roles import Assignment, Role, is_heading
from scoring.formats.tables import Table, read_table
from scoring.problems import InputError
from scoring.reading.parallel_files import arrange

POSSIBLE, USUAL, LIKELY, CERTAIN = 0.25, 0.5, 0.75, 1.0
"""The task can read the gold; is the usual one for such gold; is pointed to by it; alone has its layout."""
START = 200_000
ROWS = 1_000


class GoldSample:
    def __init__(self, file: File, columns: Mapping[str, str], may_guess: bool = False) -> None:
        """With `may_guess`, the first of several columns that could hold the labels is taken for them."""
        self.columns, self._may_guess, self._members = columns, may_guess, unpack(file)
        self.file, self._groups = file, dict[str, File]()
        with suppress(InputError):
            self.file, self._groups = arrange(file, self._members)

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
        header = Header(lambda cell: is_heading(cell, [Role("label")], word_columns.HEADINGS))
        for file in [self.file, *[*self._groups.values(), *self._members][: len(self._members) > 1]]:
            with suppress(InputError):
                return read_table(file, header)
        return None

    @property
    def has_only_structures(self) -> bool:
        """Whether its records hold lists of objects, and nothing that tells a record from the others."""
        if not (table := self.table) or not any(
            cell.startswith("[{") for at in table.nested for cell in table.array(at)[:ROWS].to_pylist()
        ):
            return False
        plain = (table.array(at)[:ROWS] for at in range(len(table.names)) if at not in table.nested)
        is_told = any(len(cells.unique()) * 2 > len(cells) and all(cells.to_pylist()) for cells in plain)
        return not is_told and not any(meaning(name).role for name in table.names)

    def assign(self, roles: Sequence[Role]) -> Assignment:
        """The columns of each role. It is empty if a task with these roles cannot tell them."""
        if not self.table:
            return {}
        try:
            return proposal.propose(self.table, roles, self.columns)
        except InputError as error:
            guesses = {each.role: each.candidates[0].column for each in error.questions if each.candidates}
        if self._may_guess:
            with suppress(InputError):
                return proposal.propose(self.table, roles, {**self.columns, **guesses})
        return {}

    def labels(self, roles: Sequence[Role], role: int = 0) -> dict[str, list[str]]:
        """The first cells of one role under each heading."""
        if not (table := self.table):
            return {}
        columns = self.assign(roles).get(roles[role].name, ())
        return {table.names[at] or table.field(at): table.array(at)[:ROWS].to_pylist() for at in columns}
