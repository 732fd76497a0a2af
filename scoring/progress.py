"""Long work that says how far it has come, and stops when the listener raises."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[float], object]
"""Takes the share of the work that is done. It is called in the caller's thread, and may raise to cancel."""

PACE = 0.25
"""Seconds between calls while waiting."""
MAX_THREADS = 4
"""Each thread holds its own working arrays, so this also bounds memory."""


def share(progress: Progress | None, start: float, end: float) -> Progress:
    """The progress of one stage, which covers `start` to `end` of the whole."""
    return lambda done: progress and progress(start + (end - start) * done)


def stages(steps: Sequence[T], progress: Progress | None) -> Iterator[tuple[T, Progress]]:
    """Each step, with the progress of its equal share."""
    for done, step in enumerate(steps):
        yield step, share(progress, done / len(steps), (done + 1) / len(steps))


def watched(work: Callable[[Progress], R], progress: Progress | None) -> R:
    """Run `work` in a thread, so that `progress` is called at a steady pace however long one step takes.

    If `progress` raises, the work stops at its next report.
    """
    if progress is None:
        return work(share(None, 0, 1))
    done, stopped = 0.0, False

    def report(fraction: float) -> None:
        nonlocal done
        if stopped:
            raise CancelledError
        done = fraction

    progress(0.0)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work, report)
        try:
            while wait([future], timeout=PACE).not_done:
                progress(done)
        finally:
            stopped = True
    result = future.result()
    progress(1.0)
    return result


def in_threads(work: Callable[[T], R], jobs: Sequence[T], progress: Progress | None = None) -> list[R]:
    """Run jobs that release the GIL. No thread outlives the call, so the process may fork afterwards."""
    report = share(progress, 0, 1)
    if len(jobs) == 1:
        results = [work(jobs[0])]
        report(1)
        return results
    pool = ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1))
    try:
        results = []
        for done, future in enumerate([pool.submit(work, job) for job in jobs]):
            while wait([future], timeout=PACE).not_done:
                report(done / len(jobs))
            results.append(future.result())
            report((done + 1) / len(jobs))
        return results
    finally:
        pool.shutdown(cancel_futures=True)
