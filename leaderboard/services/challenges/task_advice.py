"""Which tasks fit a gold file better than the one that its track has."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from leaderboard.models import StoredFile
from scoring.formats.declaration import Declaration
from scoring.formats.roles import ITEM_ROLES
from scoring.outside import CUSTOM
from scoring.tasks import task_class
from scoring.tasks.proposal import propose_tasks

MOST = 3


@dataclass(frozen=True)
class Advice:
    title: str
    fits: bool
    better: dict[str, str]
    """The titles by name, best first."""


def get_advice(task: str, file: StoredFile, found: Declaration | None) -> Advice | None:
    if task == CUSTOM:  # Only the organizer's program can say what fits it.
        return None
    scored = [name for name, role in found.fields.items() if role not in ITEM_ROLES] if found else []
    # The column that a person chose counts only where the file alone does not tell.
    fitting = _propose(file, file.sha256, "") or _propose(file, file.sha256, ",".join(scored), True)
    better = list(takewhile(task.__ne__, fitting))[:MOST]
    return Advice(task_class(task).title, task in fitting, {name: task_class(name).title for name in better})


@lru_cache(maxsize=64)
def _propose(file: StoredFile, _sha256: str, label: str, may_guess: bool = False) -> tuple[str, ...]:
    fitting = propose_tasks(file.read(), {"label": label} if label else None, may_guess)
    # Each task has guessed a column of its own, so only the best fit means something.
    return tuple(fitting[:1] if may_guess and not label else fitting)
