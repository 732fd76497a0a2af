"""The files of regression, ranking, clustering and generation, as people write them."""

import json
import unicodedata

import pytest

import scoring
from tests.scoring.small import file, load, refused, scored
from tests.support import outputs

NUMBERS = "id,text,score\na,one,1\nb,two,2.5\nc,three,4\n"
QRELS = "q1 0 a 2\nq1 0 b 1\nq1 0 x 0\nq2 0 c 1\n"
TEXTS = ['Yes, it is "open".', "No; sorry, it is not.", "Well, maybe, at 9."]


@pytest.mark.parametrize(
    "entry",
    [
        "id;prediction\nc;4\nb;2,5\na;1,0\n",
        "1\n2.5\n4e0\n",
        {"a": 1, "b": 2.5, "c": "4"},
        [1, 2.5, 4],
        [1.0, 2.5, 4],
    ],
)
def test_numbers_in_any_layout(entry):
    assert scored(load("regression", NUMBERS), entry).metrics["rmse"] == 0


@pytest.mark.parametrize("cell", ["", "NaN", "inf", "1e300", "high", '"1,234"', "50%"])
def test_what_is_no_number_is_refused_with_its_line(cell):
    message = refused(scored, load("regression", NUMBERS), f"id,score\na,1\nb,{cell}\nc,3\n")
    assert "not numbers (line 3" in message


def test_a_number_that_is_left_out_counts_as_the_worst_in_the_golds_range():
    assert scored(load("regression", NUMBERS, partial=True), "id,score\nb,2.5\n").metrics["mae"] == 2


def test_numbers_that_are_shifted_by_a_row_are_refused():
    test_set = load("regression", outputs.small("regression", size=200)[0])
    values = [f"{value + 0.01}\n" for value in test_set.gold]
    assert scored(test_set, "".join(values)).metrics["pearson"] == pytest.approx(1)
    assert "shifted" in refused(scored, test_set, "".join([*values[1:], "0.5\n"]))


@pytest.mark.parametrize(
    "gold",
    [
        QRELS,
        QRELS.replace(" ", "\t").replace("\n", "\r\n").encode("utf-16"),
        "query-id\tcorpus-id\tscore\nq1\ta\t2\nq2\tc\t1\nq1\tb\t1\n",
        {"q1": {"a": 2, "b": 1}, "q2": {"c": 1}},
        [{"id": "q1", "relevant": {"a": 2, "b": 1, "x": 0}}, {"id": "q2", "relevant": {"c": 1}}],
    ],
)
@pytest.mark.parametrize(
    "entry",
    [
        "q1 Q0 b 1 3 me\nq2 Q0 y 1 9 me\nq1 Q0 a 2 2 me\n\nq2 Q0 c 2 1 me",
        "qid,doc_id,rank\nq1,a,2\nq1,b,1\nq2,y,1\nq2,c,2\n",
        "query_id;doc_id;prediction\nq1;a;0,2\nq1;b;0,3\nq2;y;1\nq2;c;-1\n",
        "id,ranking\nq2,y c\nq1,b a\n",
        "id,prediction\nq2,y|c\nq1,\"['b', 'a']\"\n",
        {"q1": ["b", "a"], "q2": ["y", "c"]},
        {"q1": {"a": 1, "b": 2.5}, "q2": {"y": 0, "c": -1}},
        '{"id": "q1", "label": ["b", "a"]}\n{"id": "q2", "label": ["y", "c"]}\n',
    ],
)
def test_rankings_in_any_layout(gold, entry):
    metrics = scored(load("ranking", gold), entry).metrics
    assert (metrics["mrr"], metrics["ndcg_10"]) == pytest.approx((0.75, 0.745324), abs=1e-6)


@pytest.mark.parametrize("entry", ["q1 Q0 a 1 1 me\n", "id,label\nq1,a\n"])
def test_a_query_that_is_left_out_scores_nothing(entry):
    result = scored(load("ranking", QRELS), entry)
    assert result.metrics["mrr"] == 0.5
    assert "covers 1 of 2" in str(result.entry.warnings[0])


def test_scores_outrank_ranks_with_a_warning():
    result = scored(load("ranking", QRELS), "q1 Q0 x 1 0.1 me\nq1 Q0 a 2 0.2 me\nq2 Q0 c 1 1 me\n")
    assert result.metrics["mrr"] == 1
    assert "disagree" in str(result.entry.warnings[0])


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("q1 Q0 a 1 2 me\nq1 Q0 a 2 1 me\n", "twice for a query (line 2"),
        ("q1 Q0 a 1 2 me\n\nq1 Q0 b c 2 1 me\n", "6 fields of a TREC file (line 3"),
        ("q1 Q0 a 1 2 me\nq1 Q0 b 2 nan me\n", "not numbers (line 2"),
        ("q7 Q0 a 1 2 me\n", "not in the test set"),
        ("qid,doc_id,label,score\nq1,a,1,0.5\n", "several columns"),
        ({"q1": ["a", "a"], "q2": []}, "twice"),
        ('{"id": "q1", "task_label": ["a", ["a", 2]]}', "twice"),
        ({"q1": [["a", 1], None], "q2": []}, "no lists"),
    ],
)
def test_bad_rankings_are_refused(entry, cause):
    assert cause in refused(scored, load("ranking", QRELS), entry)


