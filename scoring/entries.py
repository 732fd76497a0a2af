"""Reading several entries for one analysis, in which each needs a name of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

from scoring.files import File
from scoring.problems import InputError, Problem
from scoring.scores import Source, as_file
from scoring.testset import Entry, TestSet

Entries = Source | Iterable[Source | Entry]
"""Paths, files, or entries that were read already."""


def read_entries(test_set: TestSet, entries: Entries) -> Iterator[Entry]:
    """One at a time, to spare memory. After the last, raises InputError with the errors of all refused."""
    sources: list[Source | Entry] = [entries] if isinstance(entries, str | PathLike | File) else list(entries)
    errors: list[Problem] = []
    for source, name in zip(sources, _names(sources), strict=True):
        try:
            entry = source if isinstance(source, Entry) else test_set.read(as_file(source))
            yield replace(entry, name=name)
        except InputError as error:
            errors += error.problems
    if errors:
        raise InputError(*errors)


def _names(sources: list[Source | Entry]) -> Iterator[str]:
    """The file's name; its path where names repeat, and a number where those do too."""
    names = [source.name if isinstance(source, File | Entry) else Path(source).name for source in sources]
    repeats, taken = Counter(names), set()
    for source, name in zip(sources, names, strict=True):
        stem = name if repeats[name] == 1 or isinstance(source, File | Entry) else str(source)
        unique, number = stem, 1
        while unique in taken:
            number += 1
            unique = f"{stem} ({number})"
        taken.add(unique)
        yield unique
