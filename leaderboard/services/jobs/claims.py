"""Holding a job under a lease, so that it has one result even if several workers attempt it."""

import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from leaderboard.models import Job, StoredFile
from leaderboard.models.jobs import JobQuerySet
from leaderboard.server import logs
from leaderboard.services.jobs import resource_limits
from leaderboard.services.jobs.handlers import HANDLERS, get_spec
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.jobs.queue import ORDER, due_jobs, next_turn

# Leases go by the database's clock, since those of several machines may differ.
LEASE = timedelta(seconds=settings.LEASE_SECONDS)
RENEW_SECONDS = settings.LEASE_SECONDS / 9
MAX_ATTEMPTS = 4


class Stale(Exception):
    """The job was cancelled, or has passed to another worker."""


def _retry_seconds(job: Job) -> Sequence[float]:
    own = HANDLERS[job.kind].spec_type.retry_seconds
    return [step * settings.LEASE_SECONDS / 3 for step in range(MAX_ATTEMPTS - 1)] if own is None else own


class Claim:
    """One attempt at a job. All its writes are conditional on still being the current attempt."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._progress = 0.0
        self._lost = False

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def progress(self, fraction: float) -> None:
        """Report progress, and stop here if the job is no longer ours."""
        self._progress = fraction
        if self._lost:
            raise Stale

    @contextmanager
    def finishing(self, result: Any = None, output: StoredFile | None = None) -> Iterator[None]:
        """The one transaction in which a job writes what it found. It holds the challenge's lock."""
        with self._ending(state=Job.State.DONE, progress=1, result=result, output=output):
            yield

    def finish(self, result: Any = None, output: StoredFile | None = None) -> None:
        with self.finishing(result, output):
            pass

    def fail(self, error: str, *, message: str | None = None, final: bool = False) -> None:
        """Try again later, behind its sender's other jobs, or give up.

        With a `message`, the input is at fault and no attempt would do better.
        """
        job = self.job
        error = error.replace("\0", "").encode(errors="replace").decode()  # As a database can store it.
        waits = _retry_seconds(job)[job.attempt - 1 :]
        if waits and message is None and not final:
            due = timezone.now() + timedelta(seconds=waits[0])
            self._put_back(due=due, turn=next_turn(job), error=error)
            return
        result = {"message": message} if message else None
        with suppress(Stale), self._ending(state=Job.State.FAILED, error=error, result=result):
            if on_failure := HANDLERS[job.kind].on_failure:
                on_failure(get_spec(job))

    def release(self) -> None:
        """Give the job back, and the attempt with it. Only the worker that made the attempt may do so."""
        self._put_back(attempt=self.job.attempt - 1)

    @transaction.atomic
    def _put_back(self, **fields: Any) -> None:
        job = self.job
        if job.challenge:
            job.challenge.lock()
        if Job.objects.filter(kind=job.kind, key=job.key, state=Job.State.WAITING).exists():
            # The same work was asked for again meanwhile.
            self.row.update(state=Job.State.CANCELLED, finished=timezone.now(), **fields)
        else:
            self.row.update(state=Job.State.WAITING, **fields)

    @contextmanager
    def _ending(self, **fields: Any) -> Iterator[None]:
        with transaction.atomic():
            if self.job.challenge:
                self.job.challenge.lock()
            if not self.row.update(finished=timezone.now(), **fields):
                raise Stale
            yield

    def renew(self) -> bool:
        """Returns whether the job is still ours."""
        return bool(self.row.update(lease=Now() + LEASE, progress=self._progress))

    @contextmanager
    def renewed(self) -> Iterator[None]:
        over = threading.Event()

        def renew() -> None:
            end = time.monotonic() + Queue(self.job.queue).seconds + resource_limits.GRACE_SECONDS
            while not over.wait(RENEW_SECONDS):
                if time.monotonic() > end:  # A job in a thread cannot be ended, but it can lose its lease.
                    self._lost = True
                    break
                try:
                    self._lost = not self.renew()
                except Error:
                    connection.close()
            connection.close()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            over.set()


class _ExpiredClaim(Claim):
    """The claim of a worker that went silent. If it renews its lease after all, it keeps the job."""

    @property
    def row(self) -> QuerySet[Job]:
        return super().row.filter(lease__lt=Now())


@cache  # Building it takes Django as long as running it.
def _list_unblocked(queue: str) -> JobQuerySet:
    """A team has one worker at a time, so that its slow files leave the others free."""
    busy = Exists(Job.objects.filter(state=Job.State.RUNNING, queue=queue, team=OuterRef("team")))
    return Job.objects.filter(~busy, queue=queue).select_related("challenge").order_by(*ORDER)


def list_free(queue: str) -> QuerySet[Job]:
    """The jobs that a worker may take now, the next one first."""
    return _list_unblocked(queue).due()


def claim_next(queue: str, *conditions: Q) -> Claim | None:
    """With nothing to do, it takes no lock, and so neither waits for writers nor holds them up."""
    return _claim_first(queue, *conditions) if due_jobs(queue).exists() else None


@transaction.atomic
def _claim_first(queue: str, *conditions: Q) -> Claim | None:
    if connection.vendor == "postgresql":
        # Workers take turns, as on SQLite. One that waited for a row would not see that its team is now busy.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(queue.encode())])
    free = list_free(queue).filter(*conditions)
    if (job := free.select_for_update(of=["self"]).first()) is None:
        return None
    job.state, job.attempt, job.lease = Job.State.RUNNING, job.attempt + 1, Now() + LEASE
    job.save(update_fields=["state", "attempt", "lease"])
    return Claim(job)


def take_back_expired() -> None:
    for job in Job.objects.filter(state=Job.State.RUNNING, lease__lt=Now()):
        with logs.logged_failure("Taking back a job"):
            _ExpiredClaim(job).fail(
                "The worker stopped answering: it was killed, or ran out of time or memory."
            )
