"""Which column of an entry is its prediction, and the entries that are refused for scoring near 0."""

import json
import random
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring.problems import Candidate, InputError
from tests.scoring.small import FLAT, SESSIONS, file, load, quick, refused, scored

GOLD = ["a", "b", "c", "a", "b", "c"]
PREDICTED = ["a", "b", "a", "a", "c", "c"]
IDS = ["4", "2", "6", "1", "5", "3"]
TEST_SET = load("intent", "key,label\n" + "".join(f"{i},{x}\n" for i, x in zip(IDS, GOLD, strict=True)))

others = st.dictionaries(
    st.sampled_from(
        ["label", "intent", "gold", "y_true", "score", "bert", "note", "rank", "class", "a", "b", "c"]
    ),
    st.sampled_from([GOLD, PREDICTED, GOLD[::-1], IDS[::-1], ["0.5"] * 6, list("010011"), [""] * 6]),
    max_size=4,
)


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("name", ["prediction", "label", "my_model"])
@quick
@given(others, st.randoms(use_true_random=False), st.booleans())
def test_other_columns_give_the_same_score_or_a_refusal(name, has_ids, extra, rng, as_json):
    columns = extra | {name: PREDICTED} | ({"key": IDS} if has_ids else {})
    names = rng.sample(sorted(columns), len(columns))
    rows = list(zip(*map(columns.get, names), strict=True))
    if as_json:
        entry = "\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in rows)
    else:
        entry = "\n".join(map(",".join, [names, *rows]))
    with suppress(InputError):
        assert scored(TEST_SET, entry).metrics["accuracy"] == 4 / 6


def test_an_ambiguous_entry_lists_its_candidates_and_takes_a_choice():
    test_set = load("intent", FLAT)
    entry = file("id,label,bert\na,fruit,tree\nb,fruit,tree\nc,animal,animal\nd,tree,tree\n")
    with pytest.raises(InputError) as caught:
        test_set.read(entry)
    [question] = caught.value.questions
    assert (question.role, question.candidates[1]) == (
        "intent",
        Candidate("bert", ("tree", "tree", "animal")),
    )
    assert scoring.score(test_set, test_set.read(entry, {"intent": "bert"}))[0].metrics["accuracy"] == 0.5
    assert "several columns" in refused(test_set.read, entry)


@pytest.mark.parametrize(
    "entry",
    [
        "id,no,yes\n1,0.2,0.8\n2,0.3,0.7\n",
        "id,gold,prob_yes,prob_no\n1,yes,0.8,0.2\n2,no,0.7,0.3\n",
        "id,label,prediction\n1,yes,\"{'yes': 0.8, 'no': 0.2}\"\n2,no,\"{'no': 0.3, 'yes': 0.7}\"\n",
        [{"id": n, "output": [{"label": "YES", "score": 0.9}]} for n in (1, 2)],
        [{"id": n, "intent": {"name": "yes", "confidence": 0.9}} for n in (1, 2)],
        [{"id": n, "probs": [["no", 0.1], ["yes", 0.9]]} for n in (1, 2)],
    ],
)
def test_the_likeliest_of_probabilities_is_the_answer(entry):
    labels = scored(load("intent", "id,label\n1,yes\n2,no\n"), entry).entry.labels
    assert [min(label)[1] for label in labels] == ["yes", "yes"]


@pytest.mark.parametrize(
    "entry",
    [
        "id,label,no,yes\n1,yes,0.2,0.8\n2,no,0.3,0.7\n",
        "id,label,pred_prob\n1,yes,0.8\n2,no,0.7\n",
        [{"id": 1, "label": "yes", "logits": [0.1, 2.5]}, {"id": 2, "label": "no", "logits": [0.1, 2.5]}],
    ],
)
def test_a_label_beside_a_models_output_is_asked_about(entry):
    assert "several columns" in refused(scored, load("intent", "id,label\n1,yes\n2,no\n"), entry)


@pytest.mark.parametrize(
    "rows",
    [
        "8,1\n7,2\n",
        "8.0,1.0\n7.0,2.0\n",
        "8.000e+00,1.000e+00\n7.000e+00,2.000e+00\n",
        "8,tensor(1)\n7,[2]\n",
    ],
)
def test_what_programs_do_to_ids_and_classes_is_undone(rows):
    assert scored(load("intent", "id,label\n007,02\n008,01\n"), f"id,label\n{rows}").metrics["accuracy"] == 1


def test_an_id_that_fits_two_items_is_refused():
    assert "not in the test set" in refused(
        scored, load("intent", "id,label\n07,a\n007,b\n"), "id,label\n7,a\n7,b\n"
    )


@pytest.mark.parametrize("shift", [1, -1])
def test_an_entry_that_is_shifted_by_one_is_refused_but_not_by_a_check(shift):
    labels = random.Random(0).choices("abcde", k=100)
    test_set = load("intent", "id,label\n" + "".join(f"u{at},{x}\n" for at, x in enumerate(labels)))
    entry = file("\n".join(np.roll(labels, shift)))
    assert "shifted by one" in refused(scored, test_set, entry)
    assert "shifted by one" in refused(test_set.verify, test_set.read(entry), np.arange(0, 100, 2))
    assert not scoring.check(test_set, entry)[0].errors
    assert scored(test_set, "\n".join(random.Random(1).choices("abcde", k=100))).metrics["accuracy"] < 0.4


def test_rows_lost_from_a_session_are_named_by_their_texts_in_one_message():
    entry = "".join(line for line in SESSIONS.splitlines(True) if "moon" not in line and "peer" not in line)
    [error] = scoring.check(load("intent", SESSIONS), file(entry))[0].errors
    assert error.examples == ("session '1', text 'play blue moon'", "session '1', text 'go to the peer'")


def test_a_few_damaged_texts_are_a_warning_but_swapped_ones_are_refused():
    rows = [f"u{at},wake me at {at}:30 please,a\n" for at in range(50)]
    test_set = load("intent", gold := "id,text,label\n" + "".join(rows))
    assert "differ a little" in str(scored(test_set, gold.replace("at 7:30", "at 7")).entry.warnings[0])
    assert "not the test set's" in refused(scored, test_set, gold.replace("at 7:30", "at 8:30"))


def test_an_entry_whose_slots_are_mostly_unreadable_is_refused():
    test_set = load(
        "intent-slots", "id,text,intent,slots\n1,to york,go,to [city : york]\n2,to elm,go,to [city : elm]\n"
    )
    assert "no slots in a form" in refused(
        scored, test_set, "id,intent,slots\n1,go,city=york\n2,go,city=elm\n"
    )
    assert (
        scored(test_set, "id,intent,slots\n1,go,<city> york </city>\n2,go,\n").metrics["slot_recall"] == 0.5
    )
