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


def test_a_test_set_with_sessions_has_no_gold_file():
    for test_set in (tracking(), load("intent", SESSIONS)):
        with pytest.raises(ValueError, match="sessions"):
            test_set.gold_file()
