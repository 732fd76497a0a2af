"""The memory and time that a worker's process may spend on a job."""

import faulthandler
import os
import resource
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings

GRACE_SECONDS = 3


class OutOfTime(BaseException):
    """Not an `Exception`, so that no job catches it by accident."""


def cap_memory() -> None:
    """Past the cap, an allocation raises `MemoryError`. Only Linux enforces it, and macOS rejects it."""
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    if hard == resource.RLIM_INFINITY or hard > settings.JOB_MEMORY_BYTES:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (settings.JOB_MEMORY_BYTES, hard))


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """For the main thread. Code that no exception can interrupt is ended a little later, with its process."""

    def interrupt(*_: object) -> None:
        raise OutOfTime(f"The job took more than {seconds} seconds.")

    with open(os.devnull, "w") as nowhere:
        signal.signal(signal.SIGALRM, interrupt)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        # This watchdog runs without the interpreter's lock, which stuck native code would never give up.
        faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True, file=nowhere)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            signal.setitimer(signal.ITIMER_REAL, 0)
