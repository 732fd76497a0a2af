"""The base of every task whose gold and entries are tables, in any of the containers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, compress
from typing import Any, ClassVar

from msgspec.structs import replace

from scoring.files import File
from scoring.findings import Cause, Findings, Remark, input_error
from scoring.formats import align, doubts, proposal
from scoring.formats.cells import Cells
from scoring.formats.declaration import Declaration, describe_private, write_note
from scoring.formats.grids import Header
from scoring.formats.inputs import write_table
from scoring.formats.plausibility import check_shift
from scoring.formats.predictions import find_columns
from scoring.formats.roles import PRIVATE, Assignment, Role, is_heading
from scoring.formats.rows import match_rows
from scoring.formats.table_items import table_items
from scoring.formats.tables import Table, from_records, read_table
from scoring.formats.text import UNICODE
from scoring.items import Indices, Items, Label, Labels
from scoring.problems import Problem
from scoring.tasks.base import Task

LAYOUTS = (
    "CSV, TSV, JSON Lines, Parquet and Excel all work, plain or packed. Rows are matched by id, "
    "or by session and position in it. With neither, keep the order of the inputs."
)

MAYBE_HEADER = Cause(
    "the first row may be a header, but was read as an item", "If so, call the columns text and label."
)


class TableTask(Task):
    """A subclass gives its `roles`, `metrics` and `count`, and either `parse` or `labels`."""

    roles: ClassVar[Sequence[Role]] = (Role("label"),)
    entry_format = "The inputs file with a `label` column added, as the sample entry shows. " + LAYOUTS
    label_type: ClassVar[Any] = str
    strict_causes: Sequence[Cause] = ()
    """Warnings about an entry that are errors in gold."""
    empty_cell: ClassVar[str] = ""
    """What the sample entry predicts."""
    headings: ClassVar[Sequence[str]] = ()
    """Further names that tell a header."""

    def parse(self, cell: str) -> Label:
        """The label of one cell of the first role. A ValueError refuses the file."""
        return cell

    def labels(self, cells: Cells) -> Labels:
        role = self.roles[0].name
        cause = Cause(f"cells cannot be read as a {role}", "Write them as the sample entry does.", True)

        def parse(cell: str, remarks: list[Remark]) -> Label:
            try:
                label = self.parse(cell)
            except ValueError:
                remarks.append(Remark(cause, cell))
                return None
            if fault := self.validate_label(label):
                remarks.append(Remark(cause, f"{cell}: {fault}"))
            return label

        return cells.findings.read(cells[role], parse, cells.place)

    def class_names(self, label: Label) -> Iterable[str]:
        """The classes that a gold label has, from which `classes` is made where no ontology has set it."""
        return [label] if self.roles[0].has_classes and isinstance(label, str) else []

    def adapt(self, gold: Labels) -> None:
        self.classes = self.classes or sorted(set(chain.from_iterable(map(self.class_names, gold.values))))
        if self.declaration:
            self.declaration = replace(self.declaration, classes=list(self.classes))

    def join_rows(
        self, table: Table, named: Mapping[str, str], items: Items | None = None
    ) -> tuple[Table, Mapping[str, str]]:
        """A row per item where the task lets one take several, and `named` with the columns that join them.

        An entry comes with the test set's `items`.
        """
        return table, named

    def read_gold_table(self, file: File) -> tuple[Table, Assignment]:
        declared, named, format = self.options.declaration, self.options.gold_columns, self.options.format
        if declared is None:
            table = read_table(file, self._header(named.values(), format=format))
            table, named = self.join_rows(table, named)
            return table, proposal.propose(table, self.roles, named, format=format)
        header = self._header(declared.fields, is_certain=True, format=format)
        table = read_table(file, header if declared.header else Header(is_absent=True, format=format))
        table, _ = self.join_rows(table, {})
        return table, proposal.apply(table, self.roles, declared)

    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        findings = Findings(file.name, strict=self.strict_causes)
        table, taken = self.read_gold_table(file)
        items = self._items(table, taken, findings)
        findings.note(_describe(table, taken, taken))
        if self.declaration and (private := self.declaration.named(PRIVATE)):
            findings.note(describe_private(private))
        if table.encoding != UNICODE:
            lines = [text for text in items.texts or () if not text.isascii()]
            cause = Cause(
                f"is not Unicode, and was read as {table.encoding}", "If it reads wrongly, save it as UTF-8."
            )
            findings.add(cause, "; ".join(repr(line[:80]) for line in lines[:3]))
        cells = Cells(table.place, findings, is_gold=True, texts=items.texts)
        cells.fill(table, self.roles, taken)
        if not table.headed and table.size > 20 and self.roles[0].has_classes:
            first = cells.by_role.get(self.roles[0].name)
            if first and first.where(first[0]).sum() == 1:
                findings.add(MAYBE_HEADER, table.place(0))
        return items, self.labels(cells), findings.finish()

    def read_inputs(self, file: File) -> Items:
        findings = Findings(file.name)
        table, named = self.join_rows(read_table(file, self._header(())), {})
        items = self._items(table, proposal.propose(table, self.roles, named, labelled=False), findings)
        findings.finish()
        return items

    def _items(self, table: Table, taken: Assignment, findings: Findings) -> Items:
        self.declaration = proposal.declare(table, taken)
        labels = [column for role in self.roles for column in taken.get(role.name, ())]
        columns = {role: found[0] for role, found in taken.items() if role not in ("input", PRIVATE)}
        return table_items(table, columns, findings, taken.get("input", ()), labels)

    def asked_roles(self) -> list[Role]:
        """Those that the gold has. Where only the inputs are known, that may be any."""
        scored = [role for role in self.roles if role.is_scored]
        return [role for role in scored if self.declaration and self.declaration.named(role.name)] or scored

    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        findings, gold = Findings(file.name), self.declaration or Declaration({})
        named, public = self.options.entry_columns, self.classes if self.options.public_classes else ()

        @cache
        def alphabet() -> set[str]:
            return set("".join([*public, *(str(v) for inputs in items.inputs for v in inputs.values())]))

        header = self._header([*named.values(), *gold.fields], public, rows=len(items))
        table, named = self.join_rows(read_table(file, header, alphabet), named, items)
        gold = replace(gold, classes=list(public))
        taken = find_columns(table, self.roles, self.asked_roles(), named, gold, items)
        scored = [role.name for role in self.roles if role.name in taken]
        columns = {f"{role}{at or ''}": c for role, found in taken.items() for at, c in enumerate(found)}
        rows, way = match_rows(table, columns, items, findings, self.options.partial)
        findings.note(f"{_describe(table, taken, scored)}, and matched rows by {way}")
        if way == "position" and not self.options.accepted:
            doubts.check_order(table, taken, items, public)
        elif way == "id" and "id" not in named and not self.options.accepted:
            doubts.check_row_numbers(table, taken, rows, items)
        first = self.roles[0]
        is_settled = self.options.accepted or "label" in named or first.name in named
        if first.has_classes and first.name in taken and not is_settled:
            doubts.check_private_columns(table, first, taken, rows, gold, items)

        found = rows if rows.min() >= 0 else rows[rows >= 0]
        texts = items.texts
        if texts and len(found) < len(rows):
            texts = list(compress(texts, (rows >= 0).tolist()))
        cells = Cells(lambda at: table.place(found[at]), findings, texts=texts)
        cells.fill(table, self.roles, taken, found)
        # Texts that equal the test set's prove the encoding.
        is_proven = table.encoding == UNICODE or ("text" in taken and not "".join(texts or ()).isascii())
        if not is_proven and not self.options.accepted:
            cells.check_characters(table.encoding, alphabet)
        for role in self._read_classes(cells):
            if self.classes and not self.options.accepted:
                cells.check_classes(role, self.classes, self.options.public_classes)
        return align.spread(self.labels(cells), rows), findings.finish()

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        findings = Findings("the answer")
        roles = self.asked_roles()
        for role in roles:
            if role.name not in answer:
                raise input_error(
                    findings.file, f'has no "{role.name}"', "Give it always, even if it is empty."
                )
        table = from_records(findings.file, [{role.name: answer[role.name] for role in roles}])
        cells = Cells(lambda _: f"id {items.ids[row]}", findings, texts=items.texts and [items.texts[row]])
        cells.fill(table, roles, {role.name: [column] for column, role in enumerate(roles)})
        for name in self._read_classes(cells):
            if isinstance(answer[name], dict | list) and name not in cells.probabilities:
                hint = f'Answer {{"{name}": "name"}}, or give probabilities by name.'
                raise input_error(findings.file, f'has no text under "{name}"', hint)
        return self.labels(cells)[0], findings.finish()

    def _read_classes(self, cells: Cells) -> list[str]:
        given = {*cells.by_role, *cells.probabilities}
        roles = [role.name for role in self.roles if role.has_classes and role.name in given]
        for role in roles:
            cells.read_classes(role, self.classes)
        return roles

    def _header(self, names: Iterable[str], classes: Sequence[str] = (), **known: Any) -> Header:
        folded = {name.casefold() for name in (*names, *self.headings)}
        return Header(lambda cell: is_heading(cell, self.roles, folded) and cell not in classes, **known)

    def verify(self, name: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
        check_shift(name, gold, predicted, rows)

    def inputs_file(self, items: Items) -> File:
        return write_table("inputs", items, {}, {})

    def sample_entry(self, items: Items) -> File:
        return write_table("sample-entry", items, self.empty_cells(items), self.options.entry_columns)

    def empty_cells(self, items: Items) -> Mapping[str, Sequence[str]]:
        return {role.name: [self.empty_cell] * len(items) for role in self.roles if role.is_scored}


def _describe(table: Table, taken: Assignment, roles: Iterable[str]) -> str:
    return write_note((role, table.title(at)) for role in roles if role != PRIVATE for at in taken[role])
