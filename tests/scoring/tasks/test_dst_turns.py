import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.files import File
from scoring.problems import InputError
from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.support.dialogues import as_file, scores
from tests.support.reference import DATA, expected, needs_reference_data

STATES = [
    {"hotel": {"area": ["north"]}},
    {"hotel": {"area": ["north"], "book": {"day": ["friday"]}}},
    {"taxi": {"to": ["airport", "quay"]}},
    {},
]
ALL = {"values": "all"}
KEYS = [("d1", 1), ("d1", 3), ("d2", 1), ("d2", 3)]
SLOTS = ["hotel/area", "hotel/book/day", "hotel/stars", "taxi/to"]


def records(states=STATES, field="state"):
    return [
        {"dialogue_id": dialogue, "turn_id": turn, "user": f"turn {turn} of {dialogue}", field: state}
        for (dialogue, turn), state in zip(KEYS, states, strict=True)
    ]


def json_lines(values):
    return File("entry.jsonl", "\r\n".join(map(json.dumps, values)).encode("utf-8-sig"))


def load(gold, ontology=None, **options):
    return TestSet.load(
        "dst-turns", as_file(gold), Options(ontology and as_file(ontology), options=ALL, **options)
    )


@needs_reference_data
def test_dstc10_entries_get_their_published_scores():
    folder, published = DATA / "dstc10", expected("dstc10")["entries"]
    options = Options(File.read(folder / "ontology.json"), options=ALL)
    test_set = TestSet.load("dst-turns", File.read(folder / "labels.json.gz"), options)
    assert len(published) == 20
    for name, entry in published.items():
        accuracy = scores(test_set, File.read(folder / "entries" / name))["joint_goal_accuracy"]
        assert accuracy == pytest.approx(entry["metrics"]["joint_goal_accuracy"], abs=1e-9)


LAYOUTS = {
    "list": as_file(STATES),
    "lines": json_lines(STATES),
    "records": as_file(records()),
    "records in lines": json_lines(records()),
    "lists by dialogue": as_file({"d1": STATES[:2], "d2": STATES[2:]}),
    "records by dialogue": as_file(
        {"d1": [{"state": s} for s in STATES[:2]], "d2": [{"state": s} for s in STATES[2:]]}
    ),
    "turns by dialogue": as_file({"d1": {"1": STATES[0], "3": STATES[1]}, "d2": {"1": STATES[2], "3": {}}}),
}


@pytest.mark.parametrize("file", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_works_as_gold_and_as_entry(file):
    assert set(scores(load(records()), file).values()) == {1}
    test_set = TestSet.load("dst-turns", file, Options(options=ALL))
    assert set(scores(test_set, file).values()) == {1}
    assert scores(test_set, test_set.sample_entry())["joint_goal_accuracy"] == 1 / 4
    unlabelled = TestSet.unlabelled("dst-turns", test_set.inputs_file())
    assert list(unlabelled.read(file).labels) == list(test_set.gold)


def test_records_may_come_in_any_order_and_live_turns_never_do():
    assert scores(load(records()), as_file(records()[::-1]))["joint_goal_accuracy"] == 1
    assert [turn.id for turn in load(records()[::-1]).turns()] == ["d2:1", "d2:3", "d1:1", "d1:3"]


def test_a_case_worked_on_paper():
    entry = [{"hotel": {"area": "north", "stars": 4}}, STATES[1], {"taxi/to": ["quay"]}, {"taxi": {"to": []}}]
    test_set = load(STATES, {"slots": SLOTS})
    counts = test_set.count(test_set.read(as_file(entry)).labels)
    assert test_set.metrics(counts) == pytest.approx(
        {"joint_goal_accuracy": 2 / 4, "slot_accuracy": 14 / 16}
        | dict.fromkeys(["slot_precision", "slot_recall", "slot_f1"], 4 / 5)
    )
    domains = test_set.breakdowns(counts)["domain"]
    assert [(row["domain"], row["accuracy"], row["recall"]) for row in domains] == [
        ("hotel", 0.5, 1),
        ("taxi", 0, 0.5),
    ]
    assert scores(load(STATES), as_file(entry))["slot_accuracy"] == pytest.approx(11 / 12)


def test_the_ontology_says_how_values_are_compared_and_which_slots_count():
    ontology = {
        "slots": ["stars", "area"],
        "ignore_case": True,
        "aliases": {"Four": "4", "not mentioned": ""},
    }
    entry = as_file([{"stars": [" FOUR", 4.0], "area": "Not mentioned", "aera": "x"}])
    test_set = load([{"stars": 4}], ontology)
    assert scores(test_set, entry)["joint_goal_accuracy"] == 1
    assert "'aera', nearest to 'area'" in str(test_set.read(entry).warnings[0])
    assert scores(load([{"stars": 4}], ontology | {"trim": False}), entry)["joint_goal_accuracy"] == 0
    with pytest.raises(InputError, match="nearest to 'ignore_case'"):
        load(STATES, {"ignorecase": True})
    with pytest.raises(InputError, match="fills no slot that counts"):
        load(STATES, {"slots": ["inn-area"]})


def test_values_that_look_the_same_are_the_same():
    assert scores(load([{"name": "Caf\xe9 Z"}]), as_file([{"name": "Cafe\u0301\xa0Z"}]))["slot_f1"] == 1


def test_everything_at_once_scores_poorly():
    everything = dict.fromkeys([*SLOTS, "made/up"], ("north", "friday", "airport", "quay"))
    result = scores(load(STATES), as_file([everything] * 4))
    assert (result["slot_recall"], result["joint_goal_accuracy"], result["slot_accuracy"]) == (1, 0, 0)


def test_the_prediction_is_read_beside_the_gold_and_doubt_is_refused():
    test_set = load(records())
    entry = test_set.read(as_file([r | {"predState": {}} for r in records(field="gold_state")]))
    assert not any(entry.labels)
    assert "'predState'" in entry.notes[0]
    unclear = as_file([r | {"pred_acts": {}, "out": {"best": r["state"]}} for r in records()])
    with pytest.raises(InputError, match="several fields"):
        test_set.read(unclear)
    assert scores(load(records(), entry_columns={"state": "out.best"}), unclear)["slot_f1"] == 1


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (STATES[:3], "3 predictions for 4 items"),
        (records()[1:], "missing .*d1:1"),
        (records() + records()[:1], "twice"),
        (records(field="answer"), "without a state"),
        ([{"text": "hello", "answer": state} for state in STATES], "without a state"),
        ([*records()[:3], {"dialogue_id": "d2", "turn_id": 3}], "element 4"),
        ([*STATES[:3], "none"], "not a JSON object"),
        ([*STATES[:3], {"a": [["b"]]}], "another shape"),
        ([*STATES[:3], json.loads('{"a":' * 12 + "1" + "}" * 12)], "nested"),
    ],
)
def test_faults_are_refused_with_their_cause(entry, cause):
    with pytest.raises(InputError, match=cause):
        load(records()).read(as_file(entry))


