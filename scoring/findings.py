"""Collects what is wrong with a file, grouped by cause, with a count and the first few places."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scoring.items import Column, T, U
from scoring.problems import EXAMPLES, InputError, Note, Objection, Problem

Place = Callable[[int], str]
"""Names where a row is, such as "line 7". It is called for the few examples only."""


@dataclass(frozen=True)
class Cause:
    """One way for a file to be wrong. A fatal cause refuses the file; any other is a warning."""

    text: str
    hint: str
    fatal: bool = False


class Remark(NamedTuple):
    """A cause found in one value. With `known`, the example also names the nearest of those."""

    cause: Cause
    value: str
    known: Iterable[str] = ()

    def __str__(self) -> str:
        return quote(self.value) + suggestion(self.value, self.known)


def quote(text: str) -> str:
    """A user's text, short and on one line."""
    return repr(text if len(text) <= 80 else f"{text[:80]}…")


def suggestion(value: str, known: Iterable[str], at_least: int = 0) -> str:
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(
        value[:200], sorted(known), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=at_least
    )
    return f", nearest to {quote(nearest[0])}" if nearest else ""


def input_error(file: str, cause: str, hint: str, *examples: str) -> InputError:
    return InputError(Problem(file, cause, hint, examples=examples))


class Findings:
    def __init__(self, file: str, strict: Iterable[Cause] = ()) -> None:
        """`strict` lists warnings that are fatal in this file, as faults in gold are."""
        self.file = file
        self._strict = set(strict)
        self._found: dict[Cause, Problem] = {}
        self._notes: list[Problem] = []

    def add(self, cause: Cause, example: str = "", count: int = 1) -> None:
        hint = "Fix them, since gold must be free of such faults." if cause in self._strict else cause.hint
        problem = self._found.get(cause) or Problem(self.file, cause.text, hint, count=0)
        examples = problem.examples
        if example and len(examples) < EXAMPLES:
            examples += (example,)
        self._found[cause] = replace(problem, count=problem.count + count, examples=examples)

    def add_rows(self, cause: Cause, rows: Sequence[int], place: Place) -> None:
        for row in rows[:EXAMPLES]:
            self.add(cause, place(row))
        if len(rows) > EXAMPLES:
            self.add(cause, count=len(rows) - EXAMPLES)

    def note(self, text: str) -> None:
        self._notes.append(Note(self.file, text, ""))

    def refuse_most(self, causes: Iterable[Cause], rows: int) -> None:
        """Make errors of warnings that hold for most of several rows, since the score would mean nothing."""
        for cause in causes:
            if cause in self._found and self._found[cause].count * 2 > rows > 1:
                self._found[cause] = replace(self._found[cause], hint="Most rows are so, and must be fixed.")
                self._strict.add(cause)

    def defer(self, objection: Objection) -> None:
        self._notes.append(objection)

    def read(self, column: Column[T], parse: Callable[[T, list[Remark]], U], place: Place) -> Column[U]:
        """Parse each distinct value once. What `parse` adds to its list counts for each row of the value."""
        remarks: list[Remark] = []
        results: list[U] = []
        ends: list[int] = []
        for value in column.values:
            results.append(parse(value, remarks))
            ends.append(len(remarks))
        if remarks:
            codes = np.searchsorted(ends, np.arange(len(remarks)), side="right")
            repeats = np.bincount(column.codes, minlength=len(ends))[codes].tolist()
            groups: dict[int, list[int]] = {}
            for index, remark in enumerate(remarks):
                groups.setdefault(id(remark.cause), []).append(index)
            for group in groups.values():
                for index in group[:EXAMPLES]:
                    row = int(np.argmax(column.codes == codes[index]))
                    remark = remarks[index]
                    self.add(remark.cause, f"{place(row)}: {remark}" if remark.value else place(row), count=0)
                self.add(remarks[group[0]].cause, count=sum(repeats[index] for index in group))
        return column.recode(results)

    def finish(self) -> list[Problem]:
        """The warnings and notes so far. Raises the errors, if there are any."""
        errors = [problem for cause, problem in self._found.items() if cause.fatal or cause in self._strict]
        if errors:
            raise InputError(*errors)
        return [*self._found.values(), *self._notes]
