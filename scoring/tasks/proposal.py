"""Proposing the task for a gold file."""

from collections.abc import Mapping

from scoring.files import Source, as_file
from scoring.problems import InputError
from scoring.tasks import task_class, task_names
from scoring.tasks.fit import GoldSample


def propose_tasks(gold: Source, columns: Mapping[str, str] | None = None) -> list[str]:
    """The names of the tasks that fit, the best first, for a person to confirm. None fits a broken file.

    `columns` are those that the person has chosen, by role.
    """
    try:
        sample = GoldSample(as_file(gold), columns or {})
    except InputError:
        return []
    fits = {name: task_class(name).fit(sample) for name in task_names()}
    return sorted(filter(fits.__getitem__, fits), key=lambda name: -fits[name])
