"""Putting work on a queue, and finding it there. `worker` takes it off."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial

from django.db import transaction
from django.utils import timezone

from leaderboard import celery
from leaderboard.models import Challenge, Job
from leaderboard.services.jobs.handlers import get_spec
from leaderboard.services.jobs.kinds import JobSpec, Queue


def wake_worker(queue: Queue) -> None:
    celery.wake_worker(queue.value)


def _new_job(spec: JobSpec, key: str, challenge: Challenge | None, due: datetime | None = None) -> Job:
    return Job(
        kind=spec.kind,
        key=key,
        queue=spec.queue,
        challenge=challenge,
        arguments=spec.arguments,
        due=due or timezone.now(),
    )


@transaction.atomic
def enqueue(spec: JobSpec, key: object, challenge: Challenge | None, *, due: datetime | None = None) -> Job:
    """Add a job, unless one with this key is waiting already. A worker is woken after the caller's commit."""
    if challenge:
        challenge.lock()  # Or two callers could each find no job, and add one.
    waiting = Job.objects.filter(kind=spec.kind, key=str(key), state=Job.State.WAITING)
    # The update locks a waiting job, so that it cannot start before the caller's changes are there to see.
    if waiting.update(arguments=spec.arguments):
        return waiting[0]
    transaction.on_commit(partial(wake_worker, spec.queue))
    job = _new_job(spec, str(key), challenge, due)
    job.save()
    return job


@transaction.atomic
def enqueue_all(specs: Mapping[str, JobSpec], challenge: Challenge | None) -> None:
    """`enqueue` for thousands of jobs, given by key, without holding the lock for long."""
    if challenge:
        challenge.lock()
    kinds = {spec.kind for spec in specs.values()}
    found = Job.objects.filter(challenge=challenge, kind__in=kinds, state=Job.State.WAITING)
    waiting = set(found.values_list("key", flat=True))
    for key in waiting & specs.keys():
        enqueue(specs[key], key, challenge)
    for queue in {spec.queue for spec in specs.values()}:
        transaction.on_commit(partial(wake_worker, queue))
    Job.objects.bulk_create(
        _new_job(spec, key, challenge) for key, spec in specs.items() if key not in waiting
    )


def latest(spec_type: type[JobSpec], key: object) -> Job | None:
    return Job.objects.filter(kind=spec_type.kind, key=str(key)).order_by("pk").last()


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
    return enqueue(get_spec(job), job.key, job.challenge)
