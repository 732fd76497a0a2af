import copy
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.files import File
from scoring.formats.archives import unpack
from scoring.problems import InputError
from scoring.tasks import task_class
from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.support.dialogues import act, answers, entry_file, load, scores, simulated, turn
from tests.support.reference import DATA, expected, needs_reference_data

TASKS = ["slu", "sap", "slg", "ees"]
SESSIONS = simulated()
TRAIN = File("train.txt", "\n".join(t["transcript"] for s in simulated(9) for t in s).encode())
OFFICIAL = {name: entry for name, entry in expected("tour")["entries"].items() if name[:3] in TASKS}


@needs_reference_data
@pytest.mark.parametrize("name", OFFICIAL)
def test_entries_get_the_official_scores(name):
    options = Options(File.read(DATA / "tour/ontology.json"), "guide" if "guide" in name else "tourist")
    test_set = TestSet.load(name[:3], File.read(DATA / "tour/gold"), options)
    assert scores(test_set, File.read(DATA / "tour/entries" / name)) == pytest.approx(
        OFFICIAL[name]["metrics"], abs=1e-6
    )


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("role", ["guide", "TOURIST"])
def test_gold_scores_one_and_the_sample_entry_zero(task, role):
    test_set = load(task, *SESSIONS, role=role, train=TRAIN)
    right = scores(test_set, entry_file(*answers(SESSIONS)))
    assert right == pytest.approx(dict.fromkeys(task_class(task).metrics, 1))
    assert set(scores(test_set, test_set.sample_entry()).values()) == {0}
    assert not test_set.read(test_set.sample_entry()).warnings
    assert scores(test_set, test_set.write(test_set.gold, "facts.jsonl")) == right
    assert test_set.block_name() == "segment"


@pytest.mark.parametrize("role", [None, "driver"])
def test_a_role_is_needed(role):
    with pytest.raises(InputError, match="guide or tourist"):
        load("slu", *SESSIONS, role=role)


def test_gold_without_the_role_is_refused():
    with pytest.raises(InputError, match="no utterance of the tourist"):
        load("sap", [turn("hello", act("INI"))], role="tourist")


@pytest.mark.parametrize(
    ("task", "tourist", "guide"),
    [
        ("slu", {"transcript": "where is it"}, {"transcript": "try Moss Inn now"}),
        (
            "sap",
            {"transcript": "where is it", "speech_act": [act("QST", "WHERE")], "current_semantic_tagged": ""},
            {"next_semantic_tagged": "<LOC>Moss Inn</LOC>"},
        ),
        ("slg", {}, {"speech_act": [act("RES", "INFO")], "current_semantic_tagged": "<LOC>Moss Inn</LOC>"}),
        ("ees", {"transcript": "where is it"}, {}),
    ],
)
def test_downloads_and_live_turns_hold_only_the_tasks_inputs(task, tourist, guide):
    question = turn("where is it", act("QST", "WHERE"), speaker="Tourist")
    test_set = load(task, [question, turn("try <LOC>Moss Inn</LOC> now", act("RES", "INFO"))])
    (log,) = unpack(test_set.inputs_file())
    records = json.loads(log.data)["utterances"]
    common = ("utter_index", "speaker", "segment_info")
    assert [{key: r[key] for key in r if key not in common} for r in records] == [tourist, guide]
    assert [(step.inputs, step.row) for step in test_set.turns()] == [(records[0], None), (records[1], 0)]


@pytest.mark.parametrize("task", TASKS)
def test_permuting_scored_labels_changes_nothing_that_teams_see(task):
    permuted = copy.deepcopy(SESSIONS)
    own = [given for turns in permuted for given in turns if given["speaker"] == "Guide"]
    for field in task_class(task).hidden:
        values = [given[field] for given in own]
        if task == "slu" and field == "semantic_tagged":
            values = [[given["transcript"]] for given in [own[-1], *own[:-1]]]
        for record, value in zip(own, [*values[1:], values[0]], strict=True):
            record[field] = value
    faulty = entry_file(*[[{"speech_act": 7, "generated": 7}] * 12] * 3)

    def seen(test_set):
        with pytest.raises(InputError) as refusal:
            test_set.read(faulty)
        return test_set.inputs_file().data, test_set.sample_entry().data, str(refusal.value)

    before, after = load(task, *SESSIONS), load(task, *permuted)
    assert list(before.gold) != list(after.gold)
    assert seen(before) == seen(after)


def test_broken_markup_in_gold_reveals_no_other_words():
    broken = turn("<LOC>Moss Inn is secret <AREA>Kite Hill</AREA> also secret </LOC>", act("RES"))
    (inputs,) = load("slg", [broken]).items.inputs
    assert inputs["current_semantic_tagged"] == "<AREA>Kite Hill</AREA>"


