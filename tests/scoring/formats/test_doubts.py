"""Files that could mean two things are refused, and their plain relatives are still scored."""

import random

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


@pytest.mark.parametrize(
    "gold",
    [
        random.Random(0).choices("ab", k=20),
        random.Random(0).choices("ab", [19, 1], k=400),
        [label for label in random.Random(0).choices("ab", k=60) for _ in range(8)],
        sorted(random.Random(0).choices("abcdefghij", k=400)),
    ],
    ids=["small", "one rare class", "in runs", "sorted"],
)
def test_a_shift_is_told_from_a_weak_entry_wherever_neighbours_differ(gold):
    test_set, rng = load("classification", csv(id=range(len(gold)), label=gold)), random.Random(1)
    for shift in (1, -1):
        assert "shifted" in refused(scored, test_set, lines(np.roll(gold, shift)))
    for skill in (0, 0.2, 0.5) * 10:
        given = [label if rng.random() < skill else rng.choice(gold) for label in gold]
        assert accuracy(test_set, lines(given)) == np.mean(np.array(given) == gold)


def test_swapped_classes_on_pairs_of_opposites_are_not_taken_for_a_shift():
    rng = random.Random(0)
    for _ in range(20):
        gold = [label for _ in range(100) for label in rng.sample("ab", 2)]
        given = [label if rng.random() < 0.1 else "ab"[label == "a"] for label in gold]
        test_set = load("classification", csv(id=range(200), label=gold))
        assert scored(test_set, lines(given)).metrics["accuracy"] < 0.2


def test_row_numbers_without_a_header_that_could_be_ids_are_refused():
    test_set = load("classification", csv(id=range(SIZE)[::-1], label=GOLD))
    entry = lines(f"{row},{label}" for row, label in enumerate(GIVEN[::-1]))
    assert "or count the rows" in refused(scored, test_set, entry)
    assert accuracy(test_set, "id,label\n" + entry) == ACCURACY
    assert accuracy(test_set, entry, id="1") == ACCURACY
    assert accuracy(test_set, lines(entry.splitlines()[::-1])) == ACCURACY


@pytest.mark.parametrize(
    "keys",
    [
        {"path": [f"{name}.wav" for name in IDS]},
        {"text": [*TEXTS[:-2], "again", "again"]},
        {"satz": TEXTS},
        {"dialogue_id": [f"d{row // 6}" for row in range(SIZE)]},
        {"book": [f"b{row // 6}" for row in range(SIZE)], "verse": [f"v{row % 6}" for row in range(SIZE)]},
    ],
)
def test_rows_under_a_key_that_the_gold_lacks_are_not_matched_by_position(keys):
    entry = file(csv(shuffled=True, **keys, pred=GIVEN))
    [error] = scoring.check(TEST_SET, entry)[0].errors
    assert all(f"column '{name}'" in error.cause for name in keys)
    assert len(TEST_SET.read(entry, accepted=True).labels) == SIZE


@pytest.mark.parametrize(
    "beside",
    [
        {"": range(SIZE)},
        {"index": range(1, SIZE + 1)},
        {"file": [f"clip_{row:03}.wav" for row in range(SIZE)]},
        {"rationale": TEXTS[::-1], "seconds": np.linspace(0.1, 5, SIZE), "model": "bert"},
        {"logits": [str([row / 7, -0.5, 1e-5]) for row in range(SIZE)]},
        {"scores": [f"{{'yes': {row / 997:.4f}}}" for row in range(SIZE)]},
        {"justification": TEXTS[::-1], "tokens_used": [900 - row for row in range(SIZE - 1)] + [900]},
    ],
)
def test_row_numbers_and_a_systems_own_remarks_are_no_keys(beside):
    assert accuracy(TEST_SET, csv(**beside, pred=GIVEN)) == ACCURACY


def test_row_numbers_under_any_name_are_no_rival_of_the_label():
    assert accuracy(TEST_SET, csv(row=range(SIZE), label=GIVEN)) == ACCURACY
    moved = csv(shuffled=True, row=range(SIZE), label=GIVEN)
    assert "column 'row'" in refused(scored, TEST_SET, moved)


def test_inputs_that_repeat_show_whether_rows_were_moved():
    aspects, sources = draw(["food", "staff"])[0], [*IDS[:0:-1], IDS[1]]
    test_set = load("classification", csv(id=IDS, text=TEXTS, aspect=aspects, origin=sources, label=GOLD))
    for kept in ({"aspect": aspects}, {"origin": sources}):
        assert accuracy(test_set, csv(**kept, pred=GIVEN)) == ACCURACY
        assert "cannot be matched" in refused(scored, test_set, csv(shuffled=True, **kept, pred=GIVEN))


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
