"""What a task's parser gets: the cells of each of its roles, a row per answered item."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from scoring.findings import Cause, Findings, Place, Remark, input_error, quote
from scoring.formats import arrays, probabilities
from scoring.formats.probabilities import Probabilities
from scoring.formats.roles import Assignment, Role
from scoring.formats.spelling import respeller
from scoring.formats.tables import Table
from scoring.formats.text import Alphabet, foreign
from scoring.items import Column, Indices
from scoring.problems import EXAMPLES, Objection

WHOLE = re.compile(r"-?[0-9]{1,9}")


@dataclass(frozen=True)
class Cells:
    place: Place
    findings: Findings
    is_gold: bool = False
    texts: Sequence[str] | None = None
    """The test set's text of each row."""
    by_role: dict[str, Column[str]] = field(default_factory=dict)
    by_name: dict[str, dict[str, Column[str]]] = field(default_factory=dict)
    """In place of `by_role`, for a role that is spread over several columns: the cells under each heading."""
    probabilities: dict[str, Probabilities] = field(default_factory=dict)
    """For a role with classes, if they were given. `by_role` then has the likeliest class."""

    def __getitem__(self, role: str) -> Column[str]:
        return self.by_role[role]

    def fill(
        self, table: Table, roles: Sequence[Role], taken: Assignment, rows: Indices | None = None
    ) -> None:
        for role in (role for role in roles if role.name in taken):
            if role.has_classes and len(taken[role.name]) > 1:
                self._read_probabilities(table, role.name, taken[role.name], rows)
                continue
            columns = {table.field(at): _column(table, at, role, rows) for at in taken[role.name]}
            if len(columns) > 1:
                self.by_name[role.name] = columns
            else:
                [self.by_role[role.name]] = columns.values()

    def _read_probabilities(self, table: Table, role: str, columns: list[int], rows: Indices | None) -> None:
        if self.is_gold:
            hint = "Join them into one, or use the task multilabel."
            raise input_error(table.file, f"has several columns for the {role}", hint)
        cells = {table.field(at): table.array(at) for at in columns}
        if rows is not None:
            cells = {name: arrays.take(array, rows) for name, array in cells.items()}
        self.probabilities[role] = probabilities.read_columns(cells, self.place, self.findings)

    def read_classes(self, role: str, classes: Sequence[str]) -> None:
        """Take the likeliest of probabilities, and undo what programs do to the names of classes."""
        given = self.probabilities.get(role)
        if not given and probabilities.are_written(self[role].values):
            given = probabilities.read_cells(self[role], self.place, self.findings)
        if given:
            given = self.probabilities[role] = given.of_classes(classes)
        self.by_role[role] = (given.likeliest() if given else self[role]).map(respeller(classes))

    def check_classes(self, role: str, classes: Sequence[str], are_public: bool) -> None:
        """An entry that numbers or words its classes in its own way would score near 0."""
        cells, known = self[role], set(classes)
        if known.issuperset(cells.values):
            return
        filled = ~cells.where("")
        unknown = np.flatnonzero(np.array([v not in known for v in cells.values])[cells.codes] & filled)
        if len(unknown) * 2 > np.count_nonzero(filled):
            cause = f"most {role}s are not among the test set's classes"
        elif len(unknown) > 1 and _is_renumbered(set(cells.values) - {""}, known):
            cause = f"{role}s are numbered from another start than the test set's classes"
        else:
            return
        if not are_public:
            self.findings.defer(Objection(self.findings.file, cause, "Name them as the training data does."))
            return
        listed = ", ".join(map(quote, classes[:EXAMPLES]))
        refusal = Cause(cause, f"Name them as the list of classes does, such as {listed}.", fatal=True)
        self.findings.add_rows(
            refusal, unknown.tolist(), lambda row: f"{self.place(row)}: {quote(cells[row])}"
        )
        self.findings.finish()

    def check_characters(self, encoding: str, alphabet: Alphabet) -> None:
        """Any bytes can be read in a legacy encoding, so only the characters show a wrong one."""
        text = f"is not Unicode, and read as {encoding} has characters that the test set lacks"
        cause = Cause(text, "Save it as UTF-8.", fatal=True)

        def check(cell: str, remarks: list[Remark]) -> None:
            remarks.extend([Remark(cause, cell)] if foreign(cell, alphabet) else [])

        for column in self.by_role.values():
            self.findings.read(column, check, self.place)
        self.findings.finish()


def _is_renumbered(given: set[str], classes: set[str]) -> bool:
    """Such as 0 to 4 for 1 to 5. An entry that only adds a class has more than the test set."""
    if len(given) < 2 or not all(WHOLE.fullmatch(name) for name in given | classes):
        return False
    own, known = set(map(int, given)), set(map(int, classes))
    return any({number + step for number in own} <= known for step in (1, -1))


def _column(table: Table, column: int, role: Role, rows: Indices | None) -> Column[str]:
    if role.is_list and column in table.nested:
        array = arrays.from_texts(table.to_cells(table.sources[column], keep_lists=True))
    else:
        array = table.array(column)
    if rows is None:
        return arrays.to_column(array)
    if len(rows) < table.size:
        return arrays.to_column(arrays.take(array, rows))
    whole = arrays.to_column(array)
    return Column(whole.codes[rows], whole.values)
