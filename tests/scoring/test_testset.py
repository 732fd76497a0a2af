import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import scoring
from scoring.counts_io import dump_counts, load_counts
from tests.scoring.small import (
    FLAT,
    FRAMES,
    ONTOLOGY,
    SESSIONS,
    file,
    load,
    refused,
    scored,
    tracker,
    tracking,
)

BIO = "text,intent,tags\nto york,{},{}\nhi you,{},{}\n"
RELABELLED = SESSIONS.replace("stop\tstop\tstop", "stop\tgo\t<place>stop</place>")

# A test set, the same with other labels at row 1 at least, and a flawed entry.
CASES = {
    "sessions": lambda: (
        load("intent-slots", SESSIONS, ontology=ONTOLOGY),
        load("intent-slots", RELABELLED, ontology=ONTOLOGY),
        SESSIONS.replace("\tgo\t", "\tgoo\t"),
    ),
    "flat": lambda: (
        load("intent", FLAT),
        load("intent", FLAT.replace("pear,fruit", "pear,nut")),
        FLAT.replace("tree", ""),
    ),
    "formula": lambda: (*(load("intent", f"text,intent\n=1+1,a\nb,{x}\n") for x in "bc"), "a\nc\n"),
    "bio": lambda: (
        load("intent-slots", BIO.format("go", "O B-city", "greet", "O O")),
        load("intent-slots", BIO.format("go", "O B-city", "go", "B-who I-who")),
        BIO.format("go", "B-city O", "go", "O O"),
    ),
    "tracking": lambda: (
        tracking(),
        tracking([FRAMES[0], {"INFO": ["Price"]}, *FRAMES[2:]]),
        tracker([{"DISH": ["Sup"]}, *FRAMES[1:]]),
    ),
}


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]()


def test_other_labels_change_no_byte_of_the_inputs_the_sample_or_a_check(case):
    def public(test_set):
        checks = scoring.check(test_set, [file(case[2]), file("nothing")])
        return test_set.inputs_file(), test_set.sample_entry(), checks, test_set.fingerprints

    assert list(case[0].gold) != list(case[1].gold)
    assert public(case[0]) == public(case[1])


def test_the_inputs_file_is_enough_to_check_entries_and_the_sample_passes(case):
    test_set, _, entry = case
    unlabelled = scoring.load(
        test_set.task.name, inputs=test_set.inputs_file(), ontology=test_set.task.options.ontology
    )
    entries = [test_set.sample_entry(), file(entry), test_set.write(test_set.gold, "facts.jsonl")]
    checks = scoring.check(unlabelled, entries)
    assert checks == scoring.check(test_set, entries)
    assert not any(check.errors for check in checks)
    assert not any(test_set.read(test_set.sample_entry()).labels)
    assert scoring.check(unlabelled, test_set.inputs_file())[0].errors
    assert "Load the gold" in refused(scored, unlabelled, entry)


def test_a_label_outside_a_part_changes_no_bit_of_its_scores(case):
    rows = np.delete(np.arange(len(case[0].items)), 1)

    def results(test_set):
        counts, part = test_set.count(test_set.read(file(case[2])).labels).take(rows), test_set.take(rows)
        return part.metrics(counts), part.breakdowns(counts), part.gold.values

    assert scored(case[0], case[2]).metrics != scored(case[1], case[2]).metrics
    assert results(case[0]) == results(case[1])


def test_written_facts_and_stored_counts_give_the_same_scores(case):
    test_set, _, entry = case
    result = scored(test_set, entry)
    counts = load_counts(
        dump_counts(test_set.count(test_set.read(test_set.write(result.entry.labels, "f")).labels))
    )
    assert (test_set.metrics(counts), test_set.breakdowns(counts)) == (result.metrics, result.breakdowns)


def test_a_missing_item_is_wrong_even_where_the_gold_is_outside_and_stays_missing_when_written():
    test_set = load("intent", SESSIONS, ontology=ONTOLOGY, partial=True)
    result = scored(test_set, SESSIONS.split("\n\n")[0])
    assert result.metrics["accuracy"] == 4 / 6
    assert scored(test_set, test_set.write(result.entry.labels, "f")).metrics == result.metrics


