"""Names of intents and slots, with and without an ontology."""

import numpy as np
import pytest

import scoring
from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.scoring.small import FLAT, INTENTS, SESSIONS, file, load, refused, scored

GOLD = "id,intent,slots\na,PlaySong,[Song : x]\nb,PlaySong,[Song : y]\nc,Stop,\n"
ENTRY = "id,intent,slots\na,PlaySong,[Song : x]\nb,Stop,\nc,Stop,\n"


@pytest.mark.parametrize("task", ["intent", "intent-slots"])
@pytest.mark.parametrize("respelled", [ENTRY.lower(), ENTRY.replace("b,Stop", "b,STOP")])
def test_letter_case_does_not_count_without_an_ontology_either(task, respelled):
    test_set = load(task, GOLD)
    clean, result = scored(test_set, ENTRY), scored(test_set, respelled)
    assert result.metrics["precision_macro"] == (1 + 1 / 2) / 2
    assert (result.metrics, result.breakdowns) == (clean.metrics, clean.breakdowns)
    assert [row["intent"] for row in result.breakdowns["intent"]] == ["PlaySong", "Stop"]


def test_a_live_answer_is_respelled_too():
    test_set = load("intent-slots", GOLD)
    assert test_set.read_answer(0, {"intent": "playsong", "slots": {"SONG": "x"}})[0] == test_set.gold[0]


def test_a_part_does_not_show_how_the_other_part_spells_its_names():
    def public(private_intent):
        test_set, rows = load("intent-slots", GOLD.replace("Stop", private_intent)), np.arange(2)
        entry = file(ENTRY.replace("Stop", "PlaySong").replace("a,PlaySong", "a,STOP"))
        counts, part = test_set.count(test_set.read(entry).labels).take(rows), test_set.take(rows)
        facts = file("".join(f'{{"id": "{name}", "facts": [["intent", "STOP"]]}}\n' for name in "abc"))
        return part.metrics(counts), part.breakdowns(counts), scoring.check(test_set, [entry, facts])

    assert public("Stop") == public("Other")
    assert [row["intent"] for row in public("Stop")[1]["intent"]] == ["PlaySong", "(other)"]


@pytest.mark.parametrize(
    ("gold", "place"),
    [
        (GOLD.replace("b,PlaySong", "b,playsong"), "line 3: 'playsong' after 'PlaySong'"),
        (GOLD.replace("Song : y", "song : y"), "line 3: 'song' after 'Song'"),
    ],
)
def test_gold_that_spells_a_name_in_two_ways_is_refused(gold, place):
    assert f"only in letter case ({place})" in refused(load, "intent-slots", gold)


def test_an_entry_with_class_numbers_is_refused_by_a_check_only_where_the_classes_are_public():
    entry = "2\n2\n0\n1\n"
    [error] = scoring.check(load("intent", FLAT), file(entry))[0].errors
    assert "most intents are not among" in error.cause
    assert "'animal', 'fruit'" in error.hint
    withheld = TestSet.load("intent", file(FLAT), Options(public_classes=False))
    [check] = scoring.check(withheld, file(entry))
    assert (check.errors, check.warnings) == ((), ())
    assert "most intents are not among" in refused(scored, withheld, entry)
    assert "fruit" not in refused(scored, withheld, entry)
    assert not scored(withheld, "tree\ntree\ntree\nfruit\n").entry.warnings


@pytest.mark.parametrize(
    ("setting", "message"),
    [({"outside": "NON"}, "'NON', nearest to 'NONE'"), ({"outsde": "NONE"}, "nearest to 'outside'")],
)
def test_a_misspelt_outside_is_refused(setting, message):
    assert message in refused(load, "intent", SESSIONS, ontology=file({"intents": INTENTS, **setting}))


def test_an_outside_intent_that_the_gold_has_need_not_be_listed():
    ontology = file({"intents": ["play", "go", "stop"], "outside": "NONE", "comment": "v2"})
    rows = scored(load("intent", SESSIONS, ontology=ontology), SESSIONS).breakdowns["intent"]
    assert [row["intent"] for row in rows] == ["go", "play", "stop"]


def test_an_outside_intent_that_is_nowhere_else_gets_a_warning():
    test_set = load("intent", SESSIONS, ontology=file({"intents": INTENTS, "outside": "fallback"}))
    assert test_set.warnings[0].examples == ("'fallback'",)
