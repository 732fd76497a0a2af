"""Errors, turn offsets and ensembles."""

from dataclasses import replace

import pytest

import scoring
from scoring.analyses import combinations, errors, offsets
from tests.scoring.analyses.cases import rows, slots_study, table, tracker_study


def test_each_wrong_slot_has_one_type():
    assert rows(errors.error_types(slots_study())) == [
        ("a1", 0, 0, 0, 0, 0),
        ("b1", 0, 0, 1, 1, 2),
        ("c1", 2, 1, 0, 0, 3),
    ]


def test_a_trackers_errors_count_at_the_end_of_each_segment():
    assert rows(errors.error_types(tracker_study())) == [("early", 0, 0, 0, 0, 0), ("late", 1, 1, 0, 1, 3)]


def test_turn_offsets_count_the_first_mention_of_what_ends_right():
    found = offsets.turn_offsets(tracker_study())
    assert {entry: list(part["pairs"]) for entry, part in found.groupby("entry")} == {
        "early": [2, 0, 2],
        "late": [1, 0, 1],
    }


def test_confusions_include_the_outside_intent():
    assert rows(errors.confusion(slots_study(), "c1"), "intent", "predicted", "items", "share") == [
        ("OTHERS", "play", 1, 1),
        ("call", "play", 1, 1),
        ("play", "play", 3, 1),
        ("stop", "OTHERS", 1, 1),
    ]


def test_an_entry_cannot_put_its_own_text_into_the_confusions():
    test_set = scoring.load("intent", table([("call mum", "call"), ("go", "go")], header="text\tintent"))
    entry = table([("call mum", "call mum"), ("go", "go")], "a", "text\tintent")
    assert list(errors.confusion(scoring.study(test_set, entry))["predicted"]) == [errors.UNKNOWN, "go"]


def test_error_overlap_is_jaccards_index_of_wrong_facts():
    # Both miss the intent stop. b1 also misses coldplay, its correction and girl, and adds kold.
    found = errors.error_overlap(slots_study(), ["a1", "b1", "a2"])
    assert rows(found) == [
        ("a1", "b1", 1, 5, 1 / 5),
        ("a1", "a2", 1, 12, 1 / 12),
        ("b1", "a2", 4, 13, 4 / 13),
    ]


def test_likely_label_errors_need_most_teams_not_most_entries():
    # On the first item only c1 and a2, which is not its team's best, leave the song out.
    study = slots_study()
    found = errors.likely_label_errors(study)
    assert rows(found, "item", "agreeing", "teams", "text", "gold", "agreed") == [
        ("s1:2", 3, 3, "stop it", "stop", "OTHERS")
    ]
    study = replace(study, systems=[replace(s, baseline=s.name == "a1") for s in study.systems])
    assert list(errors.likely_label_errors(study)["teams"]) == [2]


def test_top_k_and_the_curve():
    study = slots_study(names=("a1", "b1", "c1"))
    found = combinations.top_k(study)
    assert list(found["ensemble"]) == [
        "Best single entry",
        "All 3: union",
        "All 3: intersection",
        "All 3: majority",
    ]
    # The union adds kold and hmm; the intersection gets only the outside utterance; the majority equals a1.
    assert list(found["utterance_accuracy"]) == pytest.approx([5 / 6, 3 / 6, 1 / 6, 5 / 6])
    curve = combinations.score_against_k(study)
    assert list(curve[curve["rule"] == "union"]["score"]) == pytest.approx([5 / 6, 4 / 6, 3 / 6])


def test_the_oracle_finds_the_pair_that_beats_each_member():
    found = combinations.oracle(slots_study(names=("b1", "c1")), "slot_recall")
    assert rows(found, "rule", "members", "value")[0] == ("union", "b1 + c1", 1)
    assert list(found["value"])[1:] == pytest.approx([4 / 6, 4 / 6])
    assert found["held_out"].notna().all()
