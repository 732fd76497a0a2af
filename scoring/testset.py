"""A task with its gold: the one object through which entries are read and scored."""

import gc
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from scoring.breakdowns import Row
from scoring.counts import Counts
from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats import facts, gold_facts
from scoring.formats.archives import unpack
from scoring.formats.declaration import Declaration
from scoring.formats.json import parse_json
from scoring.items import MISSING, Column, Indices, Items, Label, Labels, answered, occurrences
from scoring.outside.metrics import make_metrics
from scoring.problems import InputError, Note, Objection, Problem
from scoring.tasks import task_class
from scoring.tasks.base import Options, Task, Turn

DEFAULTS = Options()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes millions of tuples and no cycles, which the garbage collector would search in vain."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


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
    def load(cls, task_name: str, gold: File, options: Options = DEFAULTS) -> "TestSet":
        task = task_class(task_name)(options)
        with _collector_paused():
            items, labels, problems = _read_gold(task, gold)
        if not len(items):
            raise input_error(gold.name, "has no items to score", "Check that it is the gold of this task.")
        task.adapt(labels)
        task.metrics = {**task.metrics, **make_metrics(options.outside_metrics, task.metrics)}
        return cls(task, items, labels, *_sort_out(problems))

    @classmethod
    def unlabelled(cls, task_name: str, inputs: File, options: Options = DEFAULTS) -> "TestSet":
        """From the public inputs alone. It reads and checks entries, but cannot score them."""
        task = task_class(task_name)(options)
        items = task.read_inputs(inputs)
        if not len(items):
            raise input_error(inputs.name, "has no items", "Use the inputs file as it was handed out.")
        return cls(task, items, Column.of([MISSING] * len(items)))

    def take(self, rows: Indices) -> "TestSet":
        """A part, or another order. Warnings are left behind, since they quote other rows' labels."""
        fingerprints = list(map(self.fingerprints.__getitem__, rows.tolist()))
        return TestSet(self.task, self.items.take(rows), self.gold.take(rows), (), self.notes, fingerprints)

    def renamed(self, ids: Sequence[str]) -> "TestSet":
        if len(ids) != len(self.items) or len(set(ids)) != len(ids):
            raise ValueError("Each item needs an id of its own.")
        return replace(self, items=replace(self.items, ids=list(ids)), _fingerprints=self.fingerprints)

    @_collector_paused()
    def read(self, file: File, columns: Mapping[str, str] | None = None, accepted: bool = False) -> Entry:
        """An entry in one of the task's formats, or as JSON Lines of facts.

        `columns` is this entry's own choice of column by role. `accepted` is as in `Options`.
        """
        task, options = copy(self.task), self.task.options
        chosen = {**options.entry_columns, **(columns or {})}
        task.options = replace(options, entry_columns=chosen, accepted=accepted)
        plain, kind = _opened(file), self.task.label_type
        for key in (facts.label_key(kind), gold_facts.gold_key(kind)):
            if facts.holds_facts(plain, key):
                return replace(self._read_labels(plain, self.task.options.partial, key), sha256=file.sha256)
        labels, problems = task.read_entry(plain, self.items)
        objections = tuple(problem for problem in problems if isinstance(problem, Objection))
        return Entry(file.name, file.sha256, labels, *_sort_out(problems), objections)

    def verify(self, entry: Entry, rows: Indices | None = None) -> None:
        """Refuse an entry for what only the gold shows, going by the labels of `rows` or of all items."""
        if entry.objections:
            raise InputError(*entry.objections)
        if self.gold[0] is not MISSING:
            self.task.verify(entry.name, self.gold, entry.labels, rows)

    @property
    def declaration(self) -> Declaration | None:
        return self.task.declaration

    def read_run(self, file: File) -> Entry:
        """The `record`s of a live run, which may have ended early."""
        return self._read_labels(file, True, facts.label_key(self.task.label_type))

    def _read_labels(self, file: File, partial: bool, key: str) -> Entry:
        flaw, kind = self.task.validate_label, self.task.label_type
        labels, problems = facts.read_facts(file, self.items, flaw, partial, key, kind)
        return Entry(file.name, file.sha256, labels, *_sort_out(problems))

    def record(self, item: str, label: Label) -> dict[str, Any]:
        """One line of what `write` writes."""
        return {"id": item, facts.label_key(self.task.label_type): facts.label_to_json(label)}

    def read_answer(self, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        """One answer of a running system, held to the same rules as JSON in a file."""
        answer = parse_json("the answer", json.dumps(answer), dict[str, Any], "Answer with a JSON object.")
        return self.task.read_answer(self.items, row, answer)

    @_collector_paused()
    def count(self, labels: Labels) -> Counts:
        if len(self.gold) and self.gold[0] is MISSING:
            raise input_error("", "Entries cannot be scored against the inputs alone", "Load the gold.")
        return self.task.count(self.items, self.gold, labels)

    def metrics(self, counts: Counts) -> dict[str, Any]:
        """Each a number, or None where it is undefined."""
        return {name: metric.score(counts) for name, metric in self.task.metrics.items()}

    def breakdowns(self, counts: Counts) -> dict[str, list[Row]]:
        known = set(self.task.classes if self.task.options.ontology else ())
        return {b.name: b.rows(self.items, counts, known=known) for b in self.task.breakdowns}

    def block_name(self, name: str | None = None) -> str:
        """The block called `name`, or the task's default."""
        if name is None:
            return next(
                (block for block in ("block", *self.task.blocks) if block in self.items.attributes), "item"
            )
        if name != "item" and name not in self.items.attributes:
            choices = [
                "item",
                *(block for block in ("block", "segment", "session") if block in self.items.attributes),
            ]
            raise input_error("", f"This test set has no block {quote(name)}", f"Use {' or '.join(choices)}.")
        return name

    def blocks(self, name: str | None = None) -> Column[str]:
        name = self.block_name(name)
        if name == "item":
            return Column(np.arange(len(self.items)), self.items.ids)
        return self.items.attributes[name]

    def write(self, labels: Labels, name: str) -> File:
        return facts.write_facts(self.items, labels, name, facts.label_key(self.task.label_type))

    def inputs_file(self) -> File:
        return self.task.inputs_file(self.items)

    def gold_file(self) -> File:
        """The items and their labels, which `load` reads back with this order and these ids."""
        if "session" in self.items.attributes:
            raise ValueError("A test set with sessions is handed out unchanged, so use its own gold file.")
        return gold_facts.write_gold(self.items, self.gold, self.task.label_type)

    def sample_entry(self) -> File:
        return self.task.sample_entry(self.items)

    @cached_property
    def fingerprints(self) -> list[str]:
        """What identifies each item in any gold file and task, whatever its id and label."""
        if self._fingerprints is not None:
            return self._fingerprints
        size, texts = len(self.items), self.items.texts
        sessions, turns = self.items.attributes.get("session"), self.items.attributes.get("turn")
        if sessions:
            places = zip(sessions, turns, strict=True) if turns else occurrences(sessions)
            marks = [f"{s}\0{p}\0{text}" for (s, p), text in zip(places, texts or [""] * size, strict=True)]
        elif texts:
            marks = [f"{text}\0{number}" for text, number in occurrences(texts)]
        elif self.task.options.format == 1:
            marks = [f"\0{row}\0{size}" for row in range(size)]
        else:
            # Unrelated test sets may well number their items alike.
            is_numbered = all(name.isdecimal() and len(name) < 7 for name in self.items.ids)
            kind = hashlib.sha256(repr((size, sorted(self.task.classes))).encode()).hexdigest()
            marks = [f"\0{name}\0{kind if is_numbered else ''}" for name in self.items.ids]
        return [hashlib.blake2b(mark.encode(), digest_size=8).hexdigest() for mark in marks]

    def turns(self) -> Iterator[Turn]:
        """Every turn of every session in order, those that are only context too."""
        items = self.items
        sessions: dict[str, list[int]] = {}
        for row, session in enumerate(items.attributes.get("session") or items.ids):
            sessions.setdefault(session, []).append(row)
        for session, rows in sessions.items():
            if session not in items.context:
                yield from (Turn(session, items.ids[row], items.inputs[row], row) for row in rows)
                continue
            scored = {items.attributes["turn"][row]: row for row in rows}
            for turn, inputs in items.context[session].items():
                if turn in scored:
                    yield Turn(session, items.ids[scored[turn]], items.inputs[scored[turn]], scored[turn])
                else:
                    yield Turn(session, f"{session}:{turn}", inputs, None)


def _opened(file: File) -> File:
    """The file inside an archive of one, and any other as it is."""
    members = unpack(file)
    return File(file.name, members[0].data) if len(members) == 1 else file


def _read_gold(task: Task, file: File) -> tuple[Items, Labels, list[Problem]]:
    if not task.needs_sessions and facts.holds_facts(
        plain := _opened(file), gold_facts.gold_key(task.label_type)
    ):
        return *gold_facts.read_gold(plain, task.validate_label, task.label_type), []
    return task.read_gold(file)


def _sort_out(problems: Sequence[Problem]) -> tuple[tuple[Problem, ...], tuple[str, ...]]:
    warnings = tuple(problem for problem in problems if not isinstance(problem, Note | Objection))
    return warnings, tuple(problem.cause for problem in problems if isinstance(problem, Note))
