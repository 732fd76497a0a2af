"""Regression, clustering, ranking and generation give what the usual libraries give."""

import json

import jiwer
import numpy as np
import pytest
import pytrec_eval
import sacrebleu
from hypothesis import assume, given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import scoring
from tests.scoring.small import load, quick, scored
from tests.support.library_metrics import LIBRARY
from tests.support.outputs import table
from tests.support.reference import DATA, needs_reference_data

TREC_NAMES = {"mrr": "recip_rank", "map": "map", "ndcg_10": "ndcg_cut_10"}
TREC_NAMES |= {f"recall_{k}": f"recall_{k}" for k in (1, 5, 10)}


def metrics(task, gold, predicted):
    ids = [f"q{row}" for row in range(len(gold))]
    test_set = load(task, table("gold.csv", id=ids, label=gold))
    return test_set, scored(test_set, table("entry.csv", id=ids[::-1], prediction=predicted[::-1])).metrics


@needs_reference_data
@pytest.mark.parametrize("folder", ["relatedness", "intent-clusters", "retrieval", "responses"])
def test_released_tasks_give_their_expected_results(folder):
    path = DATA / "tasks" / folder
    [expected] = json.loads((path / "expected.json").read_text())
    _, task, _, gold, *more = expected["args"]
    test_set = scoring.load(task, path / gold, gold_columns=dict(pair.split("=") for pair in more[1::2]))
    for name, entry in expected["entries"].items():
        [score] = scoring.score(test_set, path / name)
        assert {key: score.metrics[key] for key in entry["metrics"]} == pytest.approx(
            entry["metrics"], abs=1e-9
        )


NUMBERS = st.integers(-3, 3).map(float) | st.floats(-1e4, 1e4).map(lambda number: round(number, 3))


@quick
@given(st.lists(st.tuples(NUMBERS, NUMBERS), min_size=2, max_size=9))
def test_regression(pairs):
    gold, predicted = zip(*pairs, strict=True)
    ours = metrics("regression", gold, predicted)[1]
    is_flat = min(len(set(gold)), len(set(predicted))) == 1
    for name, value in ours.items():
        is_undefined = is_flat and name in ("pearson", "spearman")
        assert value == (None if is_undefined else pytest.approx(LIBRARY[name](gold, predicted), abs=1e-9))


@quick
@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "b", "音乐", "d e"]), st.integers(-1, 4)), min_size=1, max_size=9
    )
)
def test_clustering(pairs):
    gold, predicted = zip(*pairs, strict=True)
    ours = metrics("clustering", gold, predicted)[1]
    assert ours == pytest.approx({name: LIBRARY[name](gold, predicted) for name in ours}, abs=1e-9)


def by_query(numbers):
    documents = st.dictionaries(
        st.sampled_from([*"abcdefghijkl", "A", "10", "9", "é", "文"]), numbers, min_size=1
    )
    return st.dictionaries(st.sampled_from(["q1", "q2", "3", "4"]), documents, min_size=1)


@quick
@given(by_query(st.integers(0, 3)), by_query(st.integers(-4, 4).map(lambda score: score / 2)), st.booleans())
def test_ranking(qrels, run, as_json):
    assume(qrels.keys() & run.keys())
    gold = "".join(f"{query} 0 {name} {grade}\n" for query in qrels for name, grade in qrels[query].items())
    entry = sorted(
        f"{name}|{query}\tQ0  {name} 0 {run[query][name]} x\r\n" for query in run for name in run[query]
    )
    files = (qrels, run) if as_json else (gold, "".join(line.partition("|")[2] for line in entry))
    found = pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank", "map", "ndcg_cut.10", "recall.1,5,10"})
    rows = found.evaluate(run).values()
    theirs = {name: sum(row[other] for row in rows) / len(qrels) for name, other in TREC_NAMES.items()}
    assert scored(load("ranking", files[0]), files[1]).metrics == pytest.approx(theirs)


class Split:
    def __init__(self, split):
        self.tokenize = split


LANGUAGES = {
    "english": (
        ["the", "The", "cat's", "sat,", "a", "3.50", "well-known", "?", '"no"', "&amp;"],
        " ",
        "13a",
        None,
    ),
    "russian": (
        ["кот", "Кот", "сидит", "на", "окне", "и"],
        " ",
        "13a",
        Split(lambda text: text.lower().split()),
    ),
    "hindi": (["बिल्ली", "बैठी", "है", "पर"], " ", "13a", Split(str.split)),
    "chinese": (list("我想听一首歌"), "", "zh", Split(list)),
    "japanese": (list("ねこがいるテスト"), "", "char", Split(list)),
}


@pytest.mark.parametrize("language", LANGUAGES)
@quick
@given(data=st.data())
def test_generation(language, data):
    words, space, tokenize, splitter = LANGUAGES[language]
    filled, text = (st.lists(st.sampled_from(words), min_size=n, max_size=9).map(space.join) for n in (1, 0))
    several = data.draw(st.integers(1, 3))
    rows = data.draw(
        st.lists(st.tuples(text, st.lists(filled, min_size=1, max_size=several)), min_size=1, max_size=6)
    )
    outputs, references = zip(*rows, strict=True)
    ours = metrics("generation", references, outputs)[1]

    streams = [[own[at] if at < len(own) else None for own in references] for at in range(several)]
    theirs = {
        "bleu": sacrebleu.corpus_bleu(outputs, streams, tokenize=tokenize).score / 100,
        "chrf": sacrebleu.corpus_chrf(outputs, streams).score / 100,
        "chrf_pp": sacrebleu.corpus_chrf(outputs, streams, word_order=2).score / 100,
        "exact_match": np.mean([output in own for output, own in rows]),
    }
    rouge = RougeScorer(["rouge1", "rouge2", "rougeL"], tokenizer=splitter)
    scores = [rouge.score_multi(own, output) for output, own in rows]
    theirs |= {f"rouge_{n.lower()}": np.mean([one[f"rouge{n}"].fmeasure for one in scores]) for n in "12L"}
    rate = jiwer.wer if space else jiwer.cer
    nearest = [min(own, key=lambda reference: rate(reference, output)) for output, own in rows]
    assert ours == pytest.approx(theirs | {"wer": rate(nearest, list(outputs))}, abs=1e-9)
