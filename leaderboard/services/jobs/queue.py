"""Putting work on a queue, and finding it there. `worker` takes it off."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone

from leaderboard import celery
from leaderboard.models import Challenge, Job
from leaderboard.services.jobs.handlers import get_spec
from leaderboard.services.jobs.kinds import JobSpec, Queue

ORDER = ("priority", "turn", "pk")


def wake_worker(queue: str) -> None:
    if queue in list(Queue):
        celery.wake_worker(str(queue))


def due_jobs(queue: str) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue).due()


def next_turn(job: Job) -> int:
    """The round that the workers have reached, or the one after the last that the job's sender has.

    So a sender with a thousand jobs delays another by one of them.
    """
    pending = Job.objects.pending().filter(queue=job.queue, priority=job.priority)
    turns = pending.aggregate(
        current=Min("turn", filter=Q(due__lte=timezone.now()), default=0),
        own=Max("turn", filter=Q(challenge=job.challenge_id, team=job.team_id), default=-1),
    )
    return max(turns["current"], turns["own"] + 1)


def _new_job(spec: JobSpec, key: str, challenge: Challenge | None, **fields: Any) -> Job:
    return Job(
        kind=spec.kind,
        key=key,
        queue=spec.queue,
        priority=spec.priority,
        challenge=challenge,
        arguments=spec.arguments,
        **fields,
    )


@transaction.atomic(savepoint=False)
def enqueue(
    spec: JobSpec,
    key: object,
    challenge: Challenge | None,
    *,
    team_id: int | None = None,
    due: datetime | None = None,
) -> Job:
    """Add a job, unless one with this key is waiting already. A worker is woken after the caller's commit."""
    if challenge:
        challenge.lock()  # Or two callers could each find no job, and add one.
    waiting = Job.objects.filter(kind=spec.kind, key=str(key), state=Job.State.WAITING)
    # Locked, a waiting job cannot start before the caller's changes are there to see.
    for job in waiting.select_for_update():
        if job.arguments != spec.arguments:
            job.arguments = spec.arguments
            job.save(update_fields=["arguments"])
        return job
    return add(spec, key, challenge, team_id=team_id, due=due or timezone.now())


def add(spec: JobSpec, key: object, challenge: Challenge | None, **fields: Any) -> Job:
    """`enqueue` for a key that no job can have yet."""
    job = _new_job(spec, str(key), challenge, **fields)
    job.turn = next_turn(job)
    job.save()
    transaction.on_commit(partial(wake_worker, spec.queue))
    return job


@transaction.atomic
def enqueue_all(specs: Mapping[str, JobSpec], challenge: Challenge | None) -> None:
    """`enqueue` for thousands of jobs of one kind, given by key, without holding the lock for long."""
    if challenge:
        challenge.lock()
    kinds = {spec.kind for spec in specs.values()}
    found = Job.objects.filter(challenge=challenge, kind__in=kinds, state=Job.State.WAITING)
    waiting = dict(found.values_list("key", "arguments"))
    if waiting.keys() & specs.keys():
        # As in `enqueue`, the lock keeps them from starting before the caller's changes are there to see.
        waiting = dict(found.select_for_update().values_list("key", "arguments"))
    for key in waiting.keys() & specs.keys():
        if waiting[key] != specs[key].arguments:
            enqueue(specs[key], key, challenge)
    if jobs := [_new_job(spec, key, challenge) for key, spec in specs.items() if key not in waiting]:
        for turn, job in enumerate(jobs, next_turn(jobs[0])):
            job.turn = turn
        Job.objects.bulk_create(jobs)
        transaction.on_commit(partial(wake_worker, jobs[0].queue))


def latest(spec_type: type[JobSpec], key: object) -> Job | None:
    return Job.objects.filter(kind=spec_type.kind, key=str(key)).order_by("pk").last()


def place(job: Job | None) -> int | None:
    """A waiting job's place in its queue, from 1."""
    if job is None or job.state != Job.State.WAITING:
        return None
    earlier = Q(turn__lt=job.turn) | Q(turn=job.turn, pk__lt=job.pk)
    ahead = Q(priority__lt=job.priority) | Q(earlier, priority=job.priority)
    return 1 + due_jobs(job.queue).filter(ahead).count()


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk).cancel()


def retry(job: Job) -> Job:
    return enqueue(get_spec(job), job.key, job.challenge, team_id=job.team_id)
