"""Files that could mean two things are refused, and their plain relatives are still scored."""

import numpy as np
import pytest

import scoring
from tests.scoring.small import file, load, refused, scored
from tests.support.ordinary import IDS, SIZE, TEXTS, csv, draw, jsonl, lines

CLASSES = ["negative", "neutral", "positive"]
GOLD, GIVEN, ACCURACY = draw(CLASSES)
TEST_SET = load("classification", csv(id=IDS, label=GOLD, guess=GOLD[::-1]))


def accuracy(test_set, entry, **columns):
    [result] = scoring.score(test_set, [test_set.read(file(entry), columns=columns)])
    return pytest.approx(result.metrics["accuracy"])


def test_a_shift_is_found_in_a_small_test_set_but_not_in_guesses():
    for seed in range(20):
        gold = draw(CLASSES, seed)[0]
        given = [GIVEN[row] if row % 4 == 0 else label for row, label in enumerate(gold)]
        test_set = load("classification", csv(id=IDS, label=gold))
        assert "shifted" in refused(scored, test_set, lines(np.roll(given, 1)))
        assert scored(test_set, lines(draw(CLASSES, seed + 100)[0])).metrics["accuracy"] < 0.6


def test_row_numbers_without_a_header_that_could_be_ids_are_refused():
    test_set = load("classification", csv(id=range(SIZE)[::-1], label=GOLD))
    entry = lines(f"{row},{label}" for row, label in enumerate(GIVEN[::-1]))
    assert "or count the rows" in refused(scored, test_set, entry)
    assert accuracy(test_set, "id,label\n" + entry) == ACCURACY
    assert accuracy(test_set, entry, id="1") == ACCURACY
    assert accuracy(test_set, lines(entry.splitlines()[::-1])) == ACCURACY


def test_a_key_that_the_gold_lacks_is_pointed_out():
    [warning] = scored(TEST_SET, csv(path=[f"{name}.wav" for name in IDS], pred=GIVEN)).entry.warnings
    assert warning.examples == ("column 'path'",)
    assert not scored(TEST_SET, csv(index=range(SIZE), pred=GIVEN)).entry.warnings


def test_predictions_over_a_private_column_are_asked_about():
    entry = csv(shuffled=True, id=IDS, label=GOLD, guess=GIVEN)
    assert "several columns" in refused(scored, TEST_SET, entry)
    assert accuracy(TEST_SET, entry, label="guess") == ACCURACY
    assert accuracy(TEST_SET, csv(shuffled=True, id=IDS, label=GIVEN, guess=GOLD[::-1])) == ACCURACY
    assert accuracy(TEST_SET, csv(id=IDS, label=GIVEN, guess=GIVEN)) == ACCURACY


def test_decimals_beside_a_class_are_asked_about_unless_they_decided_it():
    gold, given, share = draw(range(1, 6))
    test_set, decimals = load("classification", csv(id=IDS, label=gold)), np.array(given) + 0.2
    assert "several columns" in refused(scored, test_set, csv(id=IDS, label=gold, bert=decimals))
    assert accuracy(test_set, csv(id=IDS, label=given, bert=decimals)) == share
    assert accuracy(test_set, csv(id=IDS, label=given, seconds=np.linspace(1, 5, SIZE))) == share


def test_a_target_beside_a_stance_is_asked_about():
    topics = draw(["trams", "taxes"])[0]
    assert "several columns" in refused(load, "intent", csv(ID=IDS, Target=topics, Tweet=TEXTS, Stance=GOLD))
    test_set = load("intent", csv(id=IDS, keyword=topics, text=TEXTS, target=GOLD))
    assert accuracy(test_set, csv(id=IDS, target=GIVEN)) == ACCURACY


def test_states_in_another_letter_case_are_refused_but_a_few_such_values_are_wrong():
    def states(recased):
        areas = [f"Area {row}" if row < recased else f"area {row}" for row in range(SIZE)]
        return jsonl(dialogue_id=IDS, turn_id=0, state=[{"hotel-area": area} for area in areas])

    test_set = load("dst-turns", states(0))
    assert "another letter case" in refused(scored, test_set, states(SIZE))
    assert scored(test_set, states(15)).metrics["joint_goal_accuracy"] == 0.75
