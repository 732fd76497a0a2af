"""A task with its gold: the one object through which entries are read and scored."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from scoring.blocks import choose_block, describe_block, find_blocks, rename_items
from scoring.breakdowns import Row
from scoring.counts import Counts, rows_by_group
from scoring.files import File
from scoring.findings import input_error
from scoring.fingerprints import make_fingerprints
from scoring.formats import facts, gold_facts
from scoring.formats.declaration import Declaration
from scoring.formats.json import parse_json
from scoring.garbage import pause_collector
from scoring.group_means import score_groups, with_groups, with_means
from scoring.items import MISSING, Column, Indices, Items, Label, Labels, answered
from scoring.outside.metrics import make_metrics
from scoring.problems import InputError, Note, Objection, Problem
from scoring.reading.entries import read_entry
from scoring.reading.gold import read_gold, read_inputs, read_test_set
from scoring.reading.group_files import zip_groups
from scoring.reading.groups import split_items
from scoring.sessions import list_turns
from scoring.tasks import task_class
from scoring.tasks.base import Options, Task, Turn

DEFAULTS = Options()


@dataclass(frozen=True)
class Entry:
    name: str
    sha256: str
    labels: Labels
    warnings: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """How the file was understood, such as which column was read. Show them with every result."""
    objections: tuple[Problem, ...] = ()
    """What `TestSet.verify` will refuse it for. A format check must not show them."""

    @property
    def coverage(self) -> float:
        """The share of items that it answers, which is below 1 only where partial entries are allowed."""
        return float(answered(self.labels).mean())

    def take(self, rows: Indices) -> "Entry":
        return replace(self, labels=self.labels.take(rows))


@dataclass(frozen=True, eq=False)
class TestSet:
    __test__ = False

    task: Task
    items: Items
    gold: Labels
    warnings: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    _fingerprints: list[str] | None = field(default=None, repr=False)

    @classmethod
    @pause_collector()
    def load(cls, task_name: str, gold: File, options: Options = DEFAULTS) -> "TestSet":
        task, (items, labels, problems) = read_test_set(task_class(task_name)(options), gold, read_gold)
        task.adapt(labels)
        if groups := items.attributes.get("group"):
            task.adapt_groups(groups, labels)
        task.metrics = {**task.metrics, **make_metrics(options.outside_metrics, task.metrics)}
        if groups:
            task.metrics = with_means(task.metrics)
        return cls(task, items, labels, *_sort_out(problems))

    @classmethod
    def unlabelled(cls, task_name: str, inputs: File, options: Options = DEFAULTS) -> "TestSet":
        """From the public inputs alone. It reads and checks entries, but cannot score them."""
        task, (items, labels, _) = read_test_set(task_class(task_name)(options), inputs, read_inputs)
        return cls(task, items, labels)

    def take(self, rows: Indices) -> "TestSet":
        """A part, or another order. Warnings are left behind, since they quote other rows' labels."""
        fingerprints = list(map(self.fingerprints.__getitem__, rows.tolist()))
        return TestSet(self.task, self.items.take(rows), self.gold.take(rows), (), self.notes, fingerprints)

    def renamed(self, ids: Sequence[str]) -> "TestSet":
        return replace(self, items=rename_items(self.items, ids), _fingerprints=self.fingerprints)

    @pause_collector()
    def read(self, file: File, columns: Mapping[str, str] | None = None, accepted: bool = False) -> Entry:
        """An entry in one of the task's formats, or as JSON Lines of facts.

        `columns` is this entry's own choice of column by role. `accepted` is as in `Options`.
        """
        options = self.task.options
        options = replace(
            options, entry_columns={**options.entry_columns, **(columns or {})}, accepted=accepted
        )
        labels, problems = read_entry(self.task, self.items, file, options)
        objections = tuple(problem for problem in problems if isinstance(problem, Objection))
        return Entry(file.name, file.sha256, labels, *_sort_out(problems), objections)

    def verify(self, entry: Entry, rows: Indices | None = None) -> None:
        """Refuse an entry for what only the gold shows, going by the labels of `rows` or of all items."""
        if entry.objections:
            raise InputError(*entry.objections)
        if self.gold[0] is MISSING:
            return
        if not self.task.group_tasks:
            self.task.verify(entry.name, self.gold, entry.labels, rows)
            return
        for name, group in split_items(self.items).items():
            if answered(labels := entry.labels.take(group.rows)).any():
                shown = None if rows is None else np.flatnonzero(np.isin(group.rows, rows, kind="table"))
                gold = self._group_gold[name]
                self.task.group_tasks[name].verify(f"{entry.name} ({name})", gold, labels, shown)

    @cached_property
    def _group_gold(self) -> dict[str, Labels]:
        return {name: self.gold.take(group.rows) for name, group in split_items(self.items).items()}

    @property
    def groups(self) -> list[str]:
        return sorted(self.items.attributes["group"].values) if "group" in self.items.attributes else []

    def find_left_out(self, labels: Labels) -> list[str]:
        """The groups that an entry does not enter, as it may where the gold is a file per group."""
        if not self.task.group_tasks:
            return []
        groups = self.items.attributes["group"]
        answers = np.bincount(groups.codes, answered(labels), len(groups.values))
        return [name for name, count in zip(groups.values, answers, strict=True) if not count]

    @property
    def declaration(self) -> Declaration | None:
        """None unless it was read from a table. The roles in a `gold_file` have no rows, and are fixed."""
        found = self.task.declaration
        return found if found and found.sample else None

    def read_run(self, file: File) -> Entry:
        """The `record`s of a live run, which may have ended early."""
        flaw, kind = self.task.validate_label, self.task.label_type
        labels, problems = facts.read_facts(file, self.items, flaw, True, facts.label_key(kind), kind)
        return Entry(file.name, file.sha256, labels, *_sort_out(problems))

    def record(self, item: str, label: Label) -> dict[str, Any]:
        """One line of what `write` writes."""
        return {"id": item, facts.label_key(self.task.label_type): facts.label_to_json(label)}

    def read_answer(self, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        """One answer of a running system, held to the same rules as JSON in a file."""
        answer = parse_json("the answer", json.dumps(answer), dict[str, Any], "Answer with a JSON object.")
        return self.task.read_answer(self.items, row, answer)

    @pause_collector()
    def count(self, labels: Labels) -> Counts:
        if len(self.gold) and self.gold[0] is MISSING:
            raise input_error("", "Entries cannot be scored against the inputs alone", "Load the gold.")
        counts, groups = self.task.count(self.items, self.gold, labels), self.items.attributes.get("group")
        return with_groups(counts, groups, self.find_left_out(labels)) if groups else counts

    def metrics(self, counts: Counts) -> dict[str, Any]:
        """Each a number, or None where it is undefined."""
        return {name: metric.score(counts) for name, metric in self.task.metrics.items()}

    def group_metrics(self, counts: Counts) -> dict[str, dict[str, float | None]]:
        """By group and metric, for the groups that the entry has."""
        return score_groups(self.task.metrics, counts)

    def breakdowns(self, counts: Counts) -> dict[str, list[Row]]:
        """Over the groups that the entry has."""
        items = self.items
        if counts.left_out:
            rows = np.flatnonzero(~items.attributes["group"].map(counts.left_out.__contains__).where(True))
            items, counts = items.take(rows), counts.take(rows)
        known = set(self.task.classes if self.task.options.ontology else ())
        return {b.name: b.rows(items, counts, known=known) for b in self.task.breakdowns}

    def block_name(self, name: str | None = None) -> str:
        """The block called `name`, or the task's default."""
        return choose_block(self.items, name, self.task.blocks)

    def block_title(self, name: str | None = None) -> str:
        return describe_block(self.items, self.block_name(name), self.declaration)

    def blocks(self, name: str | None = None) -> Column[str]:
        found = find_blocks(self.items, self.block_name(name))
        assert found is not None
        return found

    def size(self, block: str | None = None) -> dict[str, Any]:
        """How many items and blocks it has, in all and in each group."""
        name, title, blocks = self.block_name(block), self.block_title(block), self.blocks(block)
        found: dict[str, Any] = {"items": len(self.items), "block": name, "blocks": len(blocks.values)}
        if title != name:
            found["block_title"] = title
        if groups := self.items.attributes.get("group"):
            found["may_leave_out"] = bool(self.task.group_tasks)
            found["groups"] = {
                group: {"items": len(rows), "blocks": len(np.unique(blocks.codes[rows]))}
                for group, rows in zip(groups.values, rows_by_group(groups), strict=True)
            }
        return found

    def write(self, labels: Labels, name: str) -> File:
        return facts.write_facts(self.items, labels, name, facts.label_key(self.task.label_type))

    def inputs_file(self) -> File:
        return self._write_groups("inputs", lambda task, items, _: task.inputs_file(items))

    def gold_file(self) -> File:
        """The items and their labels, which `load` reads back with this order and these ids."""
        if self.task.needs_sessions or self.items.context:
            raise ValueError("A corpus of whole sessions is handed out unchanged, so use its own gold file.")
        return self._write_groups(
            "gold",
            lambda task, items, gold: gold_facts.write_gold(items, gold, task.label_type, task.declaration),
        )

    def sample_entry(self) -> File:
        return self._write_groups("sample-entry", lambda task, items, _: task.sample_entry(items))

    def _write_groups(self, stem: str, write: Callable[[Task, Items, Labels], File]) -> File:
        """One file or, where the gold has a file per group, a zip of them."""
        if not self.task.group_tasks:
            return write(self.task, self.items, self.gold)
        files = {
            name: write(self.task.group_tasks[name], group.own, self._group_gold[name])
            for name, group in split_items(self.items).items()
        }
        return zip_groups(stem, files)

    @cached_property
    @pause_collector()
    def fingerprints(self) -> list[str]:
        return self._fingerprints or make_fingerprints(self.task, self.items)

    def turns(self) -> Iterator[Turn]:
        return list_turns(self.items)


def _sort_out(problems: Sequence[Problem]) -> tuple[tuple[Problem, ...], tuple[str, ...]]:
    warnings = tuple(problem for problem in problems if not isinstance(problem, Note | Objection))
    return warnings, tuple(problem.cause for problem in problems if isinstance(problem, Note))
