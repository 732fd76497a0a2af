"""Tagging gold and entries in tables with a row per word."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score

import scoring
from scoring.problems import InputError
from scoring.testset import TestSet
from tests.scoring.small import file, load, quick, refused, scored

TEXTS = ['" NA , null said Ann', "to New York", "None", "no no", "# 007 ; word 1.0"]
GOLD = ["O B-org O O O B-name", "O B-city I-city", "B-name", "B-name I-name", "O B-name O O O"]
GIVEN = ["O B-org O O O O", "O B-city B-city", "B-name", "B-name I-name", "O B-name O O B-org"]
F1 = f1_score([tags.split() for tags in GOLD], [tags.split() for tags in GIVEN])


def words(tags, texts=TEXTS):
    rows = [
        (number, place, word, tag)
        for number, (text, own) in enumerate(zip(texts, tags, strict=True), 11)
        for place, (word, tag) in enumerate(zip(text.split(), own.split(), strict=True))
    ]
    return pd.DataFrame(rows, columns=["sentence_id", "word_id", "word", "tag"])


def plain(tags):
    return words(tags).drop(columns="word_id")


def kaggle(tags):
    table = words(tags)
    names = ("Sentence: " + table.sentence_id.astype(str)).where(table.word_id == 0)
    return pd.DataFrame({"Sentence #": names, "Word": table.word, "POS": table.word.str[0], "Tag": table.tag})


def documents(tags):
    table = words(tags)
    return table.assign(doc_id=table.sentence_id // 2, sentence_id=table.sentence_id % 2)


def written(table, **options):
    return table.to_csv(index=False, **options)


def workbook(table):
    table.to_excel(buffer := io.BytesIO(), index=False)
    return file(buffer.getvalue(), "words.xlsx")


def with_blank_lines(table):
    blocks = (own.values.astype(str) for _, own in table.groupby("sentence_id"))
    return "\n".join("".join("\t".join(row) + "\n" for row in block) for block in blocks)


LAYOUTS = {
    "csv": lambda tags: written(plain(tags)),
    "semicolons": lambda tags: written(words(tags), sep=";"),
    "tsv": lambda tags: written(plain(tags), sep="\t"),
    "unquoted tsv": lambda tags: written(plain(tags), sep="\t", quoting=csv.QUOTE_NONE),
    "blank lines": lambda tags: "sentence_id\tword_id\tword\ttag\n" + with_blank_lines(words(tags)),
    "blank lines, no header": lambda tags: with_blank_lines(plain(tags)),
    "pandas' index": lambda tags: words(tags).to_csv(),
    "an id per word": lambda tags: words(tags).to_csv(index_label="id"),
    "confidences": lambda tags: written(plain(tags).assign(confidence=lambda own: own.index / 100 + 0.5)),
    "simpletransformers": lambda tags: written(
        plain(tags).set_axis(["sentence_id", "words", "labels"], axis=1)
    ),
    "json lines": lambda tags: words(tags).to_json(orient="records", lines=True),
    "kaggle": lambda tags: written(kaggle(tags)),
    "kaggle, filled": lambda tags: written(kaggle(tags).ffill()),
    "kaggle, tsv": lambda tags: written(kaggle(tags), sep="\t"),
    "kaggle, excel": lambda tags: workbook(kaggle(tags)),
    "kaggle, parquet": lambda tags: kaggle(tags).to_parquet(),
    "documents": lambda tags: written(documents(tags)),
}


@pytest.mark.parametrize("write", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_is_gold_and_an_entry(write):
    test_set = load("tagging", write(GOLD))
    assert list(test_set.items.inputs) == [{"text": text} for text in TEXTS]
    assert scoring.propose_tasks(file(write(GOLD)))[0] == "tagging"
    assert scored(test_set, write(GIVEN)).metrics["span_f1"] == pytest.approx(F1)
    by_sentence = load(
        "tagging", written(pd.DataFrame({"key": test_set.items.ids, "text": TEXTS, "tags": GOLD}))
    )
    assert scored(by_sentence, write(GIVEN)).metrics["span_f1"] == pytest.approx(F1)

    again = load("tagging", write(GOLD), declaration=test_set.declaration)
    assert (again.items.ids, list(again.gold)) == (test_set.items.ids, list(test_set.gold))
    inputs = pd.read_csv(io.BytesIO(test_set.inputs_file().data), keep_default_na=False)
    assert set(inputs) <= {"id", "session", "turn", "text"}
    assert scored(test_set, written(inputs.assign(tags=GIVEN))).metrics["span_f1"] == pytest.approx(F1)
    assert scored(test_set, test_set.sample_entry()).metrics["span_f1"] == 0


ENTRIES = {
    "no words": plain(GIVEN).drop(columns="word"),
    "no sentences": plain(GIVEN).drop(columns="sentence_id"),
    "only an id per word": plain(GIVEN).assign(sentence_id=range(17)).rename(columns={"sentence_id": "id"}),
    "other order": plain(GIVEN).sort_values("sentence_id", ascending=False, kind="stable"),
    "beside the gold": plain(GOLD).assign(prediction=plain(GIVEN).tag),
    "exploded": pd.DataFrame({"id": range(11, 16), "text": TEXTS, "tags": map(str.split, GIVEN)}).explode(
        "tags"
    ),
}


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_entries_need_not_have_the_golds_columns(entry):
    assert scored(load("tagging", written(plain(GOLD))), written(entry)).metrics["span_f1"] == pytest.approx(
        F1
    )


def test_an_entry_is_checked_against_inputs_with_a_row_per_word():
    test_set = TestSet.unlabelled("tagging", file(written(kaggle(GOLD).drop(columns="Tag"))))
    assert list(test_set.items.texts) == TEXTS
    assert not scoring.check(test_set, file(written(kaggle(GIVEN))))[0].errors
    assert scoring.check(test_set, file(written(kaggle(GIVEN).drop(index=2))))[0].errors


@pytest.mark.parametrize("tags", [GOLD, [own.replace("I-", "B-") for own in GOLD]])
def test_a_column_that_might_name_sentences_is_asked_about(tags):
    def write(tags):
        return written(plain(tags).rename(columns={"sentence_id": "line"}))

    with pytest.raises(InputError, match="may have a row for each word") as caught:
        load("tagging", write(tags))
    assert [one.column for one in caught.value.questions[0].candidates] == ["line"]
    test_set = load("tagging", write(GOLD), gold_columns={"id": "line"})
    assert scored(test_set, write(GIVEN)).metrics["span_f1"] == pytest.approx(F1)


def test_each_row_may_be_an_item():
    gold = "sentence,word,tag\nask Ann,Ann,B-name\nask Ann,ask,O\nto York,York,B-city\n"
    assert "may have a row for each word" in refused(load, "tagging", gold)
    assert len(load("tagging", gold, gold_columns={"private": "sentence", "text": "word"}).items) == 3


def test_gold_without_a_header_is_read_once_its_columns_are_named():
    gold = written(plain(GOLD), header=False)
    assert "sentences in column 1" in refused(load, "tagging", gold)
    test_set = load("tagging", gold, gold_columns={"id": "1", "text": "2"})
    assert scored(test_set, written(plain(GIVEN), header=False)).metrics["span_f1"] == pytest.approx(F1)


def test_a_word_with_spaces_or_without_letters_stays_one_word():
    test_set = load("tagging", "sentence_id,word,tag\n1,New York,B-city\n1,\xa0,O\n1,Ann,B-name\n")
    assert list(test_set.items.texts) == ["New_York _ Ann"]


FAULTS = [
    ("no column of sentences", written(kaggle(GOLD)[["Word", "Tag"]])),
    ("several pieces", written(plain(GOLD).sort_values("word"))),
    ("several pieces", written(documents(GOLD).drop(columns=["doc_id", "word_id"]))),
    ("several pieces", "sentence_id,word,tag\n1,a,O\n1,b,O\n,c,B-x\n2,d,O\n2,e,O\n"),
    ("out of order", written(words(GOLD).sort_values(["sentence_id", "word"]))),
    ("line break", 'sentence_id,word,tag\n1,",O\n1,Ann,B-name\n1,",O\n1,said,O\n'),
    ("fewer tags than words", written(plain(GOLD)).replace("New,B-city", "New,")),
    ("not BIO tags", written(plain(GOLD)).replace("B-city", "city")),
    ("empty id", "sentence_id,word,tag\n,a,O\n1,b,B-x\n,c,O\n,d,O\n"),
]


@pytest.mark.parametrize(("cause", "gold"), FAULTS)
def test_faulty_gold_is_refused(cause, gold):
    assert cause in refused(load, "tagging", gold)


WORDS = st.sampled_from(["NA", "null", '"', ",", ";", "nan", "#", "O", "to", "1", "é", "[", "'", "token"])
TAGS = st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"])


@quick
@given(st.lists(st.lists(st.tuples(WORDS, TAGS, TAGS), min_size=2, max_size=6), min_size=1, max_size=5))
def test_any_words_score_as_in_seqeval(sentences):
    sentences = [[("ask", "B-a", "B-a"), ("Ann", "O", "O")], *sentences]
    texts, gold, entry = ([[word[at] for word in own] for own in sentences] for at in range(3))
    texts = list(map(" ".join, texts))
    test_set = load("tagging", written(words(map(" ".join, gold), texts)))
    assert list(test_set.items.texts) == texts
    found = scored(test_set, written(words(map(" ".join, entry), texts), sep="\t"))
    assert found.metrics["span_f1"] == pytest.approx(f1_score(gold, entry))


def test_languages_may_number_their_sentences_alike():
    def write(tags):
        return written(pd.concat([plain(tags).assign(lang="en"), plain(GOLD).assign(lang="de")]))

    test_set = load("tagging", write(GOLD))
    assert (test_set.groups, list(test_set.items.texts)) == (["de", "en"], TEXTS * 2)
    gold, entry = ([tags.split() for tags in each] for each in (GOLD * 2, GIVEN + GOLD))
    assert scored(test_set, write(GIVEN)).metrics["span_f1"] == pytest.approx(f1_score(gold, entry))
