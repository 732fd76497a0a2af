"""Reading, checking and scoring an entry, against the tools that one would otherwise use."""

import csv
import gzip
import io
import json
import random
import subprocess
import sys
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import seqeval.metrics
from sklearn.metrics import classification_report

import scoring
from benchmarks.measure import Measurement, in_turns, seconds
from scoring.files import File
from scoring.testset import TestSet
from tests.support.reference import DATA

NLPCC, DSTC5, LAYOUTS = DATA / "nlpcc2018", DATA / "dstc5", DATA / "layouts"


def run() -> Iterator[Measurement]:
    with warnings.catch_warnings(action="ignore"):
        yield from many_intents()
        if DATA.is_dir():
            for benchmark in (nlpcc, dstc5, banking77, massive, snips, whole_process, growth):
                yield from benchmark()


def scorer(test_set: TestSet, entry: File) -> Callable[[], object]:
    # A new File each time, since a File remembers its hash.
    return lambda: scoring.score(test_set, File(entry.name, entry.data))


def scoring_time(test_set: TestSet, entry: File) -> float:
    return seconds(scorer(test_set, entry), 7 if len(test_set.items) < 50_000 else 3)


def race(work: str, test_set: TestSet, entry: File, peer: str, rival: Callable[[], object]) -> Measurement:
    ours, theirs = in_turns(scorer(test_set, entry), rival, 10 if len(test_set.items) < 50_000 else 2)
    result = f"{ours * 1e3:.1f} ms, {theirs / ours:.1f}× faster than {peer}"
    return Measurement(f"Read, check and score {work}", result, "3× faster", theirs >= 3 * ours)


def read_nlpcc(file: File) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(file.data), sep="\t", header=None, quoting=csv.QUOTE_NONE)


def nlpcc() -> Iterator[Measurement]:
    gold = File.read(NLPCC / "corpus.test.txt")
    intents = read_nlpcc(gold)[2]
    for task, name in (("intent", "intent-cnn.txt"), ("intent-slots", "slots-corrected.txt")):
        test_set = scoring.load(task, gold, ontology=NLPCC / "ontology.json")
        entry = File.read(NLPCC / "entries" / name)

        def rival(entry: File = entry) -> object:
            return classification_report(intents, read_nlpcc(entry)[2])

        yield race(
            f"an NLPCC entry ({task})", test_set, entry, "pandas and scikit-learn on its intents", rival
        )


