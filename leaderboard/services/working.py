"""Running jobs so that any of them may be interrupted, or run twice."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from leaderboard.models import Job, StoredFile
from leaderboard.services.queue import KINDS, SHIFT_SECONDS, Queue
from leaderboard.services.refusals import Refusal
from scoring.problems import InputError

LEASE = timedelta(seconds=9)
RENEW_SECONDS = 1
MAX_ATTEMPTS = 4

log = logging.getLogger(__name__)


class Stale(Exception):
    """The job was cancelled, or has passed to another worker."""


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

    def fail(self, error: str, *, message: str | None = None) -> None:
        """Try again later, or give up.

        With a `message`, the input is at fault and no attempt would do better.
        """
        job = self.job
        if message is None and job.attempt < MAX_ATTEMPTS:
            pause = timedelta(seconds=(job.attempt - 1) * 3)
            self.row.update(state=Job.State.WAITING, due=timezone.now() + pause, error=error)
            return
        result = {"message": message} if message else None
        with suppress(Stale), self._ending(state=Job.State.FAILED, error=error, result=result):
            if give_up := KINDS[job.kind].give_up:
                _function(give_up)(**job.arguments)

    @contextmanager
    def _ending(self, **fields: Any) -> Iterator[None]:
        with transaction.atomic():
            if self.job.challenge:
                self.job.challenge.lock()
            if not self.row.update(finished=timezone.now(), **fields):
                raise Stale
            yield

    @contextmanager
    def renewed(self) -> Iterator[None]:
        over = threading.Event()

        def renew() -> None:
            while not over.wait(RENEW_SECONDS):
                try:
                    self._lost = not self.row.update(lease=timezone.now() + LEASE, progress=self._progress)
                except Error:
                    connection.close()
            connection.close()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            over.set()


def _function(name: str) -> Callable[..., None]:
    return import_string(f"leaderboard.services.{name}")


def import_jobs(queues: Collection[str]) -> None:
    for kind in KINDS.values():
        if kind.queue in queues:
            _function(kind.run)


def _due(queue: Queue) -> QuerySet[Job]:
    return Job.objects.filter(queue=queue, state=Job.State.WAITING, due__lte=timezone.now())


def claim_next(queue: Queue) -> Claim | None:
    while jobs := list(_due(queue).select_related("challenge").order_by("pk")[:4]):
        for job in jobs:
            unclaimed = Job.objects.filter(pk=job.pk, state=Job.State.WAITING, attempt=job.attempt)
            job.attempt += 1
            if unclaimed.update(state=Job.State.RUNNING, attempt=job.attempt, lease=timezone.now() + LEASE):
                return Claim(job)
    return None


def run(claim: Claim) -> None:
    job = claim.job
    try:
        with claim.renewed():
            _function(KINDS[job.kind].run)(claim, **job.arguments)
    except Stale:
        log.info("Job %s (%s) was cancelled or taken over", job.public_id, job.kind)
    except (InputError, Refusal) as error:
        claim.fail(str(error), message=str(error))
    except Exception as error:
        # An exception's text may quote labels, so it goes to the challenge's organizers and not to the log.
        log.error("Job %s (%s) failed with %s", job.public_id, job.kind, type(error).__name__)
        claim.fail(traceback.format_exc())


def work(queue: Queue) -> None:
    """Run the queue's jobs, oldest first, for one shift."""
    end = time.monotonic() + SHIFT_SECONDS
    while claim := claim_next(queue):
        run(claim)
        if time.monotonic() > end:
            queue.nudge()
            return


def recover() -> None:
    """Take back the jobs of workers that went silent, and wake a worker wherever work is waiting."""
    for job in Job.objects.filter(state=Job.State.RUNNING, lease__lt=timezone.now()):
        Claim(job).fail("The worker stopped answering: it was killed, or ran out of time or memory.")
    for queue in Queue:
        for _ in range(_due(queue)[:4].count()):
            queue.nudge()
