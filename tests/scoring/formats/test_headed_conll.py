"""CoNLL whose first line names its columns, on simulated files."""

import pytest

import scoring
from scoring.files import File
from scoring.problems import InputError
from scoring.tasks.base import Options
from scoring.testset import TestSet


def conll(coarse="B-place", fine="B-place.town", gap="\t", fields=True):
    lines = [gap.join(["TOKEN", "COARSE", "FINE", "MISC"])]
    for n in range(4):
        lines += [f"# set:document_id = d{n}", "# set:title = A: b = c"] * fields
        words = [["#", "O", "O", "_"], [f"Town{n}", coarse, fine, "NoSpaceAfter"], [".", "O", "O", "_"]]
        lines += [*map(gap.join, words), ""]
    return File("gold.tsv", "\n".join(lines).encode())


@pytest.mark.parametrize(("gap", "fields"), [("\t", True), ("\t", False), (" ", False)])
def test_the_chosen_column_is_read_from_gold_and_entries(gap, fields):
    test_set = TestSet.load(
        "tagging", conll(gap=gap, fields=fields), Options(gold_columns={"tags": "COARSE"})
    )
    assert test_set.items.texts == [f"# Town{n} ." for n in range(4)]
    assert test_set.task.classes == ["place"]
    assert list(test_set.read(conll(fine="O", gap=gap, fields=fields)).labels) == list(test_set.gold)
    assert list(test_set.read(conll(coarse="O", gap=gap, fields=fields)).labels) != list(test_set.gold)


def test_a_blank_is_no_tag_and_a_last_cell_may_be_left_off():
    test_set = TestSet.load("tagging", conll(fine="_"), Options(gold_columns={"tags": "COARSE"}))
    entry = File("run.tsv", conll().data.replace(b"#\tO", b"#\t_").replace(b"\tNoSpaceAfter", b""))
    assert list(test_set.read(entry).labels) == list(test_set.gold)


def test_an_entry_without_blank_lines_is_read_only_if_it_has_the_same_words():
    test_set = TestSet.load("tagging", conll(), Options(gold_columns={"tags": "COARSE"}))
    joined = conll(fields=False).data.replace(b"\n\n", b"\n")
    assert list(test_set.read(File("run.tsv", joined)).labels) == list(test_set.gold)
    with pytest.raises(InputError):
        test_set.read(File("run.tsv", joined.replace(b"Town2", b"City")))


def test_of_several_columns_of_tags_none_is_guessed():
    with pytest.raises(InputError, match="'COARSE', column 'FINE'"):
        TestSet.load("tagging", conll())
    assert scoring.propose_tasks(conll(), may_guess=True)[0] == "tagging"


def test_sessions_below_a_header_stay_a_table():
    gold = File("gold.tsv", b"session\ttext\tlabel\n1\thi\tB\n1\tyes\tO\n\n2\tno\tB\n")
    assert len(TestSet.load("classification", gold).items) == 3
