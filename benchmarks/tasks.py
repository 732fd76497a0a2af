"""The pilot tasks and states by turn against the tools that one would otherwise use, and the baselines."""

import gc
import gzip
import json
import random
import time
from collections.abc import Callable, Iterator
from itertools import accumulate

import sacrebleu
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp
from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

import scoring
from benchmarks.measure import Measurement, cpu_seconds, seconds
from benchmarks.scores import scorer, scoring_time
from scoring.files import File
from scoring.generation.words import split_word, split_words
from scoring.testset import TestSet
from tests.support.dialogues import act, entry_file, gold_file, turn
from tests.support.reference import DATA

SESSION = 1_000
ENGLISH = [f"w{number}" for number in range(5_000)]
CHINESE = [chr(0x4E00 + number) for number in range(3_000)]


def run() -> Iterator[Measurement]:
    for size in (3_000, 100_000):
        yield from understanding(size)
        yield bleu(size, ENGLISH, "13a")
    yield bleu(3_000, CHINESE, "zh")
    yield from amfm()
    if DATA.is_dir():
        yield from dstc10()
        yield frames()
        yield from baselines()


def against_parsing(work: str, test_set: TestSet, entry: File) -> Measurement:
    ours = scoring_time(test_set, entry)
    # With a test set in memory, the garbage collector would slow the parser and flatter the ratio.
    gc.disable()
    parsing = seconds(lambda: json.loads(entry.data), 3)
    gc.enable()
    return Measurement(work, f"{ours * 1000:,.0f} ms, {ours / parsing:.1f}× `json.loads` alone")


def simulated(size: int, words: list[str], seed: int = 0) -> list[list[str]]:
    """Sentences whose words follow Zipf's law, so that nearly none repeats."""
    draw, weights = random.Random(seed), list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [draw.choices(words, cum_weights=weights, k=draw.randint(3, 16)) for _ in range(size)]


def sessions(turns: list) -> list[list]:
    return [turns[start : start + SESSION] for start in range(0, len(turns), SESSION)]


def understanding(size: int) -> Iterator[Measurement]:
    draw = random.Random(0)

    def labelled(words: list[str]) -> dict:
        at, tag = draw.randrange(2 * len(words)), draw.choice(["LOC", "AREA", "DET"])
        tagged = [f'<{tag} CAT="MAIN">{word}</{tag}>' if n == at else word for n, word in enumerate(words)]
        return turn(" ".join(tagged), act(f"A{draw.randrange(4)}", f"B{draw.randrange(22)}"))

    texts = simulated(size, ENGLISH)
    gold, given = gold_file(*sessions(list(map(labelled, texts)))), list(map(labelled, texts))
    for task, keys in (("sap", ["speech_act"]), ("slu", ["speech_act", "semantic_tagged"])):
        entry = entry_file(*sessions([{key: answer[key] for key in keys} for answer in given]))
        test_set = scoring.load(task, gold, role="guide")
        yield against_parsing(f"Score `{task}`, {size:,} simulated utterances", test_set, entry)


def generation(size: int, words: list[str], space: str) -> tuple[list[str], list[str], File, File]:
    """References, outputs that keep most of their words, and both as files."""
    draw, texts = random.Random(1), simulated(size, words)
    references = [space.join(text) for text in texts]
    outputs = [space.join(w if draw.random() < 0.7 else draw.choice(words) for w in text) for text in texts]
    entry = entry_file(*sessions([{"generated": output} for output in outputs]))
    return references, outputs, gold_file(*sessions(list(map(turn, references)))), entry


def bleu(size: int, words: list[str], tokenize: str) -> Measurement:
    references, outputs, gold, entry = generation(size, words, " " if tokenize == "13a" else "")
    peer = sacrebleu.BLEU(tokenize=tokenize, references=[references])
    score = scorer(scoring.load("slg", gold, role="guide"), entry)
    score()
    works = (score, lambda: peer.corpus_score(outputs, None))
    rounds = [[time_new_entry(work, references) for work in works] for _ in range(5 if size < 10_000 else 2)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    work = f"Score `slg` or `ees` by BLEU, {size:,} simulated utterances, tokenizer {tokenize}"
    result = f"{ours * 1000:,.0f} ms of processor time, {ours / theirs:.2f}× sacrebleu's corpus score alone"
    return Measurement(work, result, "at most 1.2×", ours <= 1.2 * theirs)


def time_new_entry(work: Callable[[], object], references: list[str]) -> float:
    """Either side may keep its references, but nothing of an entry that it was timed on before."""
    for cached in (Tokenizer13a.__call__, TokenizerZh.__call__, TokenizerRegexp.__call__, split_word):
        cached.cache_clear()
    for reference in references:
        split_words(reference)
    return cpu_seconds(work)


def amfm() -> Iterator[Measurement]:
    *_, gold, entry = generation(3_000, ENGLISH, " ")
    train = File("train.txt", "\n".join(map(" ".join, simulated(13_000, ENGLISH, seed=2))).encode())
    test_set = scoring.load("slg", gold, role="guide", train=train)
    first = once(lambda: scoring.score(test_set, entry))[1]
    result = f"{scoring_time(test_set, entry) * 1000:,.0f} ms; {first:.1f} s the first time, with fitting"
    yield Measurement("Score with AM-FM too, 3,000 simulated utterances and 13,000 for training", result)


def dstc10() -> Iterator[Measurement]:
    folder = DATA / "dstc10"
    test_set = scoring.load(
        "dst-turns", folder / "labels.json.gz", ontology=folder / "ontology.json", options={"values": "all"}
    )
    entry = File("entry.json", gzip.decompress((folder / "entries/teamA11-entry2.json.gz").read_bytes()))
    yield against_parsing("Score `dst-turns`, a DSTC10 entry of 6,588 turns", test_set, entry)


def frames() -> Measurement:
    folder = DATA / "tasks" / "sgd"
    test_set = scoring.load("dst-frames", folder / "gold.json.gz", ontology=folder / "schema.json")
    entry = File("entry.json", gzip.decompress((folder / "entries/high-noise.json.gz").read_bytes()))
    return against_parsing(
        f"Score `dst-frames`, an entry of {len(test_set.items):,} user turns", test_set, entry
    )


def baselines() -> Iterator[Measurement]:
    nlpcc, tour = DATA / "nlpcc2018", DATA / "tour"
    learned = {"train": nlpcc / "corpus.train.txt", "dictionaries": nlpcc / "slot-dictionaries"}
    for task, gold, options, metrics in [
        ("intent", nlpcc / "corpus.test.txt", learned, ["f1_nlpcc", "accuracy"]),
        ("intent-slots", nlpcc / "corpus.test.txt", learned, ["utterance_accuracy", "f1_nlpcc", "slot_f1"]),
        ("dst-segments", tour / "gold", {}, ["f1_s2", "accuracy_s2", "f1_s1", "accuracy_s1"]),
    ]:
        test_set = scoring.load(task, gold, ontology=gold.parent / "ontology.json", **options)
        entry, took = once(lambda test_set=test_set: scoring.baseline(test_set))
        (score,) = scoring.score(test_set, entry)
        values = ", ".join(f"`{metric}` {score.metrics[metric]:.4f}" for metric in metrics)
        yield Measurement(f"Baseline for `{task}` on {gold.parent.name}", f"{values}; in {took:.1f} s")


def once(work: Callable[[], object]) -> tuple:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
