import gzip

import numpy as np
import pytest

from scoring.files import File
from scoring.formats.facts import holds_facts
from tests.scoring.small import FLAT, ONTOLOGY, SESSIONS, file, load, refused, scored, tracking

STATES = [{"user": text, "state": {"a": {"b": text}}} for text in ("up", "down", "left")]
CASES = {
    "named columns": (
        "intent",
        "said,y,lang\nhi,NONE,en\nhalt,stop,en\nspiel,play,de\n",
        {"ontology": ONTOLOGY, "gold_columns": {"text": "said", "intent": "y"}},
        "id,intent\nu3,stop\nu2,NONE\nu1,go\n",
    ),
    "spans": (
        "intent-slots",
        "text,intent,tags\nto york,Go,O B-city\nhi,Greet,O\nyork york,Go,B-city O\n",
        {},
        "intent,tags\ngo,O B-city\ngo,O B-city\ngreet,O\n",
    ),
    "states": ("dst-turns", STATES, {}, [{"a": {"b": "left"}}, {}, {"a": {"b": "down"}}]),
}


@pytest.mark.parametrize(("task", "gold", "options", "entry"), CASES.values(), ids=CASES)
def test_entries_for_a_disguised_test_set_score_the_same_against_its_gold_file(task, gold, options, entry):
    disguised = load(task, gold, **options).take(np.array([2, 0, 1])).renamed(["u1", "u2", "u3"])
    released = disguised.gold_file()
    again = load(task, File("gold.gz", gzip.compress(released.data)), **options)
    online, offline = scored(disguised, entry), scored(again, entry)
    assert (offline.metrics, offline.breakdowns) == (online.metrics, online.breakdowns)
    assert any(0 < value < 1 for value in offline.metrics.values())
    assert (again.gold_file(), again.inputs_file()) == (released, disguised.inputs_file())
    assert list(again.read(released).labels) == list(disguised.gold)


def test_a_gold_file_serves_its_own_task_alone_and_is_not_taken_for_saved_output():
    released = load("intent", FLAT).gold_file()
    assert "not a fact of this task" in refused(load, "dst-turns", released)
    assert "log.json" in refused(load, "dst-segments", released)
    assert "twice" in refused(load, "intent", file(released.data * 2))
    assert not holds_facts(released)


def test_a_table_with_sessions_has_a_gold_file_but_a_corpus_has_none():
    test_set = load("intent", SESSIONS)
    again = load("intent", test_set.gold_file())
    assert (again.items.ids, list(again.gold)) == (test_set.items.ids, list(test_set.gold))
    assert scored(again, SESSIONS).metrics["accuracy"] == 1
    with pytest.raises(ValueError, match="sessions"):
        tracking().gold_file()


@pytest.mark.parametrize("second", ["hypothesis", "aspect"])
def test_the_inputs_file_with_a_label_added_scores_against_a_gold_file_with_several_inputs(second):
    test_set = load("classification", f"id,text,{second},label\na,it rains,wet,yes\nb,it snows,warm,no\n")
    entry = f"id,text,{second},label\nb,it snows,warm,yes\na,it rains,wet,yes\n"
    again = load("classification", test_set.gold_file())
    assert scored(again, entry).metrics == scored(test_set, entry).metrics
    assert again.fingerprints == test_set.fingerprints


def test_an_entry_needs_no_intents_against_a_gold_file_of_slots_alone():
    gold = "id,text,slots\na,to york,O B-city\nb,hi,O\n"
    assert scored(load("intent-slots", load("intent-slots", gold).gold_file()), gold).metrics["span_f1"] == 1


@pytest.mark.parametrize(
    ("task", "gold", "entry"),
    [
        (
            "multilabel",
            "id,text,joy,fear,anger\na,yes,1,0,0\nb,oh,0,1,0\nc,well,1,1,0\n",
            "id,joy,fear,anger\na,1,0,1\nb,0,1,1\nc,1,0,0\n",
        ),
        (
            "tagging",
            "id,text,intent,tags\na,to york,go,O B-city\nb,hi you,greet,O O\n",
            "id,text,intent,tags\na,to york,go,O B-city\nb,hi you,go,B-city O\n",
        ),
    ],
    ids=["a class that no item has", "a private column that the entry has too"],
)
def test_a_gold_file_reads_entries_as_its_table_did(task, gold, entry):
    test_set = load(task, gold)
    again = load(task, test_set.gold_file())
    assert scored(again, entry).metrics == scored(test_set, entry).metrics
    assert again.declaration is None
