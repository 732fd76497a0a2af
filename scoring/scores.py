"""Scoring and checking files from Python, as `goldboard score` and `goldboard check` do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scoring.breakdowns import Row
from scoring.files import File
from scoring.findings import refusal
from scoring.problems import InputError, Problem
from scoring.tasks.base import Options
from scoring.testset import Entry, TestSet

if TYPE_CHECKING:
    import pandas as pd

Source = str | PathLike[str] | File
"""A path to a file or folder, or its bytes."""


def as_file(source: Source) -> File:
    return source if isinstance(source, File) else File.read(source)


def as_files(sources: Source | Iterable[Source]) -> list[File]:
    return list(map(as_file, _listed(sources)))


def _listed(sources: Source | Iterable[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | PathLike | File) else list(sources)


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
) -> TestSet:
    """A test set from its gold or, only to check entries, from its public `inputs`."""
    options = Options(
        ontology=None if ontology is None else as_file(ontology),
        role=role,
        train=None if train is None else as_file(train),
        dictionaries=None if dictionaries is None else as_file(dictionaries),
        gold_columns=gold_columns or {},
        entry_columns=entry_columns or {},
        partial=partial,
    )
    if gold is not None:
        return TestSet.load(task, as_file(gold), options)
    if inputs is not None:
        return TestSet.unlabelled(task, as_file(inputs), options)
    raise refusal("", "A test set needs its gold", "Give the gold, or the inputs to check entries.")


@dataclass(frozen=True)
class Score:
    entry: Entry
    metrics: dict[str, float]
    breakdowns: dict[str, list[Row]]

    def to_json(self) -> dict[str, Any]:
        return {
            "entry": self.entry.name,
            "metrics": self.metrics,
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

    def breakdown(self, name: str) -> "pd.DataFrame":
        """A row per entry and intent, slot or topic."""
        import pandas as pd

        return pd.DataFrame([{"entry": s.entry.name, **row} for s in self for row in s.breakdowns[name]])


def score(test_set: TestSet, entries: Source | Iterable[Source]) -> Scores:
    """Raises InputError, with the errors of every entry, if any is refused."""
    scores = Scores()
    errors: list[Problem] = []
    for source in _listed(entries):
        try:
            entry = test_set.read(as_file(source))
        except InputError as error:
            errors += error.problems
            continue
        counts = test_set.count(entry.labels)
        scores.append(Score(entry, test_set.metrics(counts), test_set.breakdowns(counts)))
    if errors:
        raise InputError(*errors)
    return scores


@dataclass(frozen=True)
class Check:
    entry: str
    errors: Sequence[Problem] = ()
    warnings: Sequence[Problem] = ()
    notes: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        errors, warnings = list(map(str, self.errors)), list(map(str, self.warnings))
        return {"entry": self.entry, "errors": errors, "warnings": warnings, "notes": list(self.notes)}


def check(test_set: TestSet, entries: Source | Iterable[Source]) -> list[Check]:
    """What is wrong with each entry. It uses none of the gold's labels."""
    checks = []
    for source in _listed(entries):
        try:
            entry = test_set.read(as_file(source))
            checks.append(Check(entry.name, (), entry.warnings, entry.notes))
        except InputError as error:
            checks.append(
                Check(source.name if isinstance(source, File) else Path(source).name, error.problems)
            )
    return checks
