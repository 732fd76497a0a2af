"""Running jobs so that any of them may be interrupted, or run twice."""

import logging
import threading
import time
import traceback
from contextlib import nullcontext

from django.db import Error

from leaderboard.services.errors import UserError
from leaderboard.services.jobs import database, resource_limits
from leaderboard.services.jobs.claims import RENEW_SECONDS, Claim, Stale, claim_next, take_back_expired
from leaderboard.services.jobs.handlers import HANDLERS, get_spec
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.jobs.queue import due_jobs, wake_worker
from scoring.problems import InputError

# A worker goes on taking jobs for this long before it looks at its messages again.
BATCH_SECONDS = 2

log = logging.getLogger(__name__)


def run(claim: Claim, *, timed: bool = False) -> bool:
    """Returns whether this process is fit for another job."""
    job, start = claim.job, time.monotonic()
    handle = HANDLERS[job.kind].run
    assert handle is not None
    try:
        with (
            claim.renewed(),
            resource_limits.time_limit(Queue(job.queue).seconds) if timed else nullcontext(),
        ):
            handle(claim, get_spec(job))
    except Stale:
        log.info("Job %s (%s) was cancelled or taken over", job.public_id, job.kind)
    except (Exception, resource_limits.OutOfTime) as error:
        traceback.clear_frames(error.__traceback__)  # They may hold all the memory there is.
        _record(claim, error)
        return not isinstance(error, MemoryError | resource_limits.OutOfTime)
    else:
        log.info("Job %s (%s) took %.3f s", job.public_id, job.kind, time.monotonic() - start)
    return True


def _record(claim: Claim, error: BaseException) -> None:
    """Store why an attempt failed, waiting for the database if need be."""
    if not isinstance(error, InputError | UserError):
        log.error("Job %s (%s) failed", claim.job.public_id, claim.job.kind, exc_info=error)
    while True:
        database.reconnect()
        try:
            if database.is_unreachable(error):
                return claim.release()
            if isinstance(error, InputError | UserError):
                return claim.fail(str(error), message=str(error))
            # An exception's text may quote labels, so it goes to the challenge's organizers alone.
            return claim.fail("".join(traceback.format_exception(error)))
        except Error as trouble:
            if not database.is_unreachable(trouble):
                raise
            time.sleep(RENEW_SECONDS / 2)


def work(queue: Queue) -> bool:
    """Run the queue's jobs, in turn, for a short while. Returns whether this process is fit for more."""
    end = time.monotonic() + BATCH_SECONDS
    while claim := claim_next(queue):
        if not run(claim, timed=threading.current_thread() is threading.main_thread()):
            return False
        if time.monotonic() > end:
            wake_worker(queue)
            break
    return True


def recover() -> None:
    """Take back the jobs of workers that went silent, and wake a worker wherever work is waiting."""
    take_back_expired()
    for queue in Queue:
        for _ in range(due_jobs(queue)[:4].count()):
            wake_worker(queue)
