"""Reading an entry's labels, from one file or from a file per group."""

from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace

import numpy as np

from scoring.files import File
from scoring.formats import facts, gold_facts
from scoring.formats.archives import open_single, unpack
from scoring.items import MISSING, Items, Labels, answered, place_labels
from scoring.problems import InputError, Note, Problem
from scoring.reading import groups
from scoring.reading.group_files import find_groups, name_entry_files, split_files
from scoring.tasks.base import Options, Task

Reading = tuple[Labels, list[Problem]]


def read_entry(task: Task, items: Items, file: File, options: Options) -> Reading:
    """`options` take the place of the task's own."""
    members = unpack(file)
    plain = open_single(file, members)
    if "group" not in items.attributes:
        return _read_file(task, items, plain, options)
    names, files = list(groups.split_items(items)), split_files(members)
    if len(files) > 1 and (task.group_tasks or any(find_groups(each.name, names) for each in files)):
        return _read_groups(task, items, file, name_entry_files(file.name, files, names), options)
    try:
        return _narrow(task, items, _read_file(task, items, plain, options))
    except InputError as error:
        if not task.group_tasks or error.questions:
            raise
        named = [found for each in (*files, file) if len(found := find_groups(each.name, names)) == 1]
        if reading := _read_some_groups(task, items, plain, options):
            return _narrow(task, items, reading)
        if not named:
            raise InputError(*error.problems, _explain_names(file, names)) from error
    return _read_groups(task, items, file, {named[0][0]: plain}, options)


def _read_file(task: Task, items: Items, file: File, options: Options) -> Reading:
    kind = task.label_type
    for key in (facts.label_key(kind), gold_facts.gold_key(kind)):
        if facts.holds_facts(file, key):
            return facts.read_facts(file, items, task.validate_label, options.partial, key, kind)
    task = copy(task)
    task.options = options
    return task.read_entry(file, items)


def _narrow(task: Task, items: Items, reading: Reading) -> Reading:
    """One file for several groups scores as a file for each would."""
    if not task.group_tasks:
        return reading
    labels, problems = reading
    parts = []
    for name, group in groups.split_items(items).items():
        drop = task.group_tasks[name].drop_unasked
        own = labels.take(group.rows)
        parts.append((group.rows, own.recode(each if each is MISSING else drop(each) for each in own.values)))
    return place_labels(len(items), parts), problems


def _read_groups(
    task: Task, items: Items, archive: File, files: Mapping[str, File], options: Options
) -> Reading:
    split = groups.split_items(items)
    parts, problems, errors = [], {}, list[Problem]()
    for name in sorted(files):
        try:
            labels, problems[name] = _read_group(
                task.group_tasks.get(name, task), split[name], files[name], options
            )
            parts.append((split[name].rows, labels))
        except InputError as error:
            errors += error.problems
    absent = [name for name in split if name not in files]
    if absent and not task.group_tasks and not options.partial:
        cause = f"has no file for {len(absent)} of the {len(split)} groups"
        errors.append(Problem(archive.name, cause, "Add a file for each.", len(absent), tuple(absent[:3])))
    if errors:
        raise InputError(*groups.join_errors(errors))
    found = [*groups.join_problems(archive.name, problems), *_describe(task, archive, list(problems), absent)]
    return place_labels(len(items), parts), found


def _read_group(task: Task, group: groups.GroupItems, file: File, options: Options) -> Reading:
    try:
        return _read_file(task, group.own, file, options)
    except InputError:
        if group.own is not group.prefixed:
            with suppress(InputError):
                return _read_file(task, group.prefixed, file, options)
        raise


def _read_some_groups(task: Task, items: Items, file: File, options: Options) -> Reading | None:
    """One file whose rows are all those of some groups, and no others."""
    split = groups.split_items(items)
    try:
        is_answered = answered(_read_file(task, items, file, replace(options, partial=True))[0])
    except InputError:
        return None
    # A group that is mostly there was meant to be, so what it lacks is an error.
    present = [name for name, group in split.items() if is_answered[group.rows].mean() > 0.5]
    if not present:
        return None
    rows = np.sort(np.concatenate([split[name].rows for name in present]))
    own_task = task.group_tasks[present[0]] if len(present) == 1 else task
    labels, problems = _read_file(own_task, items.take(rows), file, options)
    absent = [name for name in split if name not in present]
    return place_labels(len(items), [(rows, labels)]), problems + _describe(task, file, present, absent)


def _describe(task: Task, file: File, present: list[str], absent: list[str]) -> list[Problem]:
    if not absent:
        return []
    if not task.group_tasks:
        return [Problem(file.name, f"leaves out the groups {', '.join(absent)}", "They count as wrong.")]
    cause = f"Has {len(present)} of the {len(present) + len(absent)} groups, and ranks only in those"
    return [Note(file.name, f"{cause}: {', '.join(present)}", "")]


def _explain_names(file: File, names: list[str]) -> Problem:
    hint = f"To enter some groups only, name each file after its group, as in {names[0]}.csv, and zip them."
    return Problem(file.name, "was read as one file for all groups", hint)
