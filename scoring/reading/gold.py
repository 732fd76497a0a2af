"""Reading gold or public inputs, from one file or from a file per group."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from itertools import chain

import msgspec

from scoring.files import File
from scoring.findings import input_error, quote
from scoring.formats import facts, gold_facts
from scoring.formats.archives import open_single, unpack
from scoring.items import MISSING, Column, Items, Labels, concatenate
from scoring.problems import InputError, Note, Problem
from scoring.reading import groups
from scoring.reading.group_files import name_gold_files, split_files
from scoring.reading.parallel_files import arrange
from scoring.tasks.base import Task
from scoring.tasks.table import TableTask

GoldReading = tuple[Items, Labels, list[Problem]]
Reader = Callable[[Task, File], GoldReading]


def read_gold(task: Task, file: File) -> GoldReading:
    key = gold_facts.gold_key(task.label_type)
    if not task.needs_sessions and facts.holds_facts(plain := open_single(file, unpack(file)), key):
        items, labels, task.declaration = gold_facts.read_gold(plain, task.validate_label, task.label_type)
        task.classes = task.classes or (task.declaration.classes if task.declaration else [])
        problems: list[Problem] = []
    else:
        items, labels, problems = task.read_gold(file)
    if not len(items):
        raise input_error(file.name, "has no items to score", "Check that it is the gold of this task.")
    return items, labels, problems


def read_inputs(task: Task, file: File) -> GoldReading:
    items = task.read_inputs(file)
    if not len(items):
        raise input_error(file.name, "has no items", "Use the inputs file as it was handed out.")
    return items, Column.of([MISSING] * len(items)), []


def read_test_set(task: Task, file: File, read: Reader) -> tuple[Task, GoldReading]:
    """With the task that has seen all of it. Where it has a file per group, that has `group_tasks`."""
    members = _members(file) if task.options.format > 1 else []
    if isinstance(task, TableTask):
        file, files = arrange(file, members)
    else:
        files = name_gold_files(split_files(members))
    _check_group_count(file, len(files))
    if any(each not in members for each in files.values()):
        return _read_groups(task, file, files, read)
    try:
        reading = read(task, file)
    except InputError:
        # The task has the first say, since it may have a layout of several files.
        if not files:
            raise
        return _read_groups(task, file, files, read)
    if "group" in reading[0].attributes:
        _check_group_count(file, len(reading[0].attributes["group"].values))
    return task, reading


def _members(file: File) -> list[File]:
    """Where it cannot be unpacked, the task says so, unless it can use the file as it is."""
    try:
        return unpack(file)
    except InputError:
        return []


def _read_groups(
    blank: Task, archive: File, files: Mapping[str, File], read: Reader
) -> tuple[Task, GoldReading]:
    tasks, readings, errors = {}, {}, list[Problem]()
    declared = blank.options.declaration
    options = replace(
        blank.options, declaration=declared and msgspec.structs.replace(declared, is_shared=True)
    )
    for name, file in files.items():
        task = type(blank)(options)
        try:
            reading = read(task, file)
        except InputError as error:
            errors += error.problems
            continue
        stated = reading[0].attributes["group"].values if "group" in reading[0].attributes else [name]
        if len(stated) > 1 or stated[0] in readings:
            cause = f"has a file per group, but {quote(file.name)} has a field that names other groups"
            raise input_error(archive.name, cause, "Give the role group to no field, or join the files.")
        tasks[stated[0]], readings[stated[0]] = task, reading
    if errors:
        raise InputError(*groups.join_errors(errors))
    whole = copy(next(iter(tasks.values())))
    whole.group_tasks = tasks
    for name, (_, labels, _) in readings.items():
        if labels[0] is not MISSING:
            tasks[name].adapt(labels)
    whole.classes = list(dict.fromkeys(chain.from_iterable(task.classes for task in tasks.values())))
    if declarations := [task.declaration for task in tasks.values() if task.declaration]:
        whole.declaration = groups.join_declarations(declarations)
    has_ids = not whole.declaration or bool(whole.declaration.named("id"))
    note = Note(archive.name, f"Has a file for each of {len(tasks)} groups: {', '.join(tasks)}", "")
    return whole, (
        groups.join_items({name: own[0] for name, own in readings.items()}, has_ids=has_ids),
        concatenate([own[1] for own in readings.values()]),
        [note, *groups.join_problems(archive.name, {name: own[2] for name, own in readings.items()})],
    )


def _check_group_count(file: File, count: int) -> None:
    if count > groups.MAX_GROUPS:
        cause = f"has {count:,} groups, and the limit is {groups.MAX_GROUPS}"
        raise input_error(file.name, cause, "Use groups for what needs its own board, such as a language.")
