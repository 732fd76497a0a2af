"""Gold in plain files with a line per item, such as test_text.txt beside test_labels.txt."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from scoring.files import File
from scoring.findings import input_error
from scoring.formats import toolkits
from scoring.formats.facts import write_records
from scoring.formats.grids import SAMPLE
from scoring.formats.headings import INPUT, meaning
from scoring.formats.limits import MAX_COLUMNS, check_cells, check_lines
from scoring.formats.roles import Role, is_heading
from scoring.formats.text import UNICODE, read_text, split_lines
from scoring.reading.group_files import name_gold_files, split_files

TABLES = (".csv", ".tsv", ".json", ".jsonl", ".conll", ".conllu", ".parquet", ".xlsx", ".yml", ".yaml")
OTHER = "other"
WORD = re.compile(r"[^\W\d_]+|\d+")


class Arrangement(NamedTuple):
    file: File
    """Parallel files as one table with a column each, and any other gold as it is."""
    groups: dict[str, File]


def arrange(file: File, members: Sequence[File]) -> Arrangement:
    """`members` are the files in `file`."""
    groups = name_gold_files(split_files(members))
    if not 1 < len(members) <= MAX_COLUMNS or not all(map(_is_plain, members)):
        return Arrangement(file, groups)
    folders: dict[str, list[File]] = {}
    for member in members:
        folders.setdefault(str(PurePosixPath(member.name).parent), []).append(member)
    if len(folders) > 1 and all(map(_are_parallel, folders.values())):
        columns = _share_names(list(map(_name_columns, folders.values())))
        tables = [
            _join(f"{folder}.jsonl", folders[folder], own)
            for folder, own in zip(folders, columns, strict=True)
        ]
        return Arrangement(file, name_gold_files(tables))
    if by_suffix := _name_by_suffix(members):
        return Arrangement(file, by_suffix)
    if len(folders) == 1 and _are_parallel(members):
        return Arrangement(_join(file.name, members, _name_columns(members)), {})
    return Arrangement(file, groups)


def _is_plain(file: File) -> bool:
    if file.name.lower().endswith(TABLES) or toolkits.parallel_name(file) in toolkits.PARALLEL_FILES:
        return False
    first = file.data[:50_000].splitlines()[:SAMPLE]
    return bool(first) and sum(b"\t" in line for line in first) * 2 < len(first)


def _are_parallel(files: Sequence[File]) -> bool:
    """eng.txt and deu.txt are groups, however many lines they have."""
    return len(files) > 1 and (not name_gold_files(files) or any(map(_is_input, _name_columns(files))))


def _is_input(name: str) -> bool:
    return meaning(name).role == "text" or bool(INPUT.fullmatch(name.removesuffix("s")))


def _name_by_suffix(files: Sequence[File]) -> dict[str, File]:
    """The groups of dev.aym, dev.gn and dev.quy. Two are more often a source and its translation."""
    paths = [PurePosixPath(file.name) for file in files]
    named = {path.suffix[1:]: file for path, file in zip(paths, files, strict=True)}
    is_apart = len(named) == len(files) > 2 and len({path.stem for path in paths}) == 1
    if not is_apart or not all(named) or any(map(_is_input, named)):
        return {}
    return dict(sorted(named.items())) if _count_items(list(map(_read_lines, files))) is None else {}


def _name_columns(files: Sequence[File]) -> list[str]:
    """Each name without the words that all have, or that its folder has: "tags" of en-de/dev.en-de.tags."""
    paths = [PurePosixPath(file.name.removesuffix(".txt").casefold()) for file in files]
    words = [WORD.findall(path.name) for path in paths]
    shared = set(words[0]).intersection(*words).union(WORD.findall(paths[0].parent.name))
    names = ["_".join(word for word in own if word not in shared) for own in words]
    if len(set(names)) < len(names):
        return [PurePosixPath(file.name).name for file in files]
    return [name if name.strip("0123456789_") else path.name for name, path in zip(names, paths, strict=True)]


def _share_names(folders: list[list[str]]) -> list[list[str]]:
    """Where each folder has one file of its own, as dev.gn or dev.quy beside dev.es, they get one name."""
    shared = set(folders[0]).intersection(*folders)
    if not shared or OTHER in shared or any(len(names) != len(shared) + 1 for names in folders):
        return folders
    return [[name if name in shared else OTHER for name in names] for names in folders]


def _read_lines(file: File) -> list[str]:
    text, encoding = read_text(file)
    if encoding != UNICODE:
        raise input_error(file.name, "is not Unicode", "Save it as UTF-8.")
    check_lines(file.name, text)
    lines = [line.strip() for line in split_lines(text)]
    return lines if lines[-1] else lines[:-1]


def _count_items(columns: Sequence[list[str]]) -> int | None:
    """None if the files differ in it. Empty lines at the end count where another file has items there."""
    size = min(map(len, columns))
    if any(any(column[size:]) for column in columns):
        return None
    while size and not any(column[size - 1] for column in columns):
        size -= 1
    return size


def _join(name: str, files: Sequence[File], names: Sequence[str]) -> File:
    columns = list(map(_read_lines, files))
    if (size := _count_items(columns)) is None:
        sizes = (f"{file.name} has {len(own):,} lines" for file, own in zip(files, columns, strict=True))
        hint = "Choose only the files of one test set. They are read side by side, with a line per item."
        raise input_error(name.removesuffix(".jsonl"), "has files of different lengths", hint, *sizes)
    check_cells(name, size * len(columns))
    is_headed = size and all(is_heading(column[0], [Role("label")], ()) for column in columns)
    rows = zip(*(own[bool(is_headed) : size] for own in columns), strict=True)
    return write_records(name, (dict(zip(names, row, strict=True)) for row in rows))
