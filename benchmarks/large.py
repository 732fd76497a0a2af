"""The library's main features on a large simulated track without sessions, in CPU time."""

import time
from collections.abc import Callable, Iterator

import numpy as np

import scoring
from benchmarks.measure import Measurement
from scoring.files import File
from scoring.items import Column
from scoring.testset import Entry, TestSet

ITEMS, INTENTS, ENTRIES = 100_000, 150, 100


def as_csv(name: str, intents: list[str]) -> File:
    lines = (f"{row},request {row},{intent}\n" for row, intent in enumerate(intents))
    return File(name, ("id,text,intent\n" + "".join(lines)).encode())


def simulated() -> tuple[TestSet, list[Entry]]:
    """Intents differ in size, some items are hard for everyone, and entries are 95% to 80% right.

    An error is the item's own lure, or else any intent at all.
    """
    random = np.random.default_rng(0)
    sizes = 1 / np.arange(5, 5 + INTENTS)
    codes = random.choice(INTENTS, ITEMS, p=sizes / sizes.sum())
    test_set = scoring.load("intent", as_csv("gold.csv", [f"intent{code}" for code in codes]))
    gold, hardness, lures = (
        test_set.gold,
        random.exponential(size=ITEMS),
        random.integers(INTENTS, size=ITEMS),
    )
    entries = []
    for number, rate in enumerate(np.linspace(0.05, 0.2, ENTRIES)):
        errors = np.where(random.random(ITEMS) < 0.6, lures, random.integers(INTENTS, size=ITEMS))
        labels = Column(np.where(random.random(ITEMS) < rate * hardness, errors, gold.codes), gold.values)
        entries.append(Entry(f"team{number // 3}-entry{number % 3}", f"{number:064x}", labels))
    return test_set, entries


def run() -> Iterator[Measurement]:
    test_set, entries = simulated()
    file = as_csv("entry.csv", [intent for ((_, intent),) in entries[-1].labels])
    slow = ["oracle", "ranking", "all_pairs", "top_k"]
    features: dict[str, Callable[[], object]] = {
        "Read, check and score an entry": lambda: scoring.score(test_set, file),
        "Compare two entries in macro F1": lambda: scoring.compare(test_set, entries[::50]),
        "Compare all pairs of 20 entries in macro F1": lambda: scoring.compare(test_set, entries[::5]),
        f"Compare all pairs of {ENTRIES} in accuracy": lambda: scoring.compare(test_set, entries, "accuracy"),
        f"Majority of {ENTRIES}, tested in every metric": lambda: scoring.ensemble(test_set, entries),
        f"Top-k table of {ENTRIES}": lambda: scoring.top_k(test_set, entries),
        "Majority oracle of 10": lambda: scoring.oracle(
            test_set, entries[::10], rule="majority", held_out=False
        ),
        f"Report on {ENTRIES}, without {', '.join(slow)}": lambda: scoring.report(
            scoring.study(test_set, entries), skip=slow
        ),
    }
    for work, feature in features.items():
        start = time.process_time()
        feature()
        taken = time.process_time() - start
        yield Measurement(
            f"{work} ({ITEMS:,} simulated items, {INTENTS} intents)", f"{taken:.2f} CPU-seconds"
        )
