"""States by turn and DSTC's sessions, as trackers save them."""

import pytest

from tests.scoring.small import FRAMES, SCORED, load, refused, scored, tracker, tracking
from tests.support import dialogues

TURNS = [("a", 0, None), ("a", 1, {"hotel": {"area": "north"}}), ("b", 0, {"taxi": {"to": "pier"}})]


def records(session="dialogue_id", turn="turn_id", number=int):
    return [{session: d, turn: number(t), "state": state} for d, t, state in TURNS]


@pytest.mark.parametrize(
    "entry",
    [
        records("dialogueId", "Turn ID")[::-1],
        records(number=float)[::-1],
        records("conv", "t"),
        [
            {"dialogue_id": d, "turns": [{"turn_id": t, "state": s} for o, t, s in TURNS if o == d]}
            for d in "ba"
        ],
        [{"dialogue_idx": d, "dialogue": [s or {} for o, _, s in TURNS if o == d]} for d in "ba"],
    ],
)
def test_every_layout_gives_the_golds_states(entry):
    assert scored(load("dst-turns", records()), entry).metrics["joint_goal_accuracy"] == 1


def test_records_in_another_order_are_not_matched_by_position():
    assert "its field 'conv'" in refused(scored, load("dst-turns", records()), records("conv", "t")[::-1])


@pytest.mark.parametrize(
    "beside",
    [
        {"t5": {"taxi": {"to": "inn"}}},
        {"t5": ["taxi-to-inn"]},
        {"t5": {"taxi_to": "inn"}},
        {"pred_text": "to the inn"},
    ],
)
def test_the_gold_state_is_not_scored_in_place_of_a_prediction_beside_it(beside):
    test_set = load("dst-turns", records())
    assert "several fields" in refused(scored, test_set, [record | beside for record in records()])
    assert scored(test_set, [r | {"meta": {"ms": 3}} for r in records()]).metrics["slot_f1"] == 1


def test_a_frames_values_may_have_decomposed_accents_and_no_break_spaces():
    test_set = tracking([{"DISH": ["Café stew"]}, *FRAMES[1:]])
    entry = tracker([{"DISH": ["Cafe\u0301\xa0stew"]}, *FRAMES[1:]])
    assert scored(test_set, entry).metrics["accuracy_s1"] == 1


def test_an_entry_for_the_other_role_is_told_so():
    test_set = dialogues.load("sap", *dialogues.simulated(sessions=1, turns=2))
    assert "Check the role" in refused(scored, test_set, dialogues.entry_file([{"speech_act": []}]))


def test_a_transcript_may_be_null():
    silent = dialogues.turn("", dialogues.act("FOL")) | {"transcript": None}
    assert dialogues.load("slu", [silent]).items.texts == [""]


def test_an_entry_without_frames_is_empty_unless_it_has_them_under_another_key():
    def entry(**fields):
        sessions = [{"session_id": s, "utterances": [{"utter_index": at, **fields}]} for s, at in SCORED]
        return {"sessions": sessions}

    assert scored(tracking(), entry()).metrics["accuracy_s1"] == 1 / 5
    assert '"frame_label"' in refused(scored, tracking(), entry(frame={}))