@pytest.mark.parametrize(
    ("shows", "scored", "leaks"),
    [
        ("slu guide", "slg guide", True),
        ("slu guide", "ees tourist", True),
        ("slg guide", "sap guide", True),
        ("slg guide", "ees guide", True),
        ("sap guide", "slu tourist", True),
        ("ees guide", "ees tourist", True),
        ("dst-segments ", "slg guide", True),
        ("slu guide", "slu tourist", False),
        ("slg guide", "slg tourist", False),
        ("dst-segments ", "slu guide", False),
        *((f"{task} guide", f"{task} guide", False) for task in TASKS),
    ],
)
def test_tasks_say_what_they_give_away(shows, scored, leaks):
    (one, role), (other, other_role) = shows.split(" "), scored.split(" ")
    assert bool(task_class(one).shown_fields(role) & task_class(other).scored_fields(other_role)) == leaks


@pytest.mark.parametrize("task", TASKS)
def test_a_turn_has_one_fingerprint_in_every_task(task):
    tracker, test_set = load("dst-segments", *SESSIONS), load(task, *SESSIONS)
    known = dict(zip(tracker.items.ids, tracker.fingerprints, strict=True))
    assert test_set.fingerprints == [known[name] for name in test_set.items.ids]


@pytest.mark.parametrize("task", TASKS)
def test_the_inputs_are_enough_to_check_an_entry(task):
    test_set = load(task, *SESSIONS)
    unlabelled = TestSet.unlabelled(task, test_set.inputs_file(), Options(role="guide"))
    assert list(unlabelled.read(entry_file(*answers(SESSIONS))).labels) == list(test_set.gold)
    with pytest.raises(InputError, match="items are missing"):
        unlabelled.read(entry_file(*answers(SESSIONS[:2])))


@pytest.mark.parametrize("task", TASKS)
def test_live_answers_use_the_reply_keys_of_dstc4(task):
    test_set = load(task, *SESSIONS)
    assert test_set.read_answer(1, SESSIONS[0][3]) == (test_set.gold[1], [])
    with pytest.raises(InputError, match=r"speech_act|transcript"):
        test_set.read_answer(1, {"wall_time": 1})


@pytest.mark.parametrize("task", TASKS)
def test_a_part_scores_the_same_whatever_lies_outside_it(task):
    rows, entry = np.arange(6), entry_file(*answers(simulated(5)))

    def part_scores(test_set):
        part, counts = test_set.take(rows), test_set.count(test_set.read(entry).labels).take(rows)
        return part.metrics(counts), part.breakdowns(counts)

    other = [SESSIONS[0], *simulated(3)[1:]]
    assert part_scores(load(task, *SESSIONS, train=TRAIN)) == part_scores(load(task, *other, train=TRAIN))


@pytest.mark.parametrize(("task", "metric"), [("slu", "tag_recall"), ("sap", "act_recall"), ("ees", "amfm")])
def test_a_partial_entry_is_wrong_where_it_is_silent(task, metric):
    test_set = load(task, *SESSIONS, partial=True, train=TRAIN)
    assert scores(test_set, entry_file(*answers(SESSIONS[:1])))[metric] == pytest.approx(1 / 3)


TEXTS = st.lists(st.sampled_from(["<LOC", "<LOC>", "</LOC>", ' A="', '"', ">", "%", " ", "go", "好", "\0"]))
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=5) | TEXTS.map("".join),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["act", "attributes"]), inner)
    ),
    max_leaves=5,
)
KEYS = ["speech_act", "semantic_tagged", "generated", "generated_sentence", "transcript"]
SMALL = {task: load(task, [turn("go <LOC>好</LOC>", act("INI"))], train=TRAIN) for task in TASKS}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(TASKS), st.dictionaries(st.sampled_from(KEYS), VALUES), st.binary(max_size=20))
def test_any_input_is_scored_within_range_or_refused(task, answer, junk):
    test_set = SMALL[task]
    for file in (entry_file([answer]), File("junk", junk)):
        with suppress(InputError):
            assert all(0 <= value <= 1 for value in scores(test_set, file).values())
    with suppress(InputError):
        assert test_set.task.validate_label(test_set.read_answer(0, answer)[0]) is None
    with suppress(InputError):
        assert load(task, [turn("go", act("INI")) | answer]).inputs_file().data
    with suppress(InputError):
        assert load(task, [turn("go", act("INI"))], ontology=File("o", junk), train=File("t", junk)).items
