"""How a benchmark times its work and states its result."""

import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    work: str
    result: str
    aim: str = ""
    met: bool | None = None


def seconds(work: Callable[[], object], repeats: int = 7) -> float:
    """The shortest of several runs, which is the one least disturbed by the rest of the machine."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def in_turns(ours: Callable[[], object], peer: Callable[[], object], rounds: int) -> tuple[float, float]:
    """The shortest time of each. They take turns, so that a slow spell of the machine falls on both."""
    times = [(seconds(ours, 2), seconds(peer, 2)) for _ in range(rounds)]
    return min(first for first, _ in times), min(second for _, second in times)


def peak_memory(work: str) -> Measurement:
    """Of the whole process so far, with its data and its peers."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return Measurement(f"Peak memory of {work}", f"{peak:,.0f} MB", "under 1 GB", peak < 1024)
