"""Scoring and checking files from Python, as `goldboard score` and `goldboard check` do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from scoring.breakdowns import OTHER, Row
from scoring.entries import Entries, read_entries, try_entries
from scoring.files import Source, as_file
from scoring.findings import Findings, input_error, quote
from scoring.formats.declaration import Declaration
from scoring.formats.rows import match_rows
from scoring.formats.tables import read_table
from scoring.items import Column, Indices
from scoring.problems import InputError, Problem
from scoring.tasks.base import Options
from scoring.testset import Entry, TestSet

if TYPE_CHECKING:
    import pandas as pd


def load(
    task: str,
    gold: Source | None = None,
    *,
    inputs: Source | None = None,
    ontology: Source | None = None,
    role: str | None = None,
    train: Source | None = None,
    dictionaries: Source | None = None,
    gold_columns: Mapping[str, str] | None = None,
    entry_columns: Mapping[str, str] | None = None,
    partial: bool = False,
    options: Mapping[str, Any] | None = None,
    declaration: Declaration | None = None,
) -> TestSet:
    """A test set from its gold or, only to check entries, from its public `inputs`."""
    settings = Options(
        ontology=None if ontology is None else as_file(ontology),
        role=role,
        train=None if train is None else as_file(train),
        dictionaries=None if dictionaries is None else as_file(dictionaries),
        gold_columns=gold_columns or {},
        entry_columns=entry_columns or {},
        partial=partial,
        options=options or {},
        declaration=declaration,
    )
    if gold is not None:
        return TestSet.load(task, as_file(gold), settings)
    if inputs is not None:
        return TestSet.unlabelled(task, as_file(inputs), settings)
    raise input_error("", "A test set needs its gold", "Give the gold, or the inputs to check entries.")


@dataclass(frozen=True)
class Score:
    entry: Entry
    metrics: dict[str, float]
    breakdowns: dict[str, list[Row]]
    groups: dict[str, dict[str, float | None]]
    """By group and metric, for the groups that the entry has."""

    def to_json(self) -> dict[str, Any]:
        return {
            "entry": self.entry.name,
            "metrics": self.metrics,
            **({"groups": self.groups} if self.groups else {}),
            "breakdowns": self.breakdowns,
            "warnings": list(map(str, self.entry.warnings)),
            "notes": list(self.entry.notes),
            "coverage": self.entry.coverage,
        }


class Scores(list[Score]):
    """One score per entry, which can also be had as tables."""

    def table(self) -> "pd.DataFrame":
        """A row per entry, and a column per metric."""
        import pandas as pd

        names = pd.Index([score.entry.name for score in self], name="entry")
        return pd.DataFrame([score.metrics for score in self], index=names)

    def groups(self) -> "pd.DataFrame":
        """A row per entry and group, and a column per metric."""
        import pandas as pd

        return pd.DataFrame(
            [{"entry": s.entry.name, "group": name, **row} for s in self for name, row in s.groups.items()]
        )

    def breakdown(self, name: str) -> "pd.DataFrame":
        """A row per entry and intent, slot or topic."""
        import pandas as pd

        return pd.DataFrame([{"entry": s.entry.name, **row} for s in self for row in s.breakdowns[name]])


def score(test_set: TestSet, entries: Entries, rows: Indices | None = None) -> Scores:
    """On all items, or on `rows`. Raises InputError, with the errors of every entry, if any is refused."""
    scores, read = Scores(), read_entries(test_set, entries)
    if rows is not None:
        test_set, read = test_set.take(rows), (entry.take(rows) for entry in read)
    for entry in read:
        counts = test_set.count(entry.labels)
        breakdowns = test_set.breakdowns(counts)
        if test_set.task.options.ontology is None:
            entry = replace(entry, warnings=(*entry.warnings, *foreign_names(entry.name, breakdowns)))
        scores.append(Score(entry, test_set.metrics(counts), breakdowns, test_set.group_metrics(counts)))
    return scores


def part_rows(test_set: TestSet, split: Source, part: str) -> Indices:
    """The items that a table with the columns id and part puts in one part."""
    table = read_table(as_file(split))
    rows, _ = match_rows(table, {"id": table.find("id")}, test_set.items, Findings(table.file), partial=False)
    parts = Column.of(table["part"])
    if part not in parts.values:
        hint = f"Choose {' or '.join(map(quote, parts.values[:5]))}."
        raise input_error(table.file, f"has no part {quote(part)}", hint)
    return np.flatnonzero(parts.where(part)[rows])


def foreign_names(entry: str, breakdowns: Mapping[str, Sequence[Row]]) -> Iterator[Problem]:
    """Why an entry scores less if it words some classes or slots in its own way.

    Without an ontology no check can tell. Show this only to those who may see these breakdowns.
    """
    for kind, rows in breakdowns.items():
        given = [row.get(kind) for row in rows if row.get("precision") is not None]
        if OTHER in given:
            unused = [row[kind] for row in rows if row["precision"] is None]
            examples = tuple(f"it never gives {quote(name)}" for name in unused[:1])
            cause = f"has names that no {kind} of the gold has"
            yield Problem(entry, cause, "They count as wrong. Write them as the gold does.", 1, examples)


@dataclass(frozen=True)
class Check:
    entry: str
    errors: Sequence[Problem] = ()
    warnings: Sequence[Problem] = ()
    notes: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        errors, warnings = list(map(str, self.errors)), list(map(str, self.warnings))
        return {"entry": self.entry, "errors": errors, "warnings": warnings, "notes": list(self.notes)}


def check(test_set: TestSet, entries: Entries) -> list[Check]:
    """What is wrong with each entry. No message depends on the gold's labels."""
    return [
        Check(name, read.problems)
        if isinstance(read, InputError)
        else Check(name, (), read.warnings, read.notes)
        for name, read in try_entries(test_set, entries)
    ]
