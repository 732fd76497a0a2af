import json

import pytest

import scoring
from tests.scoring.small import file
from tests.support.reference import DATA, needs_reference_data


@needs_reference_data
@pytest.mark.parametrize(
    ("path", "task"),
    [
        ("tasks/relatedness/gold.csv.gz", "regression"),
        ("tasks/retrieval/qrels.txt", "ranking"),
        ("tasks/responses/gold.csv.gz", "generation"),
        ("tasks/emotions/gold", "multilabel"),
        ("tasks/sgd/gold.json.gz", "dst-frames"),
        ("nlpcc2018/corpus.test.txt", "intent-slots"),
        ("dstc10/labels.json.gz", "dst-turns"),
        ("tasks/dstc9/labels.json.gz", "custom"),
        ("tour/gold", "dst-segments"),
    ],
)
def test_released_gold_gets_its_own_task_first(path, task):
    assert scoring.propose_tasks(DATA / path)[0] == task


@pytest.mark.parametrize(
    ("gold", "task"),
    [
        ("text,label\na b,1\nc d,0\ne f,1\n", "classification"),
        ("id,label\n1,高兴\n2,难过\n3,生气\n", "classification"),
        ("text,intent\na b,stop\nc d,go\ne f,go\n", "intent"),
        ("text,rating\na b,1\nc d,5\ne f,1\n", "regression"),
        ("text;label\na b;0,5\nc d;1,25\ne f;1\n", "regression"),
        ("id,text,cluster\n1,a,x\n2,b,x\n", "clustering"),
        ('{"query": "a", "relevant": ["d1", "d2"]}\n{"query": "b", "relevant": ["d3"]}', "ranking"),
        ("Yes, it is open.\nNo, it is not so.\nWe close at nine today.\n", "generation"),
        ("source,target\nI want a song,我想听一首好听的歌\nIt rains today,今天的雨下得很大\n", "generation"),
        ("source,reference,tags\nja gut,Yes it is fine,[]\nnein,No it is not,['formality']\n", "generation"),
        ("source,ref1,ref2\nchat,cat,puss\nchien,dog,hound\n", "generation"),
    ],
)
def test_the_labels_point_to_the_task(gold, task):
    assert scoring.propose_tasks(file(gold))[0] == task


def test_records_that_no_task_reads_whole_get_only_your_own_program():
    records = [{"target": False}, {"target": True, "knowledge": [{"doc": 1}], "response": "It is so."}] * 5
    assert scoring.propose_tasks(file(json.dumps(records))) == ["custom"]
    texts = [{"text": f"a {n}", "target": n % 2, "votes": [{"by": 1}]} for n in range(10)]
    assert "custom" not in scoring.propose_tasks(file(json.dumps(texts)))


def test_joined_classes_are_no_intents():
    assert scoring.propose_tasks(file('text,intent\na,"joy,love"\nb,joy\nc,love\n')) == ["multilabel"]


def test_the_chosen_column_decides():
    gold = file("text,mood,weight\na,sad,0.5\nb,glad,0.25\nc,sad,1\n")
    assert scoring.propose_tasks(gold, {"label": "mood"})[0] == "classification"
    assert scoring.propose_tasks(gold, {"label": "weight"})[0] == "regression"


@pytest.mark.parametrize("data", [b"", b"\0\1", b"PK\x03\x04 cut", b"{", b"[[[", b"[]", b'""\n""'])
def test_a_broken_file_fits_nothing(data):
    assert scoring.propose_tasks(file(data)) == []
