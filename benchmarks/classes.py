"""Classification, multilabel and tagging, against the usual reader with scikit-learn or seqeval."""

import io
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import seqeval.metrics
from seqeval.scheme import IOB2
from sklearn import metrics

import scoring
from benchmarks.measure import Measurement
from scoring.files import File
from scoring.formats.archives import single
from tests.support import class_tasks
from tests.support.outputs import table
from tests.support.reference import DATA

LARGE = 100_000
Peer = Callable[[bytes], float]
"""It has its gold loaded, works out the task's metrics for an entry, and returns the first."""


def _frame(data: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(data), index_col="id", keep_default_na=False).rename(columns=str.lower)


def _averages(gold: np.ndarray, given: np.ndarray) -> float:
    macro, *_ = [
        metrics.precision_recall_fscore_support(gold, given, average=average, zero_division=0)
        for average in ("macro", "micro", "weighted")
    ]
    metrics.accuracy_score(gold, given)
    return macro[2]


def classes(gold: pd.Series, data: bytes) -> float:
    """Classes become numbers first, which scikit-learn scores several times faster than names."""
    entry, names = _frame(data).loc[gold.index], gold.cat.categories
    right = gold.cat.codes.to_numpy()
    if "label" in entry:
        given = names.get_indexer(entry["label"])
    else:
        chances = entry[names].to_numpy()
        chances = chances / chances.sum(axis=1, keepdims=True)
        given = chances.argmax(axis=1)
        metrics.roc_auc_score(right, chances, multi_class="ovr")
        metrics.log_loss(right, chances)
        metrics.brier_score_loss(right, chances)
    metrics.matthews_corrcoef(right, given)
    return _averages(right, given)


def class_sets(gold: pd.DataFrame, data: bytes) -> float:
    sides = gold.to_numpy(), _frame(data).loc[gold.index, gold.columns].to_numpy()
    metrics.jaccard_score(*sides, average="samples", zero_division=1)
    return _averages(*sides)


def _tag_lists(data: bytes) -> list[list[str]]:
    if not data.startswith(b"#"):
        return list(map(str.split, _frame(data)["tags"]))
    sentences = (block.splitlines() for block in data.decode().strip().split("\n\n"))
    return [[line.rpartition("\t")[2] for line in lines if line[:1] != "#"] for lines in sentences]


def tags(gold: list[list[str]], data: bytes) -> float:
    given, pooled = _tag_lists(data), {"average": "micro", "zero_division": 0}
    seqeval.metrics.v1.precision_recall_fscore_support(gold, given, scheme=IOB2, **pooled)
    seqeval.metrics.accuracy_score(gold, given)
    return seqeval.metrics.sequence_labeling.precision_recall_fscore_support(gold, given, **pooled)[2]


def race(task: str, what: str, gold: File, entry: File, rounds: int) -> Measurement:
    test_set = scoring.load(task, gold)
    peer: Peer = {
        "classification": lambda: partial(classes, _frame(gold.data)["label"].astype("category")),
        "multilabel": lambda: partial(class_sets, _frame(gold.data).drop(columns="text")),
        "tagging": lambda: partial(tags, _tag_lists(gold.data)),
    }[task]()
    works = [
        lambda: next(iter(scoring.score(test_set, entry)[0].metrics.values())),
        partial(peer, entry.data),
    ]
    times, scores = np.zeros((rounds, 2)), []
    for turn, side in np.ndindex(times.shape):
        start = time.process_time()
        scores.append(works[side]())
        times[turn, side] = time.process_time() - start
    assert np.allclose(scores, scores[0]), (task, what, scores)
    ours, theirs = times.min(axis=0)
    result = (
        f"{ours * 1000:,.0f} ms of processor time; {theirs / ours:.1f}× faster than the reader and library"
    )
    return Measurement(f"`{task}`: read, check and score {what}", result, "2×", theirs >= 2 * ours)


def run(tasks: tuple[str, ...] = tuple(class_tasks.TASKS)) -> Iterator[Measurement]:
    folder = DATA / "tasks"
    if DATA.is_dir() and "multilabel" in tasks:
        with zipfile.ZipFile(folder / "emotions/entries/low-noise.zip") as archive:
            entry = next(File(name, archive.read(name)) for name in archive.namelist() if "amh" in name)
        yield race("multilabel", "emotions in Amharic", File.read(folder / "emotions/gold/amh.csv"), entry, 7)
    if DATA.is_dir() and "tagging" in tasks:
        gold, entry = (
            single(File.read(folder / "norsid" / f"{n}.conll.gz")) for n in ("gold", "entries/ltg3")
        )
        yield race("tagging", "NorSID", gold, entry, 3)
    for task in tasks:
        gold, [entry] = class_tasks.files(task, np.random.default_rng(0), np.full((1, LARGE), 0.3))
        given, what = _frame(entry.data), f"{LARGE:,} simulated items"
        if task == "classification":
            yield race(task, f"{what} with probabilities", gold, entry, 3)
            entry = table("entry.csv", id=given.index, label=given.idxmax(axis=1))
        elif task == "multilabel":
            entry = File("entry.csv", given["label"].str.get_dummies(",").to_csv().encode())
        yield race(task, what, gold, entry, 1 if task == "tagging" else 3)
