"""The roles that are proposed for the gold's fields, and reading by a stored declaration."""

import json

import pytest
from msgspec.structs import replace

from scoring.formats.declaration import Declaration, read_notes
from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.scoring.small import file, load, refused, scored

PAIRS = (
    "row_id,premise,hypothesis,annotator,label\n7,it rains,it is wet,ann,yes\n3,it rains,it is dry,bo,no\n"
)


def test_every_field_gets_a_role_and_teams_get_every_input():
    test_set = load("intent", PAIRS)
    roles = {
        "row_id": "id",
        "premise": "text",
        "hypothesis": "input",
        "annotator": "private",
        "label": "intent",
    }
    assert (test_set.declaration.fields, test_set.declaration.classes) == (roles, ["no", "yes"])
    assert test_set.declaration.sample[1] == ["3", "it rains", "it is dry", "bo", "no"]
    assert test_set.inputs_file().data.startswith(b"id,text,hypothesis\r\n7,it rains,it is wet\r\n")
    assert test_set.notes[1] == "Kept private: 'annotator'"
    entry = "id,text,hypothesis,guess\n3,it rains,it is dry,no\n7,it rains,it is wet,no\n"
    assert scored(test_set, entry).metrics["accuracy"] == 0.5


def test_a_declaration_can_be_stored_changed_and_passed_back():
    stored = Declaration.from_json(json.loads(json.dumps(load("intent", PAIRS).declaration.to_json())))

    def changed(**roles):
        return load("intent", PAIRS, declaration=replace(stored, fields=stored.fields | roles))

    assert changed().declaration == stored
    test_set = changed(hypothesis="private", annotator="block")
    assert (test_set.items.inputs[0], list(test_set.blocks())) == ({"text": "it rains"}, ["ann", "bo"])
    assert "several fields with the role id" in refused(changed, annotator="id")
    assert "no column of intents" in refused(changed, label="private")
    assert "no use for the role 'tag'" in refused(changed, annotator="tag")


def test_a_declaration_says_whether_there_is_a_header():
    gold = "word,kind\n" + "a red apple,fruit\n" * 4
    sizes = [
        len(load("intent", gold, declaration=Declaration({"1": "text", "2": "intent"}, header)).items)
        for header in (True, False)
    ]
    assert sizes == [4, 5]


def test_ids_need_only_be_unique_within_a_group():
    test_set = load("intent", "id,locale,text,intent\n1,de,ja,a\n1,fr,oui,a\n2,de,nein,b\n2,fr,non,b\n")
    assert (list(test_set.items.attributes["group"]), list(test_set.blocks())) == (
        ["de", "fr"] * 2,
        list("1122"),
    )
    entry = "locale,id,prediction\nfr,2,a\nde,2,b\nfr,1,a\nde,1,a\n"
    assert scored(test_set, entry).metrics["accuracy"] == 0.75


def test_unrelated_gold_without_text_is_told_apart():
    def marks(rows, format=2):
        return set(TestSet.load("intent", file(f"id,label\n{rows}"), Options(format=format)).fingerprints)

    assert not marks("a1,x\na2,y\n") & marks("b1,x\nb2,y\n")
    assert not marks("1,x\n2,y\n") & marks("1,p\n2,q\n")
    assert marks("1,x\n2,y\n") == marks("1,y\n2,x\n")
    assert marks("a1,x\na2,y\n", format=1) == marks("b1,x\nb2,y\n", format=1)


@pytest.mark.parametrize(
    ("gold", "ids", "inputs"),
    [
        (
            "tweet_id,text,aspect,label\n9,good food,food,a\n4,bad bed,bed,b\n",
            ["1", "2"],
            {"text": "good food"},
        ),
        ("phrase,topic\nwake me,a\nplay it,b\nstop it,b\nring me,a\n", list("12345"), {"text": "phrase"}),
    ],
)
def test_gold_of_format_1_keeps_its_items(gold, ids, inputs):
    items = TestSet.load("intent", file(gold), Options(format=1)).items
    assert (items.ids, items.inputs[0]) == (ids, inputs)
    assert load("intent", gold).items.ids != ids


def test_gold_of_format_1_is_never_taken_for_another_kind_of_file():
    gold = file("to O\nyork B-city\n\nhi O\n")
    assert len(TestSet.load("intent", gold, Options(format=1)).items) == 3
    assert "no column of intents" in refused(load, "intent", gold)


def test_an_accepted_entry_is_read_again_as_its_note_says():
    test_set, entry = load("intent", PAIRS), file("row_id,label,it's predicted\n7,1,no\n3,0,no\n")
    columns = read_notes(["Read intent from column 'label', and matched rows by id"])
    assert [min(label)[1] for label in test_set.read(entry, columns, accepted=True).labels] == ["1", "0"]
    assert read_notes(test_set.read(entry).notes) == {"intent": "it's predicted"}
