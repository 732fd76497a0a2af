import json
from dataclasses import replace

import pytest

import scoring
from scoring.analyses import corpus
from scoring.files import File
from tests.scoring.analyses.cases import rows, session, slots_study, table, tracker_study
from tests.support.reference import DATA, needs_reference_data


def test_the_ontology_lists_slots_and_their_dictionaries():
    found = corpus.ontology(slots_study()).fillna("")
    assert rows(found) == [
        ("play", "song", True),
        ("play", "singer", True),
        ("call", "name", False),
        ("stop", "", ""),
        ("OTHERS", "", ""),
    ]
    assert rows(corpus.ontology(tracker_study())) == [
        ("FOOD", "DISH", 2),
        ("FOOD", "INFO", 1),
        ("SHOP", "PLACE", 1),
    ]


def ontology_of(task, gold, ontology, **options):
    test_set = scoring.load(task, gold, ontology=File("o.json", json.dumps(ontology).encode()), **options)
    return rows(scoring.analyse("ontology", scoring.study(test_set, test_set.sample_entry())).table)


def test_the_ontology_of_states_and_of_the_pilot_tasks():
    gold = File("gold.json", b'[{"hotel": {"area": "north"}}, {"taxi": {"to": "zoo"}}]')
    assert ontology_of("dst-turns", gold, {"slots": ["hotel/area", "taxi/to"]}) == [
        ("hotel", "hotel/area"),
        ("taxi", "taxi/to"),
    ]
    turn = {"speaker": "Guide", "transcript": "hi", "semantic_tagged": ["hi"], "speech_act": [{"act": "QST"}]}
    gold = File.zipped(
        "gold.zip", dict.fromkeys(["log.json", "label.json"], json.dumps(session([turn])).encode())
    )
    known = {
        "pilot_tagsets": {"speech_act": {"category": ["QST", "RES"]}, "semantic": {"LOC": {"CAT": ["SHOP"]}}}
    }
    acts = ("Speech act", "category", "QST, RES")
    assert ontology_of("sap", gold, known, role="guide") == [acts]
    assert ontology_of("slu", gold, known, role="guide") == [acts, ("Tag LOC", "CAT", "SHOP")]


def test_means_are_printed_with_two_decimals():
    assert r"Mean utterance length in words & 2.67 \\" in scoring.analyse("corpus", slots_study()).latex()


def test_a_dictionary_counts_distinct_values():
    assert rows(corpus.dictionaries(slots_study())) == [("song", 2), ("singer", 1)]


def test_corpus_statistics_of_each_set():
    train = table([("t", "yelo yelo", "play", "<song>yelo||yellow</song> <song>yelo||yellow</song>")])
    assert rows(corpus.corpus(slots_study(train=train))) == [
        ("Sessions", 1, 2),
        ("Utterances", 1, 6),
        ("Mean session length", 1, 3),
        ("Mean utterance length in words", 2, 16 / 6),
        ("Slot values", 1, 6),
        ("Corrected slot values", 2, 1),
        ("Intent play", 1, 3),
        ("Intent OTHERS", 0, 1),
        ("Intent call", 0, 1),
        ("Intent stop", 0, 1),
    ]


def test_a_set_in_another_layout_is_named_and_left_out():
    found = corpus.corpus(replace(slots_study(), other_sets={"Development": File("dev.bin", b"\0\1\2")}))
    assert list(found.columns) == ["statistic", "test"]
    assert "Development" in found.attrs["note"]


def test_segments_by_topic_count_unscored_runs_as_other():
    found = corpus.corpus_by_topic(tracker_study())
    assert dict(zip(found.attrs["titles"].values(), found.iloc[0], strict=True)) == {
        "Set": "Test",
        "Sessions": 1,
        "FOOD": 1,
        "SHOP": 1,
        "Other": 1,
        "All segments": 3,
        "Utterances": 6,
    }


@needs_reference_data
def test_training_statistics_and_dictionaries_equal_the_nlpcc_paper():
    folder = DATA / "nlpcc2018"
    test_set = scoring.load(
        "intent-slots",
        folder / "corpus.test.txt",
        ontology=folder / "ontology.json",
        train=folder / "corpus.train.txt",
        dictionaries=folder / "slot-dictionaries",
    )
    study = scoring.study(test_set, test_set.sample_entry())
    found = dict(rows(corpus.corpus(study), "statistic", "training"))
    del found["Slot values"]  # Not in the paper.
    assert found == {
        "Sessions": 4705,
        "Utterances": 21352,
        "Mean session length": pytest.approx(4.54, abs=0.005),
        "Mean utterance length in characters": pytest.approx(5.93, abs=0.005),
        "Corrected slot values": 306,
        "Intent music.play": 6425,
        "Intent music.pause": 300,
        "Intent music.prev": 5,
        "Intent music.next": 132,
        "Intent navigation.navigation": 3961,
        "Intent navigation.open": 245,
        "Intent navigation.start_navigation": 33,
        "Intent navigation.cancel_navigation": 835,
        "Intent phone_call.make_a_phone_call": 2796,
        "Intent phone_call.cancel": 22,
        "Intent OTHERS": 6598,
    }
    assert list(corpus.dictionaries(study)["values"]) == [6870, 2667, 145, 140, 139, 135, 102, 69, 41, 30, 3]
