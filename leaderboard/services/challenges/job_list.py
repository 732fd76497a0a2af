"""A challenge's jobs, as its organizers watch and retry them."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from leaderboard.models import Challenge, Entry, Job, User
from leaderboard.services import audit
from leaderboard.services.entries import changes
from leaderboard.services.errors import Conflict
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.handlers import HANDLERS
from leaderboard.services.jobs.kinds import CheckFile, Queue, RunScorer, ScoreEntry
from leaderboard.services.results import evaluation


def list_failed(challenge: Challenge) -> QuerySet[Job]:
    """Those that broke and were not tried since. A job with a result refused its input, and said why."""
    later = Job.objects.filter(kind=OuterRef("kind"), key=OuterRef("key"), pk__gt=OuterRef("pk"))
    return challenge.jobs.filter(~Exists(later), state=Job.State.FAILED, result__isnull=True)


def can_retry(job: Job) -> bool:
    """A checked file is not kept, and a live run needs its team's system."""
    return job.is_stopped and job.kind != CheckFile.kind and job.queue != Queue.LIVE


def can_cancel(job: Job) -> bool:
    """Entries and boards wait for the other kinds."""
    return job.pending and job.queue in (Queue.LONG, Queue.MAIL)


@dataclass(frozen=True)
class JobRow:
    job: Job
    entry: Entry | None
    retriable: bool
    cancellable: bool

    @property
    def title(self) -> str:
        return HANDLERS[self.job.kind].spec_type.title


def list_jobs(jobs: Sequence[Job]) -> list[JobRow]:
    ids = [job.arguments.get("entry_id") for job in jobs]
    found = Entry.objects.select_related("team", "file").in_bulk([pk for pk in ids if pk])
    return [
        JobRow(job, found.get(pk), can_retry(job), can_cancel(job)) for job, pk in zip(jobs, ids, strict=True)
    ]


@transaction.atomic
def retry(challenge: Challenge, job: Job, by: User | None) -> None:
    challenge.lock()
    if not can_retry(job):
        raise Conflict("This job cannot be tried again.")
    what = f"the {job.kind} job {job.public_id}"
    if job.kind == ScoreEntry.kind:
        entry = Entry.objects.filter(pk=job.arguments["entry_id"], status=Entry.Status.FAILED).first()
        if entry is None:
            raise Conflict("This job's entry needs no further try.")
        # Queued at once, so that publishing waits for it.
        Entry.objects.filter(pk=changes.for_change(entry).pk).update(status=Entry.Status.QUEUED)
        what = f"scoring the entry “{entry}” of {entry.team}"
    if job.kind == RunScorer.kind:
        _retry_scorer(job)
    else:
        queue.retry(job)
    audit.record(challenge, by, f"Retried {what}")


def _retry_scorer(job: Job) -> None:
    """The site asks the scorer anew, since the program or the gold may have changed."""
    entry = Entry.objects.filter(pk=job.arguments["entry_id"]).first()
    if entry is None:
        raise Conflict("This job's entry is deleted.")
    if entry.status == Entry.Status.FAILED:
        Entry.objects.filter(pk=changes.for_change(entry).pk).update(status=Entry.Status.QUEUED)
    Job.objects.filter(pk=job.pk).update(state=Job.State.CANCELLED)
    evaluation.resume(entry.pk, job.arguments["gold_id"])


@transaction.atomic
def cancel(challenge: Challenge, job: Job, by: User | None) -> None:
    if not can_cancel(job):
        raise Conflict("This job is over, or something waits for it.")
    queue.cancel(job)
    audit.record(challenge, by, f"Cancelled the {job.kind} job {job.public_id}")
