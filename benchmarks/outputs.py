"""Regression, ranking, clustering and generation, against the usual reader and library for each."""

import io
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import jiwer
import numpy as np
import pandas as pd
import pytrec_eval
import sacrebleu
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp

import scoring
from benchmarks.measure import Measurement
from scoring.files import File
from scoring.formats.archives import single
from scoring.tasks.ranked_lists import grades_of
from scoring.testset import TestSet
from tests.support import outputs
from tests.support.library_metrics import LIBRARY
from tests.support.reference import DATA

LARGE = 100_000
REAL = {
    "regression": ("relatedness", "gold.csv.gz", "word-overlap.csv"),
    "clustering": ("intent-clusters", "gold.jsonl.gz", "T02.json.gz"),
    "ranking": ("retrieval", "qrels.txt", "team03-entry1.run.gz"),
    "generation": ("responses", "gold.csv.gz", "team03-entry1.csv.gz"),
}
RANX = [
    ("intent", "accuracy", "nlpcc2018/corpus.test.txt", "intent-*"),
    ("ranking", "mrr", "tasks/retrieval/qrels.txt", "team*"),
]
Work = Callable[[], object]


def run(tasks: tuple[str, ...] = tuple(REAL), large: int = LARGE) -> Iterator[Measurement]:
    for task in tasks:
        if DATA.is_dir():
            folder, gold, entry = REAL[task]
            path = DATA / "tasks" / folder
            yield race(folder, scoring.load(task, path / gold), single(File.read(path / "entries" / entry)))
        gold, [entry] = outputs.files(task, np.random.default_rng(0), np.full((1, large), 0.3))
        test_set = scoring.load(task, gold)
        yield race(
            f"{large:,} simulated items", test_set, as_run(test_set, entry) if task == "ranking" else entry
        )
    if DATA.is_dir() and "ranking" in tasks:
        for task, metric, gold, pattern in RANX:
            paths = sorted((DATA / gold).parent.glob(f"entries/{pattern}"))[:2]
            yield against_ranx(task, metric, DATA / gold, paths)


def as_run(test_set: TestSet, entry: File) -> File:
    lists = zip(test_set.items.ids, test_set.read(entry).labels, strict=True)
    lines = (
        f"{query} Q0 {name} {at} {1 / at:.4f} run\n"
        for query, names in lists
        for at, name in enumerate(names, 1)
    )
    return File("run.txt", "".join(lines).encode())


def processor_time(work: Work) -> float:
    # Neither side may keep the tokens of an entry that it was timed on before.
    for tokenizer in (Tokenizer13a, TokenizerRegexp):
        tokenizer.__call__.cache_clear()
    start = time.process_time()
    work()
    return time.process_time() - start


def shortest(rounds: int, *works: Work) -> list[float]:
    return np.min([list(map(processor_time, works)) for _ in range(rounds)], axis=0).tolist()


def race(data: str, test_set: TestSet, entry: File) -> Measurement:
    task = test_set.task.name
    peer, parts = PEERS.get(task, tables)(test_set, entry)
    rounds = (
        (2 if len(test_set.items) < 5_000 else 1)
        if task == "generation"
        else 2 + 20_000 // len(test_set.items)
    )
    ours, computed, *called = shortest(
        rounds, lambda: scoring.score(test_set, File(entry.name, entry.data)), *parts
    )
    theirs = computed + sum(called)
    return Measurement(
        f"Read, check and score `{task}`, {data}",
        f"{ours * 1e3:,.1f} ms, {theirs / ours:.1f}× faster than {peer}",
        "2× faster" + ", but for BLEU 1.2× the library's time" * bool(called),
        ours <= computed / 2 + 1.2 * sum(called),
    )


def reader(test_set: TestSet, entry: File) -> Callable[[], pd.Series]:
    """pandas reads the predictions, and puts them in the gold's order by id."""
    ids = pd.Index(test_set.items.ids)

    def read() -> pd.Series:
        stream = io.BytesIO(entry.data)
        table = pd.read_json(stream, lines=True) if entry.data.startswith(b"{") else pd.read_csv(stream)
        return table.set_index(table.columns[0]).iloc[:, 0].reindex(ids)

    return read


def tables(test_set: TestSet, entry: File) -> tuple[str, list[Work]]:
    gold, read = np.array(list(test_set.gold)), reader(test_set, entry)

    def peer() -> object:
        predicted = read().to_numpy()
        return [LIBRARY[name](gold, predicted) for name in test_set.task.metrics]

    return "pandas, SciPy and scikit-learn", [peer]


def runs(test_set: TestSet, entry: File) -> tuple[str, list[Work]]:
    qrels = dict(zip(test_set.items.ids, map(grades_of, test_set.gold), strict=True))
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank", "map", "ndcg_cut.10", "recall.1,5,10"})

    def peer() -> object:
        rows = list(evaluator.evaluate(pytrec_eval.parse_run(io.StringIO(entry.data.decode()))).values())
        return [sum(row[name] for row in rows) / len(qrels) for name in rows[0]]

    return "pytrec_eval", [peer]


def texts(test_set: TestSet, entry: File) -> tuple[str, list[Work]]:
    """The metrics that are ours, and then BLEU, for which sacrebleu is called."""
    gold, read = list(test_set.gold), reader(test_set, entry)
    rouge, given = RougeScorer(["rouge1", "rouge2", "rougeL"]), read().fillna("").tolist()

    def peer() -> object:
        given = read().fillna("").tolist()
        return (
            sacrebleu.corpus_chrf(given, [gold]),
            list(map(rouge.score, gold, given)),
            jiwer.wer(gold, given),
        )

    return "pandas, sacrebleu, rouge-score and jiwer", [peer, lambda: sacrebleu.corpus_bleu(given, [gold])]


PEERS = {"ranking": runs, "generation": texts}


def against_ranx(task: str, metric: str, gold: Path, paths: list[Path]) -> Measurement:
    """ranx is given its scores per item, and has compiled its test by the round that counts."""
    from ranx.statistical_tests import fisher_randomization_test

    test_set = scoring.load(task, gold)
    counts = (test_set.count(test_set.read(File.read(path)).labels) for path in paths)
    a, b = (test_set.task.metrics[metric].tally_of(own).dense()[:, 0, 0].astype(float) for own in counts)
    answers = []

    def ours() -> None:
        found = scoring.compare(scoring.load(task, gold), paths, metric, block="item", shuffles=10_000)
        answers.extend(pair.p_value for pair in found.pairs.values())

    own, theirs = shortest(4, ours, lambda: answers.append(fisher_randomization_test(a, b, 10_000)[0]))
    if max(answers) - min(answers) > 0.03:
        raise RuntimeError("The two tests disagree, so their times cannot be compared.")
    return Measurement(
        f"A randomization test in `{metric}` from the gold and two entries of {gold.parent.name}",
        f"{own * 1e3:.0f} ms, {theirs / own:.0f}× faster than ranx's test alone, with 10,000 shuffles",
        "30× faster",
        theirs >= 30 * own,
    )
