"""Entries of classes as scripts, pandas and Hugging Face save them: the right score, or a question."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.scoring.small import load, refused, scored
from tests.support.ordinary import IDS, SIZE, TEXTS, csv, draw, frame, jsonl, lines

CLASSES = ["negative", "neutral", "positive"]
GOLD, GIVEN, ACCURACY = draw(CLASSES)
ODDS = {name: [0.6 if label == name else 0.2 for label in GIVEN] for name in CLASSES}
FILES = [f"{row * 7}.wav" for row in range(SIZE)]
PREMISES = [TEXTS[row // 3] for row in range(SIZE)]
TEST_SET = load("classification", csv(id=IDS, text=TEXTS, file=FILES, label=GOLD))

READ = {
    "y_hat": csv(id=IDS, label=GOLD, y_hat=GIVEN),
    "Kaggle's target": csv(id=IDS, target=GIVEN),
    "GLUE's index": csv(index=range(SIZE), prediction=GIVEN),
    "a series": pd.Series(GIVEN).to_csv(),
    "a frame without names": pd.DataFrame(GIVEN).to_csv(index=False),
    "a fresh index beside the ids": frame(True, key=IDS, label=GIVEN)
    .reset_index(drop=True)
    .reset_index()
    .to_csv(index=False),
    "ids in the second column": frame(True, label=GIVEN, id=IDS).to_csv(index=False, header=False),
    "another field of the gold as the key": csv(shuffled=True, file=FILES, label=GIVEN),
    "a class and its number": csv(id=IDS, pred_label=GIVEN, pred_id=map(CLASSES.index, GIVEN)),
    "a class and its probabilities": csv(id=IDS, label=GIVEN, **ODDS),
    "probabilities and seconds": csv(id=IDS, **ODDS, seconds=np.linspace(0.1, 0.9, SIZE)),
    "probabilities with a suffix": csv(id=IDS, **{f"{name}_prob": odds for name, odds in ODDS.items()}),
    "a pipeline's top three": [[{"label": c, "score": ODDS[c][row]} for c in CLASSES] for row in range(SIZE)],
    "NumPy's scalars": csv(id=IDS, output=[{"label": np.str_(x), "score": np.float32(0.9)} for x in GIVEN]),
    "split JSON": frame(True, id=IDS, label=GIVEN).to_json(orient="split"),
    "JSON by column and id": frame(True, id=IDS, label=GIVEN).set_index("id").to_json(),
    "a list beside the model's name": {"model": "bert", "predictions": GIVEN},
    "ids beside the team's name": {"team": "Oak", "predictions": dict(zip(IDS, GIVEN, strict=True))},
}


@pytest.mark.parametrize("name", READ)
def test_an_ordinary_entry_gets_its_score(name):
    assert scored(TEST_SET, READ[name]).metrics["accuracy"] == pytest.approx(ACCURACY)


def test_probabilities_that_bear_out_the_prediction_are_scored_too():
    assert scored(TEST_SET, csv(id=IDS, prediction=GIVEN, **ODDS)).metrics["auc"] > 0.5
    assert scored(TEST_SET, csv(id=IDS, prediction=GOLD, **ODDS)).metrics["accuracy"] == 1


@pytest.mark.parametrize("entry", [csv(id=IDS, label=GOLD, **ODDS), csv(id=IDS, label=GOLD, prediction="")])
def test_a_label_that_may_be_the_golds_is_asked_about(entry):
    assert "several columns" in refused(scored, TEST_SET, entry)


def test_rows_are_matched_by_all_inputs():
    test_set = load("classification", csv(premise=PREMISES, hypothesis=TEXTS, label=GOLD))
    rows = frame(premise=PREMISES, hypothesis=TEXTS, label=GIVEN)
    for entry in (rows.iloc[np.arange(SIZE).reshape(-1, 3)[:, ::-1].ravel()], rows.iloc[::-1, 1:]):
        assert scored(test_set, entry.to_csv(index=False)).metrics["accuracy"] == pytest.approx(ACCURACY)


def test_row_numbers_that_could_be_ids_in_another_order_are_asked_about():
    test_set = load("classification", csv(id=range(SIZE)[::-1], label=GOLD))
    assert "could hold the test set's ids" in refused(scored, test_set, csv(index=range(SIZE), pred=GIVEN))


def test_two_classes():
    gold, given, accuracy = draw([0, 1])
    test_set, odds = load("classification", csv(id=IDS, label=gold)), np.where(given, 0.8, 0.2)
    odds += np.linspace(0, 0.1, SIZE)
    for entry in (
        csv(id=IDS, label=map(bool, given)),
        csv(id=IDS, label=given, prob=odds),
        jsonl(label=[f"LABEL_{label}" for label in given], score=0.9),
        pd.DataFrame(np.c_[1 - odds, odds]).to_csv(index=False),
    ):
        assert scored(test_set, entry).metrics["accuracy"] == pytest.approx(accuracy)
    assert "several columns" in refused(scored, test_set, csv(id=IDS, label=gold, prob=odds))


def test_classes_that_are_numbered_from_another_start_are_refused():
    gold, given, accuracy = draw(range(1, 6))
    test_set = load("classification", csv(id=IDS, label=gold))
    assert "another start" in refused(scored, test_set, lines(label - 1 for label in given))
    assert "not among" in refused(scored, test_set, lines(f"LABEL_{label - 1}" for label in given))
    assert scored(test_set, lines([*given[:-2], 0, 0])).metrics["accuracy"] == pytest.approx(
        accuracy, abs=0.04
    )


def test_a_class_under_another_name_is_pointed_out():
    [warning] = scored(TEST_SET, lines(GIVEN).replace("neutral", "neu")).entry.warnings
    assert warning.examples == ("it never gives 'neutral'",)


def test_endless_names_of_probabilities_are_refused():
    rows = (json.dumps([[f"{row} {at}", 0.1] for at in range(200)]) for row in range(SIZE))
    assert "more than 10,000 classes" in refused(scored, TEST_SET, csv(id=IDS, label=rows))
