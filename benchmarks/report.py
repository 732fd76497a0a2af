"""Whole reports: for the reference challenges from their files, and for a large simulated track."""

import tempfile
from collections.abc import Iterator

import numpy as np

import scoring
from benchmarks.measure import Measurement, seconds
from scoring.analyses import Study, System
from scoring.files import File
from scoring.items import Column
from scoring.testset import Entry
from tests.reference import DATA

AIM = 60
ITEMS, INTENTS, ENTRIES = 100_000, 150, 100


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


def simulated() -> Study:
    """Some items are hard for everyone, and entries range from 95% right to 80%."""
    random = np.random.default_rng(0)
    lines = (
        f"{n // 5},turn {n},intent{code}\n" for n, code in enumerate(random.integers(INTENTS, size=ITEMS))
    )
    test_set = scoring.load("intent", File("gold.csv", ("session,text,intent\n" + "".join(lines)).encode()))
    gold, hardness = test_set.gold, random.exponential(size=ITEMS)
    systems = []
    for number, rate in enumerate(np.linspace(0.05, 0.2, ENTRIES)):
        mistaken = (gold.codes + random.integers(1, 4, ITEMS)) % INTENTS
        labels = Column(np.where(random.random(ITEMS) < rate * hardness, mistaken, gold.codes), gold.values)
        name = f"team{number // 3}-entry{number % 3}"
        systems.append(System(name, f"team{number // 3}", Entry(name, f"{number:064x}", labels)))
    return Study(test_set, systems)


def run() -> Iterator[Measurement]:
    challenges = {"NLPCC 2018, 15 entries in two tracks": nlpcc, "DSTC5, 24 entries": dstc5}
    for title, load in challenges.items() if DATA.is_dir() else ():
        with tempfile.TemporaryDirectory() as out:
            took = seconds(lambda load=load, out=out: scoring.report(load(), out), repeats=1)
        yield Measurement(f"Report for {title}, from files", f"{took:.1f} s", f"{AIM} s", took <= AIM)
    study = simulated()
    took = seconds(lambda: scoring.report(study, skip=["oracle", "ranking", "all_pairs"]), repeats=1)
    work = f"Report without oracle and all pairs: {ENTRIES} simulated entries, {ITEMS:,} items"
    yield Measurement(work, f"{took:.0f} s")
