"""Proposing the task for a gold file."""

from collections.abc import Mapping

from scoring.files import Source, as_file
from scoring.outside import CUSTOM
from scoring.problems import InputError
from scoring.tasks import task_class, task_names
from scoring.tasks.fit import LIKELY, USUAL, GoldSample


def propose_tasks(
    gold: Source, columns: Mapping[str, str] | None = None, may_guess: bool = False
) -> list[str]:
    """The names of the tasks that fit, the best first, for a person to confirm. None fits a broken file.

    `columns` are those that the person has chosen, by role. `may_guess` is as in `GoldSample`.
    """
    try:
        sample = GoldSample(as_file(gold), columns or {}, may_guess)
    except InputError:
        return []
    fits = {name: task_class(name).fit(sample) for name in task_names()}
    if sample.has_only_structures:
        fits[CUSTOM] = (USUAL + LIKELY) / 2
    fitting = sorted(filter(fits.__getitem__, fits), key=lambda name: -fits[name])
    # The others would score a part of such gold, and pass over the rest.
    return fitting[: fitting.index(CUSTOM) + 1] if CUSTOM in fitting else fitting