def test_a_partial_entry_is_wrong_where_it_is_silent():
    result = scores(load(records(), partial=True), as_file(records()[:3]))
    assert (result["joint_goal_accuracy"], result["slot_accuracy"]) == (3 / 4, 3 / 4)


def test_labels_show_neither_in_the_inputs_nor_in_another_parts_scores():
    rows, entry = np.arange(2), as_file([{"hotel/area": "south", "taxi/to": "quay"}] * 4)

    def seen(states):
        test_set = load([record | {"note": json.dumps(record["state"])} for record in records(states)])
        counts = test_set.count(test_set.read(entry).labels).take(rows)
        return test_set.inputs_file().data, test_set.take(rows).metrics(counts)

    assert b"turn 1 of d1" in seen(STATES)[0]
    assert seen(STATES) == seen([*STATES[:2], {"a": "b"}, {"c": "d"}])


def test_a_disguised_test_set_is_answered_by_its_fresh_ids():
    gold = load([{"text": f"turn {row}", "state": state} for row, state in enumerate(STATES)])
    test_set = gold.take(np.array([2, 0, 3, 1])).renamed(list("wxyz"))
    entry = [{"id": name, "state": state} for name, state in zip("xzwy", STATES, strict=True)]
    assert scores(test_set, as_file(entry))["joint_goal_accuracy"] == 1


def test_a_live_answer_gives_a_state():
    test_set = load(records())
    assert test_set.read_answer(1, {"state": STATES[1]}) == (test_set.gold[1], [])
    with pytest.raises(InputError, match='no "state"'):
        test_set.read_answer(1, STATES[1])


NAMES = st.sampled_from(["state", "pred", "dialogue_id", "turn_id", "id", "text", "0", "d1", "", "slots"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | NAMES | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(VALUES | st.lists(st.dictionaries(NAMES, VALUES), min_size=1, max_size=2))
def test_any_json_is_scored_within_range_or_refused(value):
    test_set = load(records()[:1])
    for file in (as_file(value), json_lines(value if isinstance(value, list) else [value] * 2)):
        with suppress(InputError):
            assert all(0 <= score <= 1 for score in scores(test_set, file).values())
        with suppress(InputError):
            own = TestSet.load("dst-turns", file)
            assert scores(own, own.sample_entry())["slot_f1"] == 0
    with suppress(InputError):
        assert test_set.task.validate_label(test_set.read_answer(0, {"state": value})[0]) is None
    with suppress(InputError):
        assert load(STATES, value).items
