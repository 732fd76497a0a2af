import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring.ensembles import RULES
from scoring.ensembles.vote import vote
from scoring.files import File
from scoring.problems import InputError
from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.support.dialogues import as_file, scores
from tests.support.reference import DATA, needs_reference_data
from tests.support.schema_guided import SCHEMA, STATES, dialogue, state

SGD = DATA / "tasks" / "sgd"
OPTIONS = Options(as_file(SCHEMA))
GOLD = [dialogue(*STATES)]


def load(gold=GOLD, **options):
    return TestSet.load("dst-frames", as_file(gold), Options(as_file(SCHEMA), **options))


@needs_reference_data
def test_sgd_entries_get_the_official_scores_and_the_baseline_beats_silence():
    test_set = scoring.load("dst-frames", SGD / "gold.json.gz", ontology=SGD / "schema.json")
    [command] = json.loads((SGD / "expected.json").read_text())
    for name, entry in command["entries"].items():
        result = scores(test_set, File.read(SGD / name))
        assert {key: result[key] for key in entry["metrics"]} == pytest.approx(entry["metrics"], abs=1e-9)
    silent, baseline = scores(test_set, test_set.sample_entry()), scores(test_set, scoring.baseline(test_set))
    assert all(baseline[name] > silent[name] for name in entry["metrics"])


def test_a_case_worked_on_paper():
    entry = dialogue(
        {"Inns": state("Find", name=["mill"])},
        {"Inns": state("Find", ["stars", "name"], name=["Inn, Mossy", "Moss Inn"], stars=4)},
        {"Inns": state("Book", name=["the moss"], stars=["4 "]), "Cabs": state("NONE")},
    )
    test_set = load()
    counts = test_set.count(test_set.read(as_file([entry])).labels)
    assert test_set.metrics(counts) == pytest.approx(
        {
            "joint_goal_accuracy": (0 + 0.94 + 0 + 0) / 4,
            "average_goal_accuracy": (1.94 / 2 + 1 / 2 + 0) / 3,
            "active_intent_accuracy": 3 / 4,
            "requested_slots_f1": (3 + 2 / 3) / 4,
        }
    )
    tables = test_set.breakdowns(counts)
    assert [(row["service"], row["support"]) for row in tables["service"]] == [("Cabs", 1), ("Inns", 3)]
    assert {row["slot"]: row["accuracy"] for row in tables["slot"]} == pytest.approx(
        {"Cabs/to": 0, "Inns/name": 1.94 / 3, "Inns/stars": 1 / 2}
    )


def test_the_inputs_hide_the_states_and_are_enough_to_check_an_entry():
    inputs = load().inputs_file()
    assert b"CONFIRM" in inputs.data
    assert not any(word in inputs.data for word in (b"state", b"INFORM", b"service_call", b"Moss"))
    checked = TestSet.unlabelled("dst-frames", inputs, OPTIONS).read(as_file(GOLD))
    assert set(load().metrics(load().count(checked.labels)).values()) == {1}


def test_a_folder_of_files_is_read_whole_and_a_partial_entry_is_wrong_where_it_is_silent():
    files = {f"test/dialogues_00{n}.json": as_file([dialogue(*STATES, name=f"d{n}")]).data for n in (1, 2)}
    gold = File.zipped("gold.zip", files | {"test/schema.json": as_file(SCHEMA).data})
    test_set = TestSet.load("dst-frames", gold, Options(as_file(SCHEMA), partial=True))
    assert set(scores(test_set, gold).values()) == {1}
    assert set(scores(test_set, as_file(GOLD)).values()) == {1 / 2}


def with_frames(**fields):
    turns = [turn | {"frames": [frame | fields for frame in turn["frames"]]} for turn in GOLD[0]["turns"]]
    return [GOLD[0] | {"turns": turns}]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ([dialogue(*STATES[:2])], "items are missing"),
        (GOLD * 2, "not in the test set"),
        ([dialogue(*STATES[:2], {"Inns": state()})], "frames are missing .*Cabs"),
        (with_frames(pred_state=state()), "'pred_state'"),
        (with_frames(state=state() | {"predicted_values": {}}), "'predicted_values'"),
        (with_frames(state={"slots": {}}), "another shape"),
        (with_frames(state=state(title=["x"])), "most slots are not in the schema"),
        ([GOLD[0] | {"turns": GOLD[0]["turns"][::-1]}], "utterances are not those"),
        ([{"dialogue_id": "d1", "turns": [{"speaker": "USER"}]}], 'usable "frames"'),
    ],
)
def test_faults_are_refused_with_their_cause(entry, cause):
    with pytest.raises(InputError, match=cause):
        load().read(as_file(entry))


def test_gold_must_fit_its_schema():
    with pytest.raises(InputError, match="'star', nearest to 'stars'"):
        load([dialogue({"Inns": state(star=["4"])})])
    with pytest.raises(InputError, match=r"schema\.json"):
        TestSet.load("dst-frames", as_file(GOLD))


def test_a_vote_keeps_one_intent_and_one_value():
    test_set = load([dialogue(STATES[1])])
    given = [state("Book", stars=["3"]), state("Find", stars=["4"]), state("Find", stars=["4"], name=["x"])]
    members = [test_set.read(as_file([dialogue({"Inns": each})])).labels for each in given]
    assert vote(test_set.task, members, RULES["union"])[0] == {
        ("intent", "Inns", "Find"),
        ("value", "Inns", "stars", "4"),
        ("value", "Inns", "name", "x"),
    }


def test_a_live_answer_is_a_turn_of_an_entry():
    test_set, turn = load(), GOLD[0]["turns"][4]
    assert test_set.read_answer(2, turn) == (test_set.read(as_file(GOLD)).labels[2], [])
    with pytest.raises(InputError, match='"frames"'):
        test_set.read_answer(2, {"state": state()})
    with pytest.raises(InputError, match="frames are missing"):
        test_set.read_answer(2, {"frames": turn["frames"][:1]})


NAMES = st.sampled_from(["service", "state", "slot_values", "active_intent", "Inns", "name", "frames", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)
SMALL = load([dialogue(STATES[1])])


@settings(derandomize=True, deadline=None, max_examples=100)
@given(VALUES)
def test_any_json_is_scored_within_range_or_refused(value):
    turns = [{"dialogue_id": "d1", "turns": [{"speaker": "USER", "frames": value}]}]
    for entry in (value, turns, [dialogue({"Inns": value})], [dialogue({"Inns": state(name=value)})]):
        with suppress(InputError):
            assert all(0 <= score <= 1 for score in scores(SMALL, as_file(entry)).values())
        with suppress(InputError):
            assert load(entry).inputs_file().data
