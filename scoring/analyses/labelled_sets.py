"""A track's labelled data: its training file, any other sets, and the test set."""

from copy import copy

from scoring.analyses.study import Study
from scoring.files import File
from scoring.items import per_items
from scoring.problems import InputError
from scoring.testset import TestSet


def list_files(study: Study) -> dict[str, File]:
    """Those besides the test set, by title."""
    train = study.task.options.train
    return {**({"Training": train} if train else {}), **study.other_sets}


@per_items
def read_sets(study: Study) -> dict[str, TestSet | None]:
    """By title, the test set last. None where a file is not laid out as gold."""
    test = "Test" if study.part == "whole" else f"Test ({study.part} part)"
    return {title: _read(study, file) for title, file in list_files(study).items()} | {test: study.test_set}


def _read(study: Study, file: File) -> TestSet | None:
    task = copy(study.task)  # Reading gold can give a task more metrics.
    try:
        items, labels, _ = task.read_gold(file)
    except InputError:  # Training data is handed out in any layout; the corpus table says it is left out.
        return None
    return TestSet(task, items, labels) if len(items) else None
