"""Whole reports from files: for the reference challenges, and for a simulated one with many classes."""

import tempfile
from collections.abc import Iterator

import numpy as np

import scoring
from benchmarks.large import as_csv
from benchmarks.measure import Measurement, cpu_seconds, seconds
from scoring.analyses import Study
from tests.support.reference import DATA

AIM = 60
CLASSES, ITEMS, CLASSES_AIM = 5_000, 10_000, 10


def nlpcc() -> list[Study]:
    folder = DATA / "nlpcc2018"
    options = {"ontology": folder / "ontology.json", "train": folder / "corpus.train.txt"}
    intents = scoring.load("intent", folder / "corpus.test.txt", **options)
    slots = scoring.load(
        "intent-slots", folder / "corpus.test.txt", dictionaries=folder / "slot-dictionaries", **options
    )
    studies = []
    for test_set, prefix in ((intents, "intent-"), (slots, "slots-")):
        paths = sorted(folder.glob(f"entries/{prefix}*"))
        teams = {path.name: path.stem.removeprefix(prefix) for path in paths}
        studies.append(scoring.study(test_set, paths, teams=teams))
    return studies


def dstc5() -> list[Study]:
    folder = DATA / "dstc5"
    test_set = scoring.load("dst-segments", folder / "gold", ontology=folder / "ontology.json")
    return [scoring.study(test_set, sorted((folder / "entries").iterdir()))]


def many_classes() -> Study:
    """Four entries that are 90% to 60% right. An error is any class at all."""
    random, right = np.random.default_rng(0), np.arange(ITEMS) % CLASSES
    given = [
        np.where(random.random(ITEMS) < rate, random.integers(CLASSES, size=ITEMS), right)
        for rate in (0.1, 0.2, 0.3, 0.4)
    ]
    gold, *entries = (
        as_csv(f"{number}.csv", [f"class{code}" for code in codes])
        for number, codes in enumerate([right, *given])
    )
    return scoring.study(scoring.load("intent", gold), entries)


def run() -> Iterator[Measurement]:
    challenges = {"NLPCC 2018, 15 entries in two tracks": nlpcc, "DSTC5, 24 entries": dstc5}
    for title, load in challenges.items() if DATA.is_dir() else ():
        with tempfile.TemporaryDirectory() as out:
            took = seconds(lambda load=load, out=out: scoring.report(load(), out), repeats=1)
        yield Measurement(f"Report for {title}, from files", f"{took:.1f} s", f"{AIM} s", took <= AIM)
    with tempfile.TemporaryDirectory() as out:
        took = cpu_seconds(lambda: scoring.report(many_classes(), out))
    work = f"Report for four simulated entries with {CLASSES:,} classes and {ITEMS:,} items"
    yield Measurement(work, f"{took:.1f} CPU-seconds", str(CLASSES_AIM), took <= CLASSES_AIM)