def dstc5() -> Iterator[Measurement]:
    test_set = scoring.load("dst-segments", DSTC5 / "gold", ontology=DSTC5 / "ontology.json")
    times = []
    for path in sorted((DSTC5 / "entries").iterdir()):
        text = gzip.decompress(path.read_bytes()).decode()
        times.append(in_turns(scorer(test_set, File.read(path)), partial(json.loads, text), 4))
    ratios = sorted(ours / parsing for ours, parsing in times)
    mean = sum(ours for ours, _ in times) / len(times)
    median = ratios[len(ratios) // 2]
    yield Measurement(
        "Unpack, read, check and score a DSTC5 entry, with every breakdown",
        f"{mean * 1e3:.1f} ms; {median:.1f}× `json.loads` at the median, {ratios[-1]:.1f}× at worst",
        "at most 3×",
        ratios[-1] <= 3,
    )


def perturbed(labels: list[str]) -> list[str]:
    """A simulated system that gets one label in five from another row."""
    rng = random.Random(0)
    return [rng.choice(labels) if rng.random() < 0.2 else label for label in labels]


def csv_race(work: str, gold: pd.DataFrame, shuffle: bool = False) -> Measurement:
    test_set = scoring.load("intent", File("gold.csv", gold.to_csv(index=False).encode()))
    rows = gold.assign(category=perturbed(list(gold["category"])))
    entry = File(
        "entry.csv", (rows.sample(frac=1, random_state=0) if shuffle else rows).to_csv(index=False).encode()
    )

    def rival() -> object:
        table = pd.read_csv(io.BytesIO(entry.data))
        table = table.set_index("id").loc[gold["id"]] if shuffle else table
        return classification_report(gold["category"], table["category"])

    return race(work, test_set, entry, "pandas and scikit-learn", rival)


def banking77() -> Iterator[Measurement]:
    yield csv_race("BANKING77 (CSV, by position)", pd.read_csv(LAYOUTS / "banking77.csv"))


def many_intents() -> Iterator[Measurement]:
    rows = [(f"u{row}", f"request number {row}, please", f"intent_{row % 150}") for row in range(100_000)]
    gold = pd.DataFrame(rows, columns=["id", "text", "category"])
    yield csv_race("100,000 simulated items of 150 intents (CSV, shuffled ids)", gold, shuffle=True)


def massive() -> Iterator[Measurement]:
    test_set = scoring.load("intent-slots", LAYOUTS / "massive-de.jsonl.gz")
    gold = pd.read_json(LAYOUTS / "massive-de.jsonl.gz", lines=True)
    rows = gold[["id", "annot_utt"]].assign(intent=perturbed(list(gold["intent"])))
    entry = File("entry.jsonl", rows.to_json(orient="records", lines=True).encode())

    def rival() -> object:
        return classification_report(
            gold["intent"], pd.read_json(io.BytesIO(entry.data), lines=True)["intent"]
        )

    yield race(
        "MASSIVE (JSON Lines, with slots)", test_set, entry, "pandas and scikit-learn on its intents", rival
    )


def snips() -> Iterator[Measurement]:
    test_set = scoring.load("intent-slots", LAYOUTS / "snips")
    intents = (LAYOUTS / "snips" / "label").read_text().split()
    tags = [line.split() for line in (LAYOUTS / "snips" / "seq.out").read_text().splitlines()]
    noisy = iter(perturbed([tag for line in tags for tag in line]))
    tagged = "\n".join(" ".join(next(noisy) for _ in line) for line in tags)
    labelled = "\n".join(perturbed(intents))
    entry = File.zipped("entry.zip", {"label": labelled.encode(), "seq.out": tagged.encode()})

    def rival() -> object:
        spans = seqeval.metrics.classification_report(tags, [line.split() for line in tagged.splitlines()])
        return spans, classification_report(intents, labelled.split())

    yield race("SNIPS (BIO tags)", test_set, entry, "seqeval and scikit-learn", rival)


def whole_process() -> Iterator[Measurement]:
    command = [Path(sys.executable).with_name("goldboard"), "score", "--task", "intent-slots"]
    command += ["--gold", NLPCC / "corpus.test.txt", "--ontology", NLPCC / "ontology.json"]
    command += [NLPCC / "entries" / "slots-corrected.txt"]
    taken = seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats=3)
    yield Measurement(
        "`goldboard score` on an NLPCC entry, as a whole process", f"{taken:.2f} s", "under 1 s", taken < 1
    )


def repeated(path: Path, times: int) -> File:
    """Each copy has sessions and slot values of its own, so that no work is shared between them."""
    lines = [line for line in path.read_text().splitlines() if line]
    text = "".join(
        f"{copy + 1}{line}\n".replace("</", f"{copy}</") for copy in range(times) for line in lines
    )
    return File(path.name, text.encode())


def growth() -> Iterator[Measurement]:
    costs = []
    for times in (10, 100):
        gold = repeated(NLPCC / "corpus.test.txt", times)
        entry = repeated(NLPCC / "entries" / "slots-corrected.txt", times)
        test_set = scoring.load("intent-slots", gold, ontology=NLPCC / "ontology.json")
        taken = scoring_time(test_set, entry)
        tracemalloc.start()
        scoring.score(test_set, entry)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        costs.append((taken, peak))
        work = f"Read, check and score {times}× NLPCC ({len(entry.data) / 1e6:.0f} MB)"
        yield Measurement(work, f"{taken:.2f} s, {peak:.0f} MB at the peak")
    time, memory = (large / small for small, large in zip(*costs, strict=True))
    result = f"time {time:.1f}×, memory {memory:.1f}×"
    yield Measurement(
        "Growth from 10× to 100× NLPCC", result, "linear (at most 15×)", max(time, memory) <= 15
    )
