"""Reading several entries together, each under a name of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from scoring.files import File, Source, as_file
from scoring.problems import InputError, Problem
from scoring.testset import Entry, TestSet

Entries = Source | Entry | Iterable[Source | Entry]
"""Paths, files, or entries that were read already."""


def read_entries(test_set: TestSet, entries: Entries) -> Iterator[Entry]:
    """One at a time, to spare memory. After the last, raises InputError with the errors of all refused."""
    errors: list[Problem] = []
    for _, result in try_entries(test_set, entries, verify=True):
        if isinstance(result, InputError):
            errors += result.problems
        else:
            yield result
    if errors:
        raise InputError(*errors)


def try_entries(
    test_set: TestSet, entries: Entries, verify: bool = False
) -> Iterator[tuple[str, Entry | InputError]]:
    """Each entry's name, with the entry or the reason why it is refused."""
    sources = [entries] if isinstance(entries, str | PathLike | File | Entry) else list(entries)
    for source, name in zip(sources, _names(sources), strict=True):
        try:
            entry = source
            if not isinstance(entry, Entry):
                entry = test_set.read(replace(as_file(entry), name=name))
                if verify:
                    test_set.verify(entry)
            yield name, replace(entry, name=name)
        except InputError as error:
            yield name, error


def _names(sources: Sequence[Source | Entry]) -> Iterator[str]:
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
