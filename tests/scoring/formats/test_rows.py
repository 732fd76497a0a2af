"""Which columns are read, and which row goes to which item."""

import json

import numpy as np
import pytest

from tests.scoring.small import FLAT, SESSIONS, load, refused, scored

PREDICTED = [
    ("a", "red apple", "fruit"),
    ("b", "green pear", "tree"),
    ("c", "grey wolf", "animal"),
    ("d", "old oak", "tree"),
]
SHUFFLED = [PREDICTED[row] for row in (2, 0, 3, 1)]


def lines(form, rows=SHUFFLED, head=""):
    return head + "".join(form.format(*row) + "\n" for row in rows)


def intents(test_set, entry):
    return [min(label)[1] if label else None for label in scored(test_set, entry).entry.labels]


@pytest.mark.parametrize(
    "entry",
    [
        lines("{2}", PREDICTED),
        lines("{2}", PREDICTED, "My run\nlabel\n"),
        lines("{0},{2}"),
        lines("{1}\t{2}\t0.93"),
        lines("{0};{2};0,5", head="sep=;\nID;Predicted Intent;score\n"),
        lines('"{0}"\t"{2}"', head='"id"\t"label"\n'),
        lines("{0}, {2},,", head="Run 3, final,,\n,,,\nid, intent,,\n").replace("\n", "\r"),
        lines("{1},{2}", head="sentence,y_pred\n").replace("red apple", "ＲＥＤ  Apple"),
        lines("{0},{2}", head="example,intent\n"),
        lines("{1},{2}", head="frage,intent\n"),
        lines("{0},x,{2}", head="id,gold_label,prediction\n"),
        lines('{{"id": "{0}", "prediction": {{"intent": "{2}"}}}}'),
        json.dumps({name: intent for name, _, intent in SHUFFLED}, indent=1),
        json.dumps(
            {"run": 1, "predictions": [{"id": name, "label": intent} for name, _, intent in SHUFFLED]}
        ),
        json.dumps([intent for *_, intent in PREDICTED]),
    ],
)
def test_every_layout_of_an_entry_gives_the_same_labels(entry):
    assert intents(load("intent", FLAT), entry) == [intent for *_, intent in PREDICTED]


@pytest.mark.parametrize("head", ["id,category,bert\n", "id,prediction,pred_label\n", ""])
def test_a_gold_label_beside_the_prediction_is_asked_about(head):
    entry = head + "a,fruit,fruit\nb,fruit,tree\nc,animal,animal\nd,tree,tree\n"
    assert "several columns that could hold the intent" in refused(scored, load("intent", FLAT), entry)
    assert scored(load("intent", FLAT, entry_columns={"intent": "3"}), entry).metrics["accuracy"] == 0.75


def test_columns_are_named_for_gold_and_entries_separately_and_shown():
    gold = lines(
        '{{"key": "{0}", "data": {{"said": "{1}", "y": "{2}"}}, "lang": "en", "votes": [1]}}', PREDICTED
    )
    named = {"id": "key", "text": "data.said", "intent": "data.y"}
    test_set = load("intent", gold, gold_columns=named, entry_columns={"intent": "out.best"})
    result = scored(test_set, lines('{{"id": "{0}", "intent": "?", "out": {{"best": "{2}"}}}}'))
    assert result.metrics["accuracy"] == 1
    assert result.entry.notes == ("Read intent from column 'out.best', and matched rows by id",)
    assert "intent from column 'data.y'" in test_set.notes[0]
    assert (list(test_set.items.attributes), test_set.items.inputs[0]) == (["lang"], {"text": "red apple"})
    assert "no single column 'out.best'. Its columns are 'id'" in refused(scored, test_set, FLAT)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (lines("{0},{2}", SHUFFLED[1:]), "missing (id 'c')"),
        (lines("{0},{2}", [*SHUFFLED, SHUFFLED[0]]), "twice (line 5, id 'c')"),
        (lines("{2}", SHUFFLED[1:]), "3 predictions for 4 items"),
        (FLAT.replace("old oak", "elm"), "line 5: 'elm' in place of 'old oak'"),
        (lines("{1},{2}", PREDICTED).replace("old oak", "elm"), "line 4: 'elm' in place of 'old oak'"),
        ("```json\n" + json.dumps([{"id": "a"}], indent=1) + "\n```", "not valid JSON (line 1"),
        (FLAT.replace("old oak", "old, oak"), "more cells than the rest (line 5)"),
        (FLAT.replace("old oak", '"old oak'), "not closed"),
        (lines("{0},{1}", head="id,text\n"), "no column of intents"),
        (lines("1.17E+08,{1},{2}"), "rounded numbers (line 1"),
        (lines("{0} {2}"), "spaces or bars between its columns"),
        (lines("{0},{1}"), "no column of intents"),
        (",intent\n2,animal\n0,fruit\n3,tree\n1,fruit\n", "not in the test set"),
    ],
)
def test_an_entry_that_cannot_be_matched_is_refused(entry, message):
    assert message in refused(scored, load("intent", FLAT), entry)


