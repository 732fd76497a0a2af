"""For every metric of every task, by simulation: do intervals cover, and do tests keep their level?"""

from collections.abc import Iterator

from scipy.stats import binom

from benchmarks.measure import Measurement
from tests.support.calibration import calibrate
from tests.support.simulators import SIMULATORS

TRIALS = 500
SETTINGS = [(20, 0.3), (40, 0.05), (200, 0.3)]
"""Blocks, and the entries' chance of a mistake."""


def run(tasks: tuple[str, ...] = tuple(SIMULATORS), trials: int = TRIALS) -> Iterator[Measurement]:
    most = binom.ppf(0.999, trials, 0.05) / trials
    for task in tasks:
        found = [
            row
            for seed, (blocks, errors) in enumerate(SETTINGS)
            for row in calibrate(SIMULATORS[task], blocks=blocks, errors=errors, trials=trials, seed=seed)
        ]
        low, high = min(found, key=lambda row: row.coverage), max(found, key=lambda row: row.rejections)
        mean = sum(row.rejections for row in found) / len(found)
        yield Measurement(
            f"`{task}`: each metric on {trials} simulated test sets of 20, 40 and 200 blocks",
            f"intervals cover {low.coverage:.1%} or more ({low.metric}); tests reject {mean:.1%} on average, "
            f"and {high.rejections:.1%} at most ({high.metric})",
            f"92% or more; 5%, which chance may take to {most:.1%}",
            low.coverage >= 0.92 and high.rejections <= most,
        )
