"""Which function runs each kind of job. `leaderboard.tasks` imports the modules that register them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from leaderboard.models import Job
from leaderboard.services.jobs.kinds import JobSpec

if TYPE_CHECKING:
    from leaderboard.services.jobs.claims import Claim

S = TypeVar("S", bound=JobSpec)


@dataclass(frozen=True)
class Handler:
    spec_type: type[JobSpec]
    run: Callable[["Claim", Any], None] | None
    on_failure: Callable[[Any], None] | None


HANDLERS: dict[str, Handler] = {}


def handles(
    *spec_types: type[S], on_failure: Callable[[S], None] | None = None
) -> Callable[[Callable[["Claim", S], None]], Callable[["Claim", S], None]]:
    """Register a function for these jobs. `on_failure` is called when one has failed for good."""

    def register(run: Callable[["Claim", S], None]) -> Callable[["Claim", S], None]:
        HANDLERS.update({each.kind: Handler(each, run, on_failure) for each in spec_types})
        return run

    return register


def register_failure(spec_type: type[S], on_failure: Callable[[S], None]) -> None:
    """For jobs that are run on another machine."""
    HANDLERS[spec_type.kind] = Handler(spec_type, None, on_failure)


def get_spec(job: Job) -> JobSpec:
    return msgspec.convert(job.arguments, HANDLERS[job.kind].spec_type)
