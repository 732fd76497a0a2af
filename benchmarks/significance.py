"""Paired tests on NLPCC's macro F1, against a vectorised `scipy.stats.permutation_test`."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import stats

import scoring
from benchmarks.measure import Measurement, peak_memory, seconds
from scoring.counts import Counts, Floats
from scoring.entries import read_entries
from scoring.items import Column
from scoring.statistics import SHUFFLES, block_sums, compare_pair, p_values
from scoring.testset import Entry, TestSet
from tests.support.reference import DATA

METRIC = "f1_nlpcc"


def nlpcc(size: int) -> tuple[TestSet, list[Entry]]:
    """The 15 real entries, then simulated ones that take each item from one of two real ones."""
    folder = DATA / "nlpcc2018"
    test_set = scoring.load("intent", folder / "corpus.test.txt", ontology=folder / "ontology.json")
    entries = list(read_entries(test_set, sorted((folder / "entries").iterdir())))
    real, rng = [list(entry.labels) for entry in entries], np.random.default_rng(0)
    while len(entries) < size:
        parents = rng.choice(rng.choice(len(real), 2, replace=False), len(test_set.items))
        labels = Column.of(real[parent][row] for row, parent in enumerate(parents))
        entries.append(Entry(f"mixed-{len(entries)}", str(len(entries)), labels))
    return test_set, entries[:size]


def scipy_test(test_set: TestSet, a: Counts, b: Counts) -> float:
    """The same test on the same per-session sums, which SciPy permutes as one sample per count."""
    metric, blocks = test_set.task.metrics[METRIC], test_set.blocks()
    tallies = [metric.tally_of(counts) for counts in (a, b)]
    keys = sorted({key for tally in tallies for key in tally.keys})
    samples = [t.with_keys(keys).summed(blocks.codes, len(blocks.values)).matrix.toarray().T for t in tallies]

    def difference(x: Floats, y: Floats, axis: int) -> Floats:
        x, y = (side.sum(axis).reshape(*side.shape[:-2], len(keys), -1) for side in (x, y))
        return np.abs(metric(x) - metric(y))[..., None]

    result = stats.permutation_test(
        samples,
        difference,
        permutation_type="samples",
        alternative="greater",
        n_resamples=SHUFFLES,
        batch=100,
        axis=-1,
        rng=0,
    )
    return float(result.pvalue[0])


def run() -> Iterator[Measurement]:
    if not DATA.is_dir():
        return
    test_set, entries = nlpcc(40)
    metric, blocks = test_set.task.metrics[METRIC], test_set.blocks()
    counts = [test_set.count(entry.labels) for entry in entries]
    a, b = counts[0], counts[2]

    def one_test() -> float:
        return compare_pair(*(block_sums(side, metric, blocks, "session") for side in (a, b))).p_value

    def all_pairs() -> None:
        sums = {n: block_sums(side, metric, blocks, "session") for n, side in enumerate(counts)}
        p_values(sums, combinations(sums, 2))

    answers = []
    peer = seconds(lambda: answers.append(scipy_test(test_set, a, b)), repeats=1)
    if abs(answers[0] - one_test()) > 0.03:
        raise RuntimeError("The two tests disagree, so their times cannot be compared.")
    one, many = seconds(one_test), seconds(all_pairs, repeats=2)
    yield Measurement(
        "One paired test with its interval, 10,000 shuffles, NLPCC macro F1",
        f"{one * 1000:.1f} ms, {peer / one:.0f}× faster than SciPy's {peer:.1f} s",
        "300× faster",
        peer / one >= 300,
    )
    yield Measurement(
        "All 780 pairs of 40 entries (15 real, 25 simulated)",
        f"{many:.2f} s, {many / peer:.2f}× the time of that one SciPy test",
        "below 1×",
        many < peer,
    )
    yield peak_memory("these tests")
