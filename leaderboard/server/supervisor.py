"""A supervisor that starts, restarts and stops a site's processes together.

They are forks of the supervisor, so the code is imported once and its memory is shared.
"""

import ctypes
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.process import BaseProcess

from django.conf import settings
from django.core.cache import caches
from django.core.files.storage import default_storage
from django.db import connections
from setproctitle import setproctitle
from threadpoolctl import threadpool_limits

STOP_SECONDS = 5
PR_SET_PDEATHSIG = 1
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Process:
    name: str
    run: Callable[[], None]

    def start(self) -> BaseProcess:
        child = multiprocessing.get_context("fork").Process(target=self._main, args=[os.getpid()])
        child.start()
        return child

    def _main(self, supervisor: int) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        die_with(supervisor)
        setproctitle(f"goldboard {self.name}")
        try:
            self.run()
        except Exception:
            log.exception("Process '%s' failed", self.name)
            raise SystemExit(1) from None


def die_with(parent: int) -> None:
    """Stop with the parent, even if that is killed outright, so that no orphan keeps a port or a queue."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        raise SystemExit(1)


def close_connections() -> None:
    """Processes that shared a socket would read each other's answers. The broker's are never kept open."""
    connections.close_all()
    default_storage.close()  # type: ignore[attr-defined]
    for alias in caches:
        with suppress(AttributeError):  # It was never used.
            del caches[alias]
    gc.collect()  # A client that has no way to close its sockets does so when it is collected.


def _prepare_to_fork() -> None:
    # Each process has its own work, and numerical libraries' threads would only compete for the cores.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    threadpool_limits(1)
    # Loaded here, their code is shared. Each process would otherwise import a copy of its own.
    caches.all()
    if settings.REDIS_URL:
        import_module("redis")
    # A fork would inherit the locks that other threads hold, and would share open connections.
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    close_connections()
    # The collector would otherwise walk through, and so copy, all the shared memory in each process.
    gc.freeze()
    with suppress(AttributeError):  # Only glibc has this, which hands back what the start-up has freed.
        ctypes.CDLL(None).malloc_trim(0)


def supervise(processes: Sequence[Process]) -> None:
    """Run until interrupted. A job that is cut off at the end runs again after the next start."""
    _prepare_to_fork()
    stop = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    running = [process.start() for process in processes]
    while not stop.wait(settings.LEASE_SECONDS / 9):
        for place, process in enumerate(processes):
            if (status := running[place].exitcode) is not None:
                log.warning("Process '%s' ended with status %d, and is starting again", process.name, status)
                running[place] = process.start()
    for child in running:
        child.terminate()
    end = time.monotonic() + STOP_SECONDS
    for child in running:
        child.join(max(0, end - time.monotonic()))
        child.kill()
        child.join()
