"""How a benchmark times its work and states its result."""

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