def test_the_gold_is_a_perfect_ranking_and_fusion_combines_two():
    test_set = load("ranking", QRELS)
    assert (
        scored(test_set, QRELS).metrics["ndcg_10"]
        == scored(test_set, test_set.gold_file()).metrics["map"]
        == 1
    )
    entries = [file({"q1": [first, "a"], "q2": [first, "c"]}, first) for first in "xy"]
    assert scoring.ensemble(test_set, entries).metrics["mrr"] == 1


def test_an_item_without_a_cluster_is_refused():
    assert "no cluster (line 3" in refused(
        scored, load("clustering", "id,cluster\na,x\nb,y\n"), "id,cluster\na,1\nb,\n"
    )


@pytest.mark.parametrize("gold", ["\n".join(TEXTS), outputs.table("gold.txt", id=[1, 2, 3], reference=TEXTS)])
@pytest.mark.parametrize(
    ("entry", "right"),
    [
        ("\r\n".join([*TEXTS, "", ""]), 3),
        ("\n".join(["prediction", *TEXTS]), 3),
        (f"\n{TEXTS[1]}\n\n", 1),
        (TEXTS, 3),
        ([{"id": n + 1, "output": [text]} for n, text in enumerate(TEXTS)], 3),
        ("".join(f"{n + 1}\t{text}\n" for n, text in enumerate(TEXTS)), 3),
    ],
)
def test_texts_keep_their_commas_quotes_and_empty_lines(gold, entry, right):
    assert scored(load("generation", gold), entry).metrics["exact_match"] == pytest.approx(right / 3)


@pytest.mark.parametrize(
    "gold",
    [
        "id,source,reference1,reference2\na,un chat,a cat,one cat\nb,un chien,a dog,\n",
        json.dumps(
            [
                {"id": "a", "source": "un chat", "references": ["a cat", "one cat"]},
                {"id": "b", "source": "un chien", "references": ["a dog"]},
            ]
        ),
    ],
)
def test_several_references_are_all_right_and_none_is_handed_out(gold):
    first = load("generation", gold)
    for test_set in (first, load("generation", gold, declaration=first.declaration)):
        assert scored(test_set, "one cat\na dog\n").metrics["wer"] == 0
        assert b"cat" not in test_set.inputs_file().data
        assert "several texts" in refused(scored, test_set, {"a": ["a cat", "one cat"], "b": ["a dog"]})


def test_bad_texts_are_refused():
    assert "no reference (line 2" in refused(load, "generation", "a cat\n\na dog\n")
    test_set = load("generation", "a cat\na dog\n")
    assert "20,000 characters" in refused(scored, test_set, "a\n" + "b " * 10_001)
    assert "UTF-8" in refused(scored, test_set, "un café\nété\n".encode("cp1252"))
    assert "no column of labels" in refused(scored, test_set, "id\n1\n2\n")
    assert "3 predictions for 2 items" in refused(scored, test_set, "a\nb\nc\n")


def test_accents_count_the_same_however_they_are_stored():
    gold = "un café très serré\n한국어 문장 하나 더\n"
    metrics = scored(load("generation", gold), unicodedata.normalize("NFD", gold)).metrics
    assert metrics == pytest.approx(dict.fromkeys(metrics, 1) | {"wer": 0})


def test_the_tokenizer_can_be_chosen():
    default, spaces = (
        load("generation", "我想听一首歌\n", options={"tokenize": name}) for name in ("", "none")
    )
    assert (
        scored(default, "我想听一首\n").metrics["bleu"] > scored(spaces, "我想听一首\n").metrics["bleu"] == 0
    )


TOPICS = {"weather": "rain snow wind", "music": "jazz song piano", "travel": "train ticket hotel"}


@pytest.mark.parametrize(
    ("task", "metric"),
    [("regression", "pearson"), ("clustering", "ari"), ("ranking", "mrr"), ("generation", "exact_match")],
)
def test_baselines_learn_an_easy_task(task, metric):
    def labelled(marks):
        rows = [
            (f"{words} {mark}", at if task == "regression" else topic)
            for at, (topic, words) in enumerate(TOPICS.items())
            for mark in marks
        ]
        texts, labels = zip(*rows, strict=True)
        return outputs.table("gold.csv", text=texts, label=labels)

    test_set = load(task, labelled("abc"), train=labelled("xyz"))
    assert scored(test_set, scoring.baseline(test_set)).metrics[metric] > 0.95
    assert "holds the test set" in refused(
        scoring.baseline, load(task, labelled("abc"), train=labelled("abc"))
    )
