"""The exact oracle on the 24 DSTC5 entries, against a NumPy loop over subsets, and on 16 NLPCC entries."""

from collections.abc import Iterator

import numpy as np

import scoring
from benchmarks.measure import Measurement, peak_memory, seconds
from benchmarks.significance import nlpcc
from scoring.ensembles import Pool, find_oracles
from scoring.entries import read_entries
from tests.support.reference import DATA

SAMPLE = 20_000


def loop_seconds(pool: Pool) -> float:
    """How long a loop over all subsets takes for the majority's `f1_s2` on merged masks, from a sample."""
    matrix = pool.vote_matrix()
    counted = pool.test_set.items.attributes["ends_segment"].where("yes")[matrix.items]
    masks, mask_of = np.unique(matrix.masks[counted, 0].astype(np.uint32), return_inverse=True)
    weights = np.stack([np.bincount(mask_of, matrix.right[counted]), np.bincount(mask_of)]).astype(np.float32)
    gold = float(weights[0].sum())
    subsets = np.random.default_rng(0).integers(1, 2 ** len(pool), SAMPLE).tolist()

    def loop() -> float:
        best = 0.0
        for subset in subsets:
            right, predicted = weights @ (np.bitwise_count(masks & subset) > subset.bit_count() // 2)
            best = max(best, 2 * right / (predicted + gold))
        return best

    return seconds(loop, repeats=3) * 2 ** len(pool) / SAMPLE


def run() -> Iterator[Measurement]:
    if not DATA.is_dir():
        return
    test_set = scoring.load("dst-segments", DATA / "dstc5" / "gold")
    pool = Pool(test_set, list(read_entries(test_set, sorted((DATA / "dstc5" / "entries").iterdir()))))
    one = seconds(lambda: find_oracles(pool, "f1_s2", ["majority"], held_out=False), repeats=4)
    peer = loop_seconds(pool)
    yield Measurement(
        "Majority oracle for `f1_s2`, 24 DSTC5 entries, already scored",
        f"{one:.2f} s, {peer / one:.0f}× faster than a NumPy loop's {peer:.0f} s",
        "150× faster",
        peer / one >= 150,
    )
    metrics = ("accuracy_s1", "accuracy_s2", "f1_s1", "f1_s2")
    twelve = seconds(lambda: [find_oracles(pool, metric, held_out=False) for metric in metrics], repeats=1)
    yield Measurement(
        "Twelve oracles: three rules, accuracy and F1, both schedules",
        f"{twelve:.1f} s",
        "about 10 s",
        twelve <= 10,
    )
    intents = Pool(*nlpcc(16))
    general = seconds(lambda: find_oracles(intents, "f1_macro", ["majority"], held_out=False), repeats=2)
    yield Measurement("Majority oracle for macro F1, 16 NLPCC entries (one simulated)", f"{general:.2f} s")
    yield peak_memory("these oracles")
