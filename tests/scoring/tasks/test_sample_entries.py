import pytest

from scoring.files import File
from scoring.tasks.base import Options
from scoring.testset import TestSet

SESSIONS = b"1\tplay jazz\tplay\tplay <style>jazz</style>\n1\tstop it\tstop\tstop it\n"
FLAT = b"text,label\nplay jazz,play\nstop it,stop\n"
STATES = b'[{"dialogue_id": "a", "turn_id": 0, "state": {"hotel": {"area": "north"}}}]'


@pytest.mark.parametrize(
    ("task", "gold", "named"),
    [
        ("intent", FLAT, {"intent": "guess"}),
        ("intent", FLAT, {"id": "key", "intent": "output.name"}),
        ("intent", SESSIONS, {"intent": "3"}),
        ("intent", FLAT, {"intent": "6", "id": "2"}),
        ("intent-slots", SESSIONS, {"intent": "guess", "slots": "markup"}),
        ("dst-turns", STATES, {"state": "output.belief", "session": "talk", "turn": "step"}),
    ],
)
def test_the_sample_entry_has_the_columns_that_the_track_names(task, gold, named):
    test_set = TestSet.load(task, File("gold", gold), Options(entry_columns=named))
    sample = test_set.sample_entry()
    assert all(name.encode() in sample.data for name in named.values() if not name.isdecimal())
    assert not any(test_set.read(sample).labels)