def test_inputs_hold_only_the_listed_fields_and_no_formula():
    assert load("intent", "text,intent,domain\nhi,greet,chat\n").inputs_file().data == b"id,text\r\n1,hi\r\n"
    assert load("intent", "text,intent\n=1+1,sum\n").inputs_file().name == "inputs.jsonl"
    with zipfile.ZipFile(io.BytesIO(tracking().inputs_file().data)) as archive:
        assert archive.namelist() == ["001/log.json", "002/log.json"]
        assert json.loads(archive.read("001/log.json"))["utterances"][0]["segment_info"] == {
            "topic": "FOOD",
            "target_bio": "O",
        }


def test_fingerprints_follow_items_through_files_tasks_and_disguise():
    test_set = load("intent", "text,intent\nyes,a\nno,b\nyes,c\n")
    first, second, third = test_set.fingerprints
    assert len({first, second, third}) == 3
    assert test_set.take(np.array([2, 1])).renamed(["x", "y"]).fingerprints == [third, second]
    assert load("intent", "id,text,intent\nq,no,z\n").fingerprints == [second]
    assert load("intent", SESSIONS).fingerprints == load("intent-slots", SESSIONS).fingerprints


def test_blocks_default_to_the_tasks_and_must_exist():
    assert [t.block_name() for t in (tracking(), load("intent", SESSIONS), load("intent", FLAT))] == [
        "segment",
        "session",
        "item",
    ]
    assert [len(tracking().blocks(name).values) for name in (None, "session", "item")] == [3, 2, 5]
    assert "Use item" in refused(load("intent", FLAT).blocks, "session")


def test_turns_include_the_context_in_order():
    turns = list(tracking().turns())
    assert [(turn.id, turn.row) for turn in turns[:3]] == [("1:0", None), ("1:1", 0), ("1:2", 1)]
    assert (len(turns), turns[0].inputs["transcript"]) == (7, "turn 0")
    assert [turn.session for turn in load("intent", FLAT).turns()] == list("abcd")


@pytest.mark.parametrize(
    "slots", ["<song>blue moon</song>", {"song": "blue moon"}, ["O", "B-song", "I-song"]]
)
def test_a_live_answer_is_read_like_a_row(slots):
    test_set = load("intent-slots", SESSIONS, ontology=ONTOLOGY)
    assert test_set.read_answer(0, {"intent": "PLAY", "slots": slots}) == (test_set.gold[0], [])
    assert "intent" in refused(test_set.read_answer, 0, {"slots": slots})
    assert 'has no "slots"' in refused(test_set.read_answer, 0, {"intent": "play", "slot": slots})


def test_a_live_frame_is_read_like_an_entrys():
    test_set = tracking()
    assert test_set.read_answer(2, {"frame_label": FRAMES[2]}) == (test_set.gold[2], [])
    assert "nearest to 'Soup'" in str(test_set.read_answer(0, {"frame_label": {"DISH": ["Sup"]}})[1][0])


def test_scores_come_as_data_frames():
    scores = scoring.score(load("intent", FLAT), [file(FLAT, "a"), file(FLAT.replace("tree", "fruit"), "b")])
    assert scores.table()["accuracy"].to_dict() == {"a": 1, "b": 0.75}
    assert list(scores.breakdown("intent").query("intent == 'tree'")["recall"]) == [1, 0]


def test_facts_may_come_as_one_list():
    entry = [{"id": name, "facts": [["intent", "fruit"]]} for name in "abcd"]
    assert scored(load("intent", FLAT), entry).metrics["accuracy"] == 1 / 2


def test_entries_with_one_file_name_are_told_apart():
    test_set, entries = load("intent", FLAT), [file(FLAT, "run"), file(FLAT, "run")]
    assert list(scoring.score(test_set, entries).table().index) == ["run", "run (2)"]
    assert scoring.check(test_set, [entries[0], file("", "run")])[1].errors[0].file == "run (2)"


def test_items_in_a_secret_order_are_never_matched_by_position():
    test_set = load("intent", FLAT)
    test_set = replace(test_set, items=replace(test_set.items, secret_order=True)).take(np.arange(4))
    texts = "".join(line.partition(",")[2] + "\n" for line in FLAT.splitlines())
    assert scored(test_set, texts).metrics["accuracy"] == 1
    assert "has no ids or texts" in refused(scored, test_set, "fruit\nfruit\nanimal\ntree\n")
    assert scored(test_set, FLAT).metrics["accuracy"] == 1
