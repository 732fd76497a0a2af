"""Facts that rule each other out are found without trying all pairs."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.tasks import task_class
from scoring.tasks.base import Task
from tests.support import dialogues, simulators

NAMES = st.sampled_from("abc")
TAGS = st.builds(
    lambda start, size, name: ("tag", str(start), str(start + size), name, ""),
    st.integers(0, 30),
    st.integers(1, 9),
    NAMES,
)
FRAMES = st.tuples(st.sampled_from(["intent", "request"]), NAMES, NAMES) | st.tuples(
    st.sampled_from(["value", "spelling"]), NAMES, NAMES, NAMES
)
CASES = {
    "slu": (dialogues.load("slu", *dialogues.simulated()).task, TAGS | st.tuples(st.just("act"), NAMES)),
    "dst-frames": (simulators.frames().task, FRAMES),
}


@pytest.mark.parametrize("name", CASES)
@given(data=st.data())
def test_the_search_finds_what_all_pairs_would(name, data):
    task, fact = CASES[name]
    assert task_class(name).find_conflict is not Task.find_conflict
    facts = sorted(data.draw(st.sets(fact, max_size=6)))
    found = task.find_conflict(facts)
    assert bool(found) == any(task.conflict(*pair) for pair in combinations(facts, 2))
    assert not found or task.conflict(*found)
