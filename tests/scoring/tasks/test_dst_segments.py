import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.files import File
from tests.scoring.small import (
    FRAMES,
    SCORED,
    TURNS,
    load,
    quick,
    refused,
    scored,
    session_files,
    tracker,
    tracking,
)

LAST = [1, 2, 4]
frames = st.lists(
    st.dictionaries(
        st.sampled_from(["DISH", "INFO"]), st.lists(st.sampled_from(["Soup", "Price"]), max_size=3)
    ),
    min_size=len(SCORED),
    max_size=len(SCORED),
)


def obvious(gold, predicted, rows, slot=None):
    def pairs(frame):
        return {(name, value) for name, values in frame.items() for value in values if slot in (None, name)}

    turns = [(pairs(gold[row]), pairs(predicted[row])) for row in rows]
    turns = [(a, b) for a, b in turns if slot is None or a or b]
    right, wanted, given = (
        sum(len(pick(a, b)) for a, b in turns) for pick in (set.__and__, lambda a, b: a, lambda a, b: b)
    )
    ratios = {
        "accuracy": (sum(a == b for a, b in turns), len(turns)),
        "precision": (right, given),
        "recall": (right, wanted),
        "f1": (2 * right, given + wanted),
    }
    return {name: part / whole if whole else None for name, (part, whole) in ratios.items()}


@quick
@given(frames, frames)
def test_metrics_and_breakdowns_equal_a_slow_obvious_version(gold, predicted):
    result = scored(tracking(gold), tracker(predicted))
    for schedule, rows in (("s1", range(len(SCORED))), ("s2", LAST)):
        for name, value in obvious(gold, predicted, rows).items():
            assert result.metrics[f"{name}_{schedule}"] == pytest.approx(value or 0)
        for row in (row for table in result.breakdowns.values() for row in table):
            if row.get("slot") == "(other)":
                assert (row["support"], row["precision_s1"]) == (0, 0)
                continue
            within = [at for at in rows if row.get("topic") in (None, TURNS[SCORED[at][0]][SCORED[at][1]][1])]
            for name, value in obvious(gold, predicted, within, row.get("slot")).items():
                assert row[f"{name}_{schedule}"] == pytest.approx(value)


def test_order_repeats_and_empty_lists_do_not_count():
    frames = [{"DISH": ["Stew", "Soup", "Stew"], "INFO": []}, *FRAMES[1:3], None, {"PLACE": "The Bay"}]
    result = scored(tracking(), tracker(frames))
    assert (set(result.metrics.values()), result.entry.warnings) == ({1}, ())


def test_the_empty_entry_earns_only_the_empty_frame():
    test_set = tracking()
    assert {m: v for m, v in scored(test_set, test_set.sample_entry()).metrics.items() if v} == {
        "accuracy_s1": 1 / 5
    }


def test_listing_every_value_at_once_does_not_pay():
    everything = {"DISH": ["Soup", "Stew"], "INFO": ["Price"], "PLACE": ["Elm Inn", "Bay Lodge", "The Bay"]}
    metrics = scored(tracking(), tracker([everything] * 5)).metrics
    assert (metrics["recall_s2"], metrics["precision_s2"], metrics["accuracy_s2"]) == (1, 5 / 18, 0)


def test_what_the_ontology_lacks_is_wrong_and_warned_of_with_the_nearest():
    result = scored(tracking(), tracker([*[{"DISH": ["Sup"]}] * 2, {"PLAICE": ["Elm Inn"]}, *FRAMES[3:]]))
    assert [(warning.count, *warning.examples) for warning in result.entry.warnings] == [
        (2, "session 1, utterance 1: 'Sup', nearest to 'Soup'"),
        (1, "session 1, utterance 3: 'PLAICE', nearest to 'PLACE'"),
    ]
    assert result.metrics["precision_s2"] == 1 / 3


def test_invented_slots_do_not_swell_the_breakdowns():
    invented = {f"A{number}": ["x"] for number in range(1000)}
    result = scored(tracking(), tracker([invented, *FRAMES[1:]]))
    assert len(result.breakdowns["slot"]) == 3 + 1
    assert result.breakdowns["topic"][0]["precision_s1"] == 2 / 1002


def test_unscored_turns_order_and_spelling_of_numbers_do_not_matter():
    turns = [(f"00{session}", str(at)) for session, at in [(1, 0), *SCORED]]
    entry = json.dumps(tracker([7, *FRAMES][::-1], turns[::-1]))
    assert set(scored(tracking(), gzip.compress(entry.encode("utf-16"))).metrics.values()) == {1}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (tracker(FRAMES[1:], SCORED[1:]), "missing (id '1:1')"),
        (tracker([*FRAMES, {}], [*SCORED, (3, 0)]), "not in the test set (session 3, utterance 0)"),
        (tracker([*FRAMES, {}], [*SCORED, (1, 1)]), "twice (session 1, utterance 1)"),
        (tracker([["Soup"], *FRAMES[1:]]), "another shape (session 1, utterance 1"),
        ({"sessions": [{"session_id": 1}]}, 'sessions[0] lacks "utterances"'),
        ('{"sessions": [\n{"session_id": 1,}]}', "not valid JSON (line 2"),
        ('{"sessions": [', "ends too early"),
    ],
)
def test_a_bad_entry_is_refused_with_its_place(entry, message):
    assert message in refused(scored, tracking(), entry)


def test_a_partial_entry_is_wrong_even_where_the_gold_frame_is_empty():
    result = scored(tracking(partial=True), tracker([*FRAMES[:3], {}], [*SCORED[:3], (9, 0)]))
    assert (result.metrics["accuracy_s1"], result.entry.coverage) == (3 / 5, 3 / 5)


def test_gold_may_be_zipped_by_finder():
    members = session_files() | {"__MACOSX/gold/001/._log.json": b"\0\5", "gold/.DS_Store": b"\0"}
    assert list(load("dst-segments", File.zipped("gold.zip", members)).gold) == list(tracking().gold)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (b'"target_bio": "I"', b'"target_bio": "X"', "not B, I or O (session 1, utterance 2"),
        (
            b'"utter_index": 3, "frame',
            b'"utter_index": 8, "frame',
            "different utterances (session 1, utterance 3",
        ),
        (b'"session_id": 2', b'"session_id": 1', "there twice (session 1)"),
        (b'["The Bay"]', b"[3]", "another shape (session 2, utterance 1"),
    ],
)
def test_faults_in_gold_are_named_by_utterance(right, wrong, message):
    members = {name: data.replace(right, wrong) for name, data in session_files().items()}
    assert message in refused(load, "dst-segments", File.zipped("gold.zip", members))
