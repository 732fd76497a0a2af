"""What a task has to say about itself. Everything else is derived from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, ClassVar

from scoring.breakdowns import Breakdown
from scoring.counts import Counts, Metric
from scoring.files import File
from scoring.formats import facts
from scoring.formats.declaration import Declaration
from scoring.formats.json import to_json
from scoring.items import EMPTY, Column, Fact, Facts, Indices, Items, Label, Labels
from scoring.problems import Problem
from scoring.tasks.options import Option, parse_options
from scoring.tasks.presentation import Presentation

MAX_RIVAL_FACTS = 500
"""Conflicts are sought pair by pair, which is quick only for so many."""


@dataclass(frozen=True)
class Options:
    """What an organizer settles about a track, besides its gold."""

    ontology: File | None = None
    role: str | None = None
    train: File | None = None
    dictionaries: File | None = None
    gold_columns: Mapping[str, str] = field(default_factory=dict)
    entry_columns: Mapping[str, str] = field(default_factory=dict)
    partial: bool = False
    """Score missing items as wrong and ignore extra ones."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The values of the task's `declared_options`, by name. `role` is short for the one of that name."""
    declaration: Declaration | None = None
    """The roles of the gold's fields, in place of a new proposal and of `gold_columns`."""
    public_classes: bool = True
    """Whether teams get the list of classes, so that a format check may use it."""
    outside_metrics: Sequence[Mapping[str, Any]] = ()
    """Metrics to add to the task's, whose values come from the organizer's scorer or from raters."""
    items: File | None = None
    """For the task `custom`: the items that such values have been given for."""
    format: int = 2
    """1 for gold that version 0.1.0 stored, which keeps the items and fingerprints that it had there."""
    accepted: bool = False
    """Whether the entry being read has a score already, so that doubts about it come too late."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "role", self.options.get("role") or self.role)


@dataclass(frozen=True)
class Turn:
    """One step of a session as a running system meets it. `row` is None where it is context, not scored."""

    session: str
    id: str
    inputs: Mapping[str, Any]
    row: int | None


class Task(Presentation, ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    entry_format: ClassVar[str]
    """The entry format in words, as Markdown."""
    metrics: Mapping[str, Metric]
    """By name. The first ranks by default."""
    breakdowns: Sequence[Breakdown] = ()
    declared_options: ClassVar[Sequence[Option]] = ()
    """Its own settings. Their values are in `option_values`."""
    label_type: ClassVar[Any] = Facts
    """A hashable type that msgspec writes as JSON and reads back, such as float, str or tuple[str, ...]."""
    fact_kinds: ClassVar[Mapping[str, int]] = {}
    """How many parts follow each kind of fact, as in {"pair": 2}. A file of facts is held to it."""
    blocks: ClassVar[Sequence[str]] = ("session",)
    """The default block is the first of these attributes that the items have, else the item."""
    has_facts: ClassVar[bool] = True
    """False for generated text, whose label is one ("text", ...) fact that cannot be voted on."""
    needs_sessions: ClassVar[bool] = False
    """Whether its gold is a folder of sessions, for which no file of facts can stand in."""
    ensemble_rules: Mapping[str, Callable[[Sequence[Labels]], Labels]] = {}
    """Its own ways to combine entries, from `scoring.ensemble_rules`. The first is the default."""
    inputs_hold_answers: ClassVar[bool] = False
    """Whether later turns in a download of the inputs answer earlier ones."""
    baseline: ClassVar[str] = ""
    """A simple system, as "module:function". It takes the task and the items, and returns their labels."""
    live_options: ClassVar[Mapping[str, str]] = {}
    """Defaults of the task's own options that differ on a live track."""
    sample_answer: ClassVar[Mapping[str, Any]] = {"facts": []}
    """A live answer, shown to teams as an example."""
    declaration: Declaration | None = None
    """How the gold was read, if it is a table."""
    group_tasks: Mapping[str, "Task"] = {}
    """Where the gold is a file per group: the task that read each, and knows its columns and classes."""
    classes: Sequence[str] = ()
    """The names that a prediction chooses from: the ontology's, else the gold's."""

    def __init__(self, options: Options) -> None:
        self.options = options
        takes_role = any(option.name == "role" for option in self.declared_options)
        given = {**options.options, "role": options.role} if takes_role else options.options
        self.option_values = parse_options(self.name, self.declared_options, given)

    @classmethod
    def shown_fields(cls, role: str | None) -> frozenset[str]:
        """What the public inputs reveal of a corpus that tasks share, such as "guide/transcript"."""
        return frozenset()

    @classmethod
    def scored_fields(cls, role: str | None) -> frozenset[str]:
        """What the task scores, named likewise. No track may show it while another is still open."""
        return frozenset()

    @abstractmethod
    def read_gold(self, file: File) -> tuple[Items, Labels, list[Problem]]:
        """The items, their labels, and warnings about the gold."""

    @abstractmethod
    def read_entry(self, file: File, items: Items) -> tuple[Labels, list[Problem]]:
        """An entry's labels, in the order of the items, and warnings. It never sees the gold's labels."""

    @abstractmethod
    def count(self, items: Items, gold: Labels, predicted: Labels) -> Counts:
        """Row i depends on row i of the arguments alone, so rows may be repeated or left out."""

    def adapt(self, gold: Labels) -> None:
        """Settle what depends on the gold as a whole, such as which metrics it allows."""

    def adapt_groups(self, groups: Column[str], gold: Labels) -> None:
        """After `adapt`, settle what differs between the gold's groups, such as their writing system."""

    def verify(self, name: str, gold: Labels, predicted: Labels, rows: Indices | None) -> None:
        """Raise InputError for a fault that only the gold of `rows` shows. No format check calls it."""

    def drop_unasked(self, label: Label) -> Label:
        """An entry's label without what only the gold of other groups asks for, such as their classes."""
        return label

    def read_inputs(self, file: File) -> Items:
        """The items of a file like `inputs_file`'s, which are enough to check an entry."""
        return facts.read_inputs(file)

    def inputs_file(self, items: Items) -> File:
        return facts.write_inputs(items)

    def sample_entry(self, items: Items) -> File:
        """The empty prediction."""
        return facts.write_facts(items, Column.of([EMPTY] * len(items)), "sample-entry.jsonl")

    def sample_inputs(self, index: int, scored: bool) -> Mapping[str, Any]:
        """The inputs of an invented turn for a test run. By default, the real fields get invented values."""
        return {}

    def websocket_message(self, request: Mapping[str, Any], dataset: str) -> str | None:
        """A live request as it is sent over a WebSocket, or None if the system is not asked."""
        return to_json(request)

    def read_answer(self, items: Items, row: int, answer: Mapping[str, Any]) -> tuple[Label, list[Problem]]:
        """What a running system answered for one item."""
        return facts.read_answer(answer, self.validate_label, self.label_type), []

    def validate_label(self, label: Label) -> str | None:
        """Why no entry in the task's own formats could have this label, so that facts allow no more."""
        if self.label_type != Facts:
            return None
        for fact in sorted(label):
            if self.fact_kinds and self.fact_kinds.get(fact[0]) != len(fact) - 1:
                return f"{list(fact)} is not a fact of this task"
            if (needed := self.requires(fact)) and needed not in label:
                return f"{list(fact)} needs {list(needed)}"
        if type(self).conflict is not Task.conflict:
            if len(label) > MAX_RIVAL_FACTS:
                return f"an item has more than {MAX_RIVAL_FACTS} facts"
            if rivals := self.find_conflict(sorted(label)):
                return f"{list(rivals[0])} rules out {list(rivals[1])}"
        return None

    def find_conflict(self, facts: Sequence[Fact]) -> Sequence[Fact]:
        """Two of these sorted facts that `conflict`, or none. Override it to try fewer than all pairs."""
        return next((pair for pair in combinations(facts, 2) if self.conflict(*pair)), ())

    def requires(self, fact: Fact) -> Fact | None:
        """The fact without which a vote drops this one: a slot stays only with its intent."""
        return None

    def conflict(self, a: Fact, b: Fact) -> bool:
        """Whether two facts cannot share a label, like two intents. A vote keeps the stronger."""
        return False

    def stratum(self, label: Label, attributes: Mapping[str, str]) -> str:
        """What a public/private split spreads over both parts, such as the item's intent or topic."""
        return ""
