"""Long work that says how far it has come, and stops when the listener raises."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[float], object]
"""Takes the share of the work that is done. It is called in the caller's thread, and may raise to cancel."""

MAX_THREADS = 4
"""Each thread holds its own working arrays, so this also bounds memory."""


def share(progress: Progress | None, start: float, end: float) -> Progress:
    """The progress of one stage, which covers `start` to `end` of the whole."""
    return lambda done: progress and progress(start + (end - start) * done)


def in_threads(work: Callable[[T], R], jobs: Sequence[T], progress: Progress | None = None) -> list[R]:
    """Run jobs that release the GIL. No thread outlives the call, so the process may fork afterwards."""
    report = share(progress, 0, 1)
    pool = ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1))
    try:
        results = []
        for done, future in enumerate([pool.submit(work, job) for job in jobs]):
            while wait([future], timeout=0.5).not_done:
                report(done / len(jobs))
            results.append(future.result())
            report((done + 1) / len(jobs))
        return results
    finally:
        pool.shutdown(cancel_futures=True)
