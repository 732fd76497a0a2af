"""Whole reports for the reference challenges, from their files."""

import tempfile
from collections.abc import Iterator

import scoring
from benchmarks.measure import Measurement, seconds
from scoring.analyses import Study
from tests.support.reference import DATA

AIM = 60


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


def run() -> Iterator[Measurement]:
    challenges = {"NLPCC 2018, 15 entries in two tracks": nlpcc, "DSTC5, 24 entries": dstc5}
    for title, load in challenges.items() if DATA.is_dir() else ():
        with tempfile.TemporaryDirectory() as out:
            took = seconds(lambda load=load, out=out: scoring.report(load(), out), repeats=1)
        yield Measurement(f"Report for {title}, from files", f"{took:.1f} s", f"{AIM} s", took <= AIM)
