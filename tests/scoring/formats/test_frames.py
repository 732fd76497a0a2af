"""Tables as pandas saves them, and predictions saved beside the gold."""

import json

import pandas as pd
import pytest

from tests.scoring.small import load, refused, scored

GOLD = pd.DataFrame(
    {"text": ["to york", "hi you", "to rome", "stop it"], "label": ["go", "hi", "go", "stop"]}
)
RUN = pd.DataFrame({"text": GOLD["text"], "pred": ["go", "hi", "go", "hi"]})
ORDER = [2, 3, 1, 0]
SLOTS = [{"city": "york"}, {}, {"city": "rome"}, {}]
MARKED = GOLD.assign(slots=["to [city : york]", "hi you", "to [city : rome]", "stop it"])


@pytest.mark.parametrize(
    "entry",
    [
        RUN[["pred"]].iloc[ORDER].to_csv(),
        RUN.iloc[ORDER].reset_index(drop=True).to_csv(),
        RUN.iloc[ORDER].to_json(),
        RUN[["pred"]].iloc[ORDER].to_json(),
        RUN.iloc[ORDER].to_json(orient="values"),
        RUN.iloc[ORDER].to_dict("list"),
    ],
)
@pytest.mark.parametrize("gold", [GOLD.to_csv(index=False), GOLD.iloc[ORDER].to_csv(), GOLD.to_json()])
def test_frames_score_alike_in_any_order_and_orientation(gold, entry):
    assert scored(load("intent", gold), entry).metrics["accuracy"] == 3 / 4


def test_an_index_that_could_be_ids_or_row_numbers_is_asked_about():
    test_set = load("intent", GOLD.iloc[ORDER].to_csv())
    assert "could hold the test set's ids, or other numbers" in refused(
        scored, test_set, RUN[["pred"]].to_csv()
    )
    assert scored(test_set, RUN[["pred"]].to_csv(index_label="id")).metrics["accuracy"] == 3 / 4


def test_gold_whose_text_has_an_unusual_name_is_matched_by_it():
    gold = GOLD.rename(columns={"text": "Frage"}).to_csv(index=False)
    test_set = load("intent", gold)
    assert test_set.declaration.fields["Frage"] == "text"
    assert scored(test_set, RUN.iloc[ORDER].to_csv(index=False)).metrics["accuracy"] == 3 / 4


def test_gold_with_class_numbers_and_their_names_is_asked_about():
    gold = GOLD.assign(label_text=GOLD["label"], label=[0, 1, 0, 2]).to_csv(index=False)
    assert "several columns" in refused(load, "intent", gold)


def test_the_gold_is_not_scored_in_place_of_a_prediction_beside_it():
    test_set = load("intent-slots", MARKED.to_csv(index=False))
    guesses = MARKED.assign(predictions=[["hi", "go"]] * 4).to_json(orient="records")
    assert "record 1: 'hi go'" in refused(scored, test_set, guesses)
    markup = MARKED.assign(bert="[city : x]").to_csv(index=False)
    assert "the slots: column 'slots', column 'bert'" in refused(scored, test_set, markup)


@pytest.mark.parametrize(
    "slots",
    [SLOTS, [list(s.items()) for s in SLOTS], [json.dumps(s, indent=1) for s in SLOTS]],
    ids=["dicts", "pairs", "indented"],
)
def test_slots_may_be_saved_as_python_or_json_writes_them(slots):
    test_set = load("intent-slots", MARKED.to_csv(index=False))
    assert scored(test_set, GOLD.assign(slots=slots).to_csv()).metrics["slot_f1"] == 1


@pytest.mark.parametrize(
    "cell", ["{'a': open('x')}", "{'a': '\\ud800'}", "{'a': {1}, []: 2}", "{'a': " + "[" * 999]
)
def test_python_that_is_no_plain_value_is_refused(cell):
    assert "another shape" in refused(load, "intent-slots", GOLD.assign(slots=cell).to_csv())


@pytest.mark.parametrize("gold", [MARKED, GOLD.assign(slots=["O B-city", "O O", "O B-city", "O O"])])
def test_slots_in_a_form_that_is_not_read_are_named(gold):
    test_set, odd = load("intent-slots", gold.to_csv()), GOLD.assign(slots=["city=york", "", "", ""]).to_csv()
    assert "line 2: 'city=york'" in str(scored(test_set, odd).entry.warnings[0])
    assert "no slots in a form that is read" in refused(load, "intent-slots", odd)
    assert not scored(test_set, GOLD.assign(slots=GOLD["text"].str.upper()).to_csv()).entry.warnings
