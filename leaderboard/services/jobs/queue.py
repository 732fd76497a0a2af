"""Putting work on a queue, and finding it there. `worker` takes it off."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from leaderboard import celery
from leaderboard.models import Challenge, Job


class Queue(StrEnum):
    """Each has its own workers, so analyses never delay a score, nor an oracle a board's intervals."""

    SCORING = "scoring"
    ANALYSIS = "analysis"
    LONG = "long"
    LIVE = "live"
    MAIL = "mail"

    @property
    def seconds(self) -> int:
        """How long one job may run."""
        return settings.JOB_SECONDS * {Queue.ANALYSIS: 5, Queue.LONG: 30, Queue.LIVE: 120}.get(self, 1)

    def wake_worker(self) -> None:
        celery.wake_worker(self.value)


@dataclass(frozen=True)
class Kind:
    """`run(claim, **arguments)` does the job; `give_up(**arguments)` is called when it has failed for good.

    Both are named as module.function within `services`, since they enqueue jobs themselves.
    """

    queue: Queue
    run: str
    give_up: str | None = None


KINDS = {
    "score": Kind(Queue.SCORING, "results.evaluation.score", give_up="results.evaluation.give_up"),
    "check": Kind(Queue.SCORING, "entries.format_check.run", give_up="entries.format_check.discard"),
    "rescore": Kind(Queue.ANALYSIS, "results.evaluation.rescore"),
    "statistics": Kind(Queue.ANALYSIS, "results.significance.refresh"),
    "analysis-menu": Kind(Queue.ANALYSIS, "analyses.running.menu"),
    "analysis": Kind(Queue.ANALYSIS, "analyses.running.analyse"),
    "long-analysis": Kind(Queue.LONG, "analyses.running.analyse"),
    "report": Kind(Queue.LONG, "analyses.running.report"),
    "export": Kind(Queue.LONG, "bundles.export.run"),
    "baseline": Kind(Queue.LONG, "challenges.baselines.run"),
    "live": Kind(Queue.LIVE, "live.push.run", give_up="live.push.give_up"),
    "mail": Kind(Queue.MAIL, "mail.deliver"),
}


@transaction.atomic
def enqueue(
    kind: str, key: object, challenge: Challenge | None, *, due: datetime | None = None, **arguments: Any
) -> Job:
    """Add a job, unless one with this key is waiting already. A worker is woken after the caller's commit."""
    if challenge:
        challenge.lock()  # Or two callers could each find no job, and add one.
    waiting = Job.objects.filter(kind=kind, key=str(key), state=Job.State.WAITING)
    # The update locks a waiting job, so that it cannot start before the caller's changes are there to see.
    if waiting.update(arguments=arguments):
        return waiting[0]
    queue = KINDS[kind].queue
    transaction.on_commit(queue.wake_worker)
    return Job.objects.create(
        kind=kind,
        key=str(key),
        queue=queue,
        challenge=challenge,
        arguments=arguments,
        due=due or timezone.now(),
    )


@transaction.atomic
def enqueue_all(kind: str, challenge: Challenge, jobs: Mapping[str, dict[str, Any]]) -> None:
    """`enqueue` for thousands of jobs, given as arguments by key, without holding the lock for long."""
    challenge.lock()
    waiting = set(challenge.jobs.filter(kind=kind, state=Job.State.WAITING).values_list("key", flat=True))
    for key in waiting & jobs.keys():
        enqueue(kind, key, challenge, **jobs[key])
    queue = KINDS[kind].queue
    transaction.on_commit(queue.wake_worker)
    Job.objects.bulk_create(
        Job(kind=kind, key=key, queue=queue, challenge=challenge, arguments=arguments)
        for key, arguments in jobs.items()
        if key not in waiting
    )


def latest(kind: str, key: object) -> Job | None:
    return Job.objects.filter(kind=kind, key=str(key)).order_by("pk").last()


def place(job: Job | None) -> int | None:
    """A waiting job's place in its queue, from 1."""
    if job is None or job.state != Job.State.WAITING:
        return None
    return 1 + Job.objects.filter(queue=job.queue, state=Job.State.WAITING, pk__lt=job.pk).count()


def cancel(job: Job) -> None:
    """Stop a job. A worker that is running it notices when it next renews its lease."""
    pending = Job.objects.filter(pk=job.pk, state__in=[Job.State.WAITING, Job.State.RUNNING])
    pending.update(state=Job.State.CANCELLED, finished=timezone.now())


def retry(job: Job) -> Job:
    return enqueue(job.kind, job.key, job.challenge, **job.arguments)
