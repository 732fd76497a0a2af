"""States by turn as corpora and trackers really write them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring.files import File
from scoring.problems import InputError
from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.support import schema_guided
from tests.support.dialogues import as_file, scores
from tests.support.reference import DATA, needs_reference_data

GOLD = [{"hotel-area": "north"}, {"hotel-area": "north", "hotel-bookday": "friday"}, {"taxi-to": "mill"}]
SEVERAL = [{"taxi-to": ["mill", "the old mill"]}, {"taxi-at": "18:00|6 pm"}]


def load(gold=GOLD, ontology=None, format=2, **options):
    return TestSet.load(
        "dst-turns", as_file(gold), Options(ontology and as_file(ontology), options=options, format=format)
    )


def accuracy(test_set, entry):
    return scores(test_set, as_file(entry))["joint_goal_accuracy"]


def records(**fields):
    return [{"id": row} | {name: states[row] for name, states in fields.items()} for row in range(len(GOLD))]


@needs_reference_data
@pytest.mark.parametrize(
    ("case", "outcome"),
    [
        ("gold-state-beside-pred-state", "pred_state"),
        ("multiwoz22-frames", 0.75),
        ("state-alternative-values", '"values"'),
        ("state-nested-against-flat", 0.75),
        ("state-none-values", 0.75),
        ("state-some-slots-renamed", 1),
    ],
)
def test_files_as_people_write_them(case, outcome):
    folder = DATA / "files" / case
    *_, gold, entry, _ = json.loads((folder / "case.json").read_text())["args"]

    def score():
        return scores(TestSet.load("dst-turns", File.read(folder / gold)), File.read(folder / entry))

    if isinstance(outcome, str):
        with pytest.raises(InputError, match=outcome):
            score()
    else:
        assert score()["joint_goal_accuracy"] == outcome


@pytest.mark.parametrize("gold", [SEVERAL[:1], SEVERAL[1:]])
def test_several_values_need_the_option(gold):
    with pytest.raises(InputError, match='"values"'):
        load(gold)


@pytest.mark.parametrize(
    ("entry", "by_any", "by_all"),
    [
        ([{"taxi-to": "the old mill"}, {"taxi-at": "18:00"}], 1, 0),
        ([{"taxi-to": "the old mill|mill"}, {"taxi-at": ["6 pm", "18:00"]}], 1, 1),
        ([{"taxi-to": ["mill", "pier"]}, {}], 0, 0),
    ],
)
def test_any_or_all_of_the_values_are_needed_and_guessing_widely_gains_nothing(entry, by_any, by_all):
    assert scores(load(SEVERAL, values="any"), as_file(entry))["slot_accuracy"] >= by_any
    assert (accuracy(load(SEVERAL, values="any"), entry), accuracy(load(SEVERAL, values="all"), entry)) == (
        by_any,
        by_all,
    )


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.sampled_from(["hotel-book day", "Hotel_BookDay", "hotel/book/day", "hotel.semi.bookday"]),
    st.sampled_from(["none", "None", "not mentioned", "", None, [], ["none"]]),
    st.sampled_from([None, {"slots": ["hotel/area", "hotel/book/day", "taxi/to"]}]),
)
def test_the_way_to_write_a_slot_or_an_unfilled_one_changes_no_score(name, unfilled, ontology):
    entry = [
        {"hotel": {"area": "north"}, name: unfilled},
        {"hotel": {"area": "north"}, name: "friday"},
        GOLD[2],
    ]
    test_set = load(ontology=ontology)
    assert set(scores(test_set, as_file(entry)).values()) == {1}
    assert test_set.read_answer(1, {"state": entry[1]}) == (test_set.gold[1], [])


def test_slots_that_the_gold_tells_apart_stay_apart():
    assert accuracy(load([{"a-b": "x"}, {"a/b": "x"}]), [{"a-b": "x"}, {"a-b": "x"}]) == 1 / 2


def test_gold_slots_that_the_ontology_lacks_are_an_error_unless_they_are_to_be_ignored():
    ontology = {"slots": ["hotel-area", "hotel-day", "taxi-to"]}
    with pytest.raises(InputError, match="'hotel-bookday', nearest to 'hotel-day'"):
        load(ontology=ontology)
    assert accuracy(load(ontology=ontology, unlisted="ignore"), [GOLD[0], GOLD[0], GOLD[2]]) == 1


@pytest.mark.parametrize("ontology", [None, {"slots": ["hotel-area", "hotel-bookday", "taxi-to"]}])
def test_an_entry_whose_slots_are_mostly_unknown_is_refused(ontology):
    entry = as_file([{"best": state} for state in GOLD])
    with pytest.raises(InputError, match=r"slots that the test set lacks .*'best/hotel-area'"):
        scoring.score(load(ontology=ontology), entry)
    [warning] = load(ontology=ontology).read_answer(0, {"state": {"best": GOLD[0]}})[1]
    assert "nearest to 'hotel-area'" in str(warning)
    assert len(load(ontology=ontology).read(entry, accepted=True).labels) == len(GOLD)


def test_withheld_slots_show_in_no_check_and_no_live_answer():
    test_set = TestSet.load("dst-turns", as_file(GOLD), Options(public_classes=False))
    entry = as_file([{"best": state} for state in GOLD])
    assert not scoring.check(test_set, entry)[0].errors
    assert test_set.read_answer(0, {"state": {"best": GOLD[0]}})[1] == []
    with pytest.raises(InputError, match="slots that the test set lacks") as refusal:
        scoring.score(test_set, entry)
    assert "nearest" not in str(refusal.value)


def test_a_team_can_choose_among_the_fields_that_could_hold_the_state():
    entry = as_file(records(state=GOLD, t5=GOLD[::-1]))
    with pytest.raises(InputError) as refusal:
        load().read(entry)
    [question] = refusal.value.questions
    assert [candidate.column for candidate in question.candidates] == ["state", "t5"]
    assert list(load().read(entry, columns={question.role: "t5"}).labels) == list(load().gold)[::-1]


def test_an_entry_that_is_shifted_by_a_turn_is_refused_but_a_slow_or_stubborn_tracker_is_not():
    states = {
        f"d{n}": [{f"slot{s}": f"v{n}" for s in range(turn + 1)} for turn in range(4)] for n in range(15)
    }
    test_set, flat = load(states), [state for turns in states.values() for state in turns]
    for shifted in ([{}, *flat[:-1]], [*flat[1:], {}]):
        with pytest.raises(InputError, match="shifted by one"):
            test_set.read(as_file(shifted))
    assert accuracy(test_set, flat) == 1
    assert accuracy(test_set, {name: [{}, *turns[:-1]] for name, turns in states.items()}) == 0
    assert accuracy(test_set, [flat[0]] * len(flat)) == 1 / len(flat)


def test_the_field_that_calls_itself_the_prediction_wins():
    empty = [{}] * 3
    for name in ("pred_state", "prediction", "pred_bs", "predictedSlotValues"):
        assert accuracy(load(), records(state=GOLD, **{name: empty})) == 0
        with pytest.raises(InputError, match=name):
            load().read(as_file(records(state=GOLD, **{name: ["hotel area north"] * 3})))
    assert accuracy(load(), records(state=GOLD, pred_score=[0.9] * 3, text=["hotel area?"] * 3)) == 1


def test_gold_of_the_first_format_is_read_as_it_is_written():
    gold = [{"a/b": ["x", "y"], "c": "none", "other": "z"}, {"c": "x|y"}]
    test_set = load(gold, {"slots": ["a/b", "c"]}, format=1)
    assert accuracy(test_set, gold) == 1
    assert accuracy(test_set, [{"a/b": ["x", "y"]}, {"c": ["x", "y"]}]) == 0
    assert accuracy(test_set, [{"a-b": ["x", "y"], "c": "none"}, {}]) == 0


def test_schema_guided_dialogues_have_a_state_per_user_turn_and_any_value_is_right():
    states = schema_guided.STATES
    test_set = load([schema_guided.dialogue(*states)])
    assert test_set.items.inputs[1] == {"system": "reply 0", "user": "question 1"}
    last = states[2] | {"Inns": schema_guided.state(name=["the Moss"], stars=["4"])}
    assert accuracy(test_set, [schema_guided.dialogue(states[1], states[1], last)]) == pytest.approx(2 / 3)
    flat = {"Inns": {"name": "Moss Inn", "stars": 4}}
    assert accuracy(test_set, {"d1": [{}, flat, flat | {"Cabs-to": "pier"}]}) == 1
