import json
import random

import pytest
import pytrec_eval

import scoring
from scoring.files import File
from scoring.problems import InputError


def score(gold, entry, **options):
    test_set = scoring.load("ranking", File("qrels.txt", gold.encode()), options=options)
    return scoring.score(test_set, File("run.txt", entry.encode()))[0].metrics


def test_the_second_field_of_trec_files_may_be_any_word():
    qrels = "1 4.5 a 0\n1 5 b 1\n2 0.5 c 1\n"
    run = "1 NF a 1 0.9 x\n1 AF b 2 0.8 x\n2 NF c 1 0.7 x\n"
    assert score(qrels, run)["mrr"] == (1 / 2 + 1) / 2


def test_ranks_decide_only_where_all_scores_are_the_same():
    run = "1 Q0 a 1 0.0 x\n1 Q0 b 2 0.0 x\n1 Q0 c 3 {} x\n"
    assert score("1 0 a 1\n", run.format(0))["mrr"] == 1
    assert score("1 0 a 1\n", run.format(-1))["mrr"] == 1 / 2


@pytest.mark.parametrize("size", [3, 5])
def test_a_list_of_numbered_documents_per_line_is_no_trec_run(size):
    lists = {"q1": [12, 7, 33, 4, 9], "q2": [12, 8, 3, 5, 6]}
    entry = "".join(f"{query}\t{' '.join(map(str, own[:size]))}\n" for query, own in lists.items())
    assert score("q1 0 12 1\nq2 0 3 1\n", entry)["mrr"] == (1 + 1 / 3) / 2


def test_metrics_at_other_cutoffs_equal_trec_evals():
    draw = random.Random(0)
    queries = [f"q{number}" for number in range(30)]
    qrels = {q: {f"d{d}": draw.randrange(4) for d in draw.sample(range(30), 8)} for q in queries}
    run = {q: {f"d{d}": float(-at) for at, d in enumerate(draw.sample(range(30), 15))} for q in queries}
    found = score(
        "".join(f"{q} 0 {d} {grade}\n" for q in queries for d, grade in qrels[q].items()),
        "".join(f"{q} Q0 {d} {-value:.0f} {value} x\n" for q in queries for d, value in run[q].items()),
        cutoffs="3, 100",
    )
    names = {"map": "map_cut", "ndcg": "ndcg_cut", "precision": "P", "recall": "recall"}
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank", *(f"{n}.3,100" for n in names.values())})
    rows = list(evaluator.evaluate(run).values())
    for depth in (3, 100):
        wanted = {f"{own}_{depth}": [row[f"{name}_{depth}"] for row in rows] for own, name in names.items()}
        wanted[f"mrr_{depth}"] = [row["recip_rank"] * (row["recip_rank"] >= 1 / depth) for row in rows]
        assert {name: found[name] for name in wanted} == pytest.approx(
            {name: sum(values) / len(rows) for name, values in wanted.items()}
        )


@pytest.mark.parametrize("cutoffs", ["0", "1,000", "ten", "2.5", "-3", "12345678", "1 " * 11])
def test_cutoffs_that_are_no_ranks_are_refused(cutoffs):
    with pytest.raises(InputError, match="There are no cutoffs"):
        score("q1 0 a 1\n", "q1 Q0 a 1 1 x\n", cutoffs=cutoffs)


def test_one_cutoff_may_be_a_number_as_in_a_bundle():
    assert score("q1 0 a 1\n", "q1 Q0 a 1 1 x\n", cutoffs=4)["precision_4"] == 1 / 4


@pytest.mark.parametrize("lowest", [1, 2, "3"])
def test_metrics_from_a_lowest_grade_equal_trec_evals(lowest):
    draw = random.Random(0)
    queries = [f"q{number}" for number in range(30)]
    qrels = {q: {f"d{d}": draw.randrange(4) for d in draw.sample(range(20), 4)} for q in queries}
    run = {q: {f"d{d}": draw.random() for d in draw.sample(range(20), 15)} for q in queries}
    assert any(max(grades.values()) == 1 for grades in qrels.values())
    found = score(json.dumps(qrels), json.dumps(run), lowest_grade=lowest, cutoffs=5)
    names = {"mrr": "recip_rank", "map": "map", "map_5": "map_cut_5", "ndcg_10": "ndcg_cut_10"}
    names |= {"precision_5": "P_5", "recall_10": "recall_10"}
    rows = pytrec_eval.RelevanceEvaluator(qrels, set(names.values()), int(lowest)).evaluate(run).values()
    assert {own: found[own] for own in names} == pytest.approx(
        {own: sum(row[name] for row in rows) / len(queries) for own, name in names.items()}
    )


@pytest.mark.parametrize("lowest", [0, -1, 1.5, "two", 1001])
def test_a_lowest_grade_that_is_no_grade_is_refused(lowest):
    with pytest.raises(InputError, match="There is no lowest_grade"):
        score("q1 0 a 1\n", "q1 Q0 a 1 1 x\n", lowest_grade=lowest)


def test_gold_that_never_reaches_the_lowest_grade_gets_a_warning():
    def warnings(qrels):
        return scoring.load("ranking", File("qrels.txt", qrels), options={"lowest_grade": 2}).warnings

    assert "no document of grade 2" in str(*warnings(b"q1 0 a 1\nq2 0 b 1\n"))
    assert not warnings(b"q1 0 a 1\nq2 0 b 2\n")


def test_recall_by_depth_counts_from_the_lowest_grade():
    test_set = scoring.load("ranking", File("qrels.txt", b"q 0 a 1\nq 0 b 2\n"), options={"lowest_grade": 2})
    study = scoring.study(test_set, [File("run.txt", b"q Q0 a 1 2 x\nq Q0 b 2 1 x\n")])
    assert list(scoring.analyse("recall_by_depth", study).table["recall"][:2]) == [0, 1]
