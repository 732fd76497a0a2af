"""Gold in plain files with a line per item, on simulated files."""

import pytest

import scoring
from scoring.files import File
from scoring.problems import InputError
from scoring.tasks.base import Options
from scoring.testset import TestSet

TEXTS = [f'well, "line" number {n}; and more' for n in range(12)]
CLASSES = ["ab"[n % 3 == 0] for n in range(12)]


def lines(cells, name="entry.txt", end="\n"):
    return File(name, (end.join(cells) + end).encode())


def packed(files, end="\n"):
    return File.zipped("gold.zip", {name: lines(cells, end=end).data for name, cells in files.items()})


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "names",
    [("test_text.txt", "test_labels.txt"), ("tweets.txt", "mood.txt"), ("a/dev.src", "a/dev.mood")],
)
def test_texts_and_labels_are_read_side_by_side(names, end):
    gold = packed(dict(zip(names, [TEXTS, [*CLASSES, ""]], strict=True)), end)
    test_set = TestSet.load("classification", gold)
    assert test_set.items.texts == TEXTS
    assert list(test_set.read(lines(CLASSES)).labels) == list(test_set.gold)
    assert scoring.propose_tasks(gold)[0] == "classification"


def test_headings_are_no_item():
    gold = packed({"text.txt": ["text", *TEXTS], "labels.txt": ["label", *CLASSES]})
    assert TestSet.load("classification", gold).items.texts == TEXTS


def test_an_empty_line_keeps_its_place():
    gold = packed({"text.txt": TEXTS[:4], "labels.txt": ["a,b", "", "b", ""]})
    assert list(map(len, TestSet.load("multilabel", gold).gold)) == [2, 0, 1, 0]


def test_a_lost_line_is_refused_with_the_lengths():
    with pytest.raises(InputError, match=r"different lengths.*labels.txt has 12 lines; text.txt has 11"):
        TestSet.load("classification", packed({"text.txt": TEXTS[1:], "labels.txt": CLASSES}))


def test_languages_of_the_same_length_stay_groups():
    test_set = TestSet.load("classification", packed({"eng.txt": CLASSES, "deu.txt": CLASSES}))
    assert list(test_set.groups) == ["deu", "eng"]


def test_which_side_is_the_translation_is_asked():
    gold = packed({"dev.es": TEXTS, "dev.gn": [text.upper() for text in TEXTS]})
    with pytest.raises(InputError, match="'es', column 'gn'"):
        TestSet.load("generation", gold)
    assert scoring.propose_tasks(gold, may_guess=True) == ["generation"]
    chosen = TestSet.load("generation", gold, Options(gold_columns={"label": "gn"}))
    assert (chosen.items.texts, chosen.gold[0]) == (TEXTS, TEXTS[0].upper())


def test_a_folder_of_such_files_is_a_group():
    numbers, files = [str(n / 7) for n in range(12)], {}
    for pair in ("en-cs", "km-en"):
        files |= {f"gold/{pair}/test.2022.src": TEXTS, f"gold/{pair}/test2022.{pair}.score": numbers}
    test_set = TestSet.load("regression", packed(files))
    assert list(test_set.groups) == ["en-cs", "km-en"]
    assert test_set.declaration.fields == {"src": "text", "score": "label"}


def test_one_choice_serves_the_folders_of_all_languages():
    files = {
        f"{lang}/dev.{end}": [f"{end} {text}" for text in TEXTS]
        for lang in ("gn", "quy")
        for end in ("es", lang)
    }
    files = {name.replace("gn/", "guarani/").replace("quy/", "quechua/"): own for name, own in files.items()}
    test_set = TestSet.load("generation", packed(files), Options(gold_columns={"label": "other"}))
    assert [label.split()[0] for label in test_set.gold] == ["gn"] * 12 + ["quy"] * 12


def test_the_same_question_about_each_file_is_asked_once():
    table = ["text,first,second", *(f"line {n},{c},{n % 2}" for n, c in enumerate(CLASSES))]
    with pytest.raises(InputError) as raised:
        TestSet.load("classification", packed(dict.fromkeys(["deu.csv", "eng.csv", "fra.csv"], table)))
    assert [problem.file for problem in raised.value.problems] == ["deu.csv and 2 more"]


def test_suffixes_name_groups_in_gold_and_entries():
    gold = packed({"dev.aym": TEXTS, "dev.gn": TEXTS[1:], "dev.quy": TEXTS})
    test_set = TestSet.load("generation", gold)
    assert list(test_set.groups) == ["aym", "gn", "quy"]
    assert list(test_set.read(gold).labels) == list(test_set.gold)


def test_plain_texts_with_commas_are_proposed_for_generation():
    texts = [f"this is line {n}" + ", and some more" * (n % 4) for n in range(30)]
    assert scoring.propose_tasks(lines(texts, "dev.tar")) == ["generation"]
