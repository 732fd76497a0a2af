"""Paired bootstrap comparisons, against `scipy.stats.bootstrap` over the usual library for each metric."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import stats

from benchmarks.measure import Measurement, seconds
from scoring.statistics import block_sums, compare_pair
from tests.support import value_tasks
from tests.support.library_metrics import LIBRARY

RESAMPLES = 1_000
SIMULATORS = {
    "spearman": value_tasks.numbers,
    "auc": value_tasks.probabilities,
    **dict.fromkeys(("accuracy", "nmi", "ari"), lambda rng, slips: value_tasks.clusters(rng, slips, 20)),
}


def measure(name: str, simulate: Callable, size: int) -> Measurement:
    test_set, entries = simulate(np.random.default_rng(0), np.full((2, size), 0.3))
    metric, blocks = test_set.task.metrics[name], test_set.blocks("item")
    counts = list(map(test_set.count, entries))
    gold, a, b = map(value_tasks.array, (test_set.gold, *entries))

    def difference(rows: np.ndarray) -> float:
        return LIBRARY[name](gold[rows], a[rows]) - LIBRARY[name](gold[rows], b[rows])

    def ours() -> None:
        compare_pair(*(block_sums(side, metric, blocks, "item") for side in counts), shuffles=RESAMPLES)

    # SciPy's time is in proportion to the resamples, so a share of them is timed.
    timed = min(RESAMPLES, 2_000_000 // size)
    settings = {"n_resamples": timed, "method": "percentile", "vectorized": False, "rng": 0}
    peer = seconds(lambda: stats.bootstrap([np.arange(size)], difference, **settings), 1) * RESAMPLES / timed
    own = seconds(ours, 2)
    return Measurement(
        f"One bootstrap comparison in `{name}`, {size:,} simulated items, {RESAMPLES:,} resamples",
        f"{own * 1000:,.0f} ms, {peer / own:.0f}× faster than SciPy's {peer:.1f} s ({timed} of them timed)",
        "20× faster",
        peer / own >= 20,
    )


def run() -> Iterator[Measurement]:
    for size in (2_600, 100_000):
        for name, simulate in SIMULATORS.items():
            yield measure(name, simulate, size)