def test_rows_may_be_counted_from_0_or_1():
    test_set = load("intent", "text,intent\nup,a\ndown,b\n")
    assert (
        intents(test_set, "id,intent\n1.0,b\n0.0,a\n")
        == intents(test_set, "id,intent\n2,b\n1,a\n")
        == ["a", "b"]
    )


def test_a_disguised_test_set_takes_fresh_ids_position_or_text_but_never_the_old_ids():
    test_set = load("intent", FLAT).take(np.array([2, 0, 3, 1])).renamed(["u0", "u1", "u2", "u3"])
    by_id = "id,intent\nu3,tree\nu2,tree\nu0,animal\nu1,fruit\n"
    for entry in (by_id, lines("{2}"), lines("{0},{1},{2}", PREDICTED, "id,text,intent\n")):
        assert intents(test_set, entry) == [intent for *_, intent in SHUFFLED]
    for entry in (lines("{0},{2}", PREDICTED, "id,intent\n"), "0,fruit\n1,tree\n2,animal\n3,tree\n"):
        assert "not in the test set" in refused(scored, test_set, entry)


def test_a_repeated_text_identifies_its_rows_only_if_their_predictions_agree():
    test_set = load("intent", "text,intent\nyes,a\nno,b\nyes,c\n")
    assert intents(test_set, "text,intent\nno,b\nyes,a\nyes,a\n") == ["a", "b", "a"]
    assert "more than one item" in refused(scored, test_set, "text,intent\nno,b\nyes,a\nyes,c\n")


@pytest.mark.parametrize("head", ["session,intent", "id,intent", "talk,intent"])
def test_sessions_may_come_in_any_order_under_any_name(head):
    test_set = load("intent", "7\tup\ta\n7\tdown\tb\n8\tleft\tc\n8\tright\td\n")
    assert intents(test_set, f"{head}\n8,c\n8,d\n7,a\n7,b\n") == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "gold", ["7\tup\ta\n7\tdown\tb\n", "dialogue_id,turn_id,text,intent\n7,0,up,a\n7,2,down,b\n"]
)
def test_an_entrys_turn_numbers_outrank_its_order(gold):
    assert intents(load("intent", gold), "session,turn,intent\n7,2,b\n7,0,a\n") == ["a", "b"]


def test_quotes_between_tabs_are_plain_text_unless_a_program_added_them():
    assert load("intent", '1\t"up\ta\n1\tdown"\tb\n1\t"x"\tb\n').items.texts == ['"up', 'down"', '"x"']
    assert load("intent", 'text\tintent\n"say ""hi"""\ta\n"two\nlines"\tb\n').items.texts == [
        'say "hi"',
        "two\nlines",
    ]


def test_lines_are_counted_through_blank_rows_and_quoted_breaks():
    assert "(line 5)" in refused(load, "intent", 'text,intent\n"a\nb",x\n\nc,\nd,x\n')


def test_gold_without_a_header_never_hands_out_its_labels_as_text():
    assert load("intent", "fruit,red apple\nfruit,green pear\n").items.texts == ["red apple", "green pear"]
    for form in ("say {0},fruit,food", "{0},fruit,say {0}"):
        assert "Add a header" in refused(load, "intent", lines(form, [[number] for number in range(20)]))


def test_a_partial_entry_scores_missing_items_as_wrong_and_ignores_extra_ones():
    result = scored(load("intent", FLAT, partial=True), "id,intent\nd,tree\nz,tree\na,fruit\n")
    assert (result.metrics["accuracy"], result.entry.coverage) == (0.5, 0.5)
    assert [warning.cause for warning in result.entry.warnings] == [
        "covers 2 of 4 items",
        "items are not in the test set",
    ]


def test_a_partial_entry_must_show_which_rows_it_leaves_out():
    test_set = load("intent", SESSIONS, partial=True)
    rows = SESSIONS.splitlines(keepends=True)
    assert intents(test_set, "".join(rows[1:])) == [None, "stop", "go", "NONE", "NONE", "play"]
    assert "more than one item" in refused(scored, test_set, "".join(rows[2:]))
    assert "no ids" in refused(scored, test_set, "play\nstop\n")
    assert "not in the test set" in refused(scored, test_set, "id,intent\nx,play\n")
