"""Tagging against seqeval, in each scheme and with offsets."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval import metrics, scheme

import scoring
from scoring.analyses import Study, System
from scoring.ensembles import Pool
from tests.scoring.small import load, refused, scored
from tests.support.outputs import table
from tests.support.reference import DATA, needs_reference_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXTS = ["fly to New York on friday", "hello there", "play Blue"]
BIO = ["O O B-city I-city O B-day", "O O", "O B-song"]
SPANS = [[(7, 15, "city"), (19, 25, "day")], [], [(5, 9, "song")]]


def rows(tags, texts=TEXTS):
    return table("file.csv", id=[f"q{row}" for row in range(len(tags))], text=texts, tags=tags)


def records(spans, texts=TEXTS):
    return "\n".join(
        json.dumps({"text": text, "entities": own}) for text, own in zip(texts, spans, strict=True)
    )


def named(shift=0, value=False):
    return [
        [
            {"start": a, "end": b + shift, "label": kind} | ({"text": text[a:b]} if value else {})
            for a, b, kind in own
        ]
        for text, own in zip(TEXTS, SPANS, strict=True)
    ]


@pytest.mark.parametrize(
    ("prefixes", "strict"), [("BI", scheme.IOB2), ("BIES", scheme.IOBES), ("BILU", scheme.IOBES)]
)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(data=st.data())
def test_it_scores_as_seqeval_does(prefixes, strict, data):
    tag = st.sampled_from(["O", "O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in "xy")])
    drawn = data.draw(st.lists(st.lists(st.tuples(tag, tag), min_size=1, max_size=6), min_size=1, max_size=4))
    # The first sentence settles the scheme and the types.
    single = "B" if prefixes == "BI" else prefixes[-1]
    first = [f"{single}-x", f"{single}-y"] * 13
    sides = [[first, *([pair[side] for pair in own] for own in drawn)] for side in (0, 1)]
    texts = [" ".join([f"w{row}"] * len(own)) for row, own in enumerate(sides[0])]
    gold, entry = (rows(list(map(" ".join, side)), texts) for side in sides)
    sides = [[[tag.translate(str.maketrans("LU", "ES")) for tag in own] for own in side] for side in sides]
    theirs = {"token_accuracy": metrics.accuracy_score(*sides)}
    for name in ("f1", "precision", "recall"):
        measure = getattr(metrics, f"{name}_score")
        theirs |= {
            f"span_{name}": measure(*sides),
            f"strict_span_{name}": measure(*sides, mode="strict", scheme=strict),
        }
    assert scored(load("tagging", gold), entry).metrics == pytest.approx(theirs)


FORMS = {
    "BIO": rows(BIO),
    "BIOES": rows(["O O B-city E-city O S-day", "O O", "O S-song"]),
    "BILOU": rows(["O O B-city L-city O U-day", "O O", "O U-song"]),
    "lists": "\n".join(
        json.dumps({"tokens": t.split(), "ner_tags": b.split()}) for t, b in zip(TEXTS, BIO, strict=True)
    ),
    "CoNLL": "\n\n".join(
        "\n".join(map(" X ".join, zip(t.split(), b.split(), strict=True)))
        for t, b in zip(TEXTS, BIO, strict=True)
    ),
    "triples": records(SPANS),
    "objects": records(named()),
    "last character included": records(named(-1, value=True)),
    "Python": rows(list(map(str, SPANS))),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_means_the_same_spans_as_gold_and_as_entry(form):
    assert set(scored(load("tagging", FORMS["BIO"]), FORMS[form]).metrics.values()) == {1}
    test_set = load("tagging", FORMS[form])
    wrong = "text,tags\n" + "".join(map("{},{}\n".format, TEXTS, ["O O B-city O O B-day", *BIO[1:]]))
    assert scored(test_set, wrong).metrics["span_f1"] == pytest.approx(2 / 3)
    assert scored(test_set, test_set.sample_entry()).metrics["span_recall"] == 0
    assert list(load("tagging", test_set.gold_file()).gold) == list(test_set.gold)


def test_the_golds_tags_beside_an_entrys_are_not_scored():
    both = FORMS["CoNLL"].replace(" X ", " B-day ")
    assert "several columns" in refused(scored, load("tagging", FORMS["BIO"]), both)


def test_metrics_that_the_gold_cannot_have_are_left_out():
    assert list(load("tagging", FORMS["objects"]).task.metrics) == [
        "span_f1",
        "span_precision",
        "span_recall",
    ]
    found = load("tagging", rows([tags.replace("B-", "I-") for tags in BIO])).task.metrics
    assert ("token_accuracy" in found, "strict_span_f1" in found) == (True, False)


def test_untyped_tags_and_tags_of_characters():
    test_set = load("tagging", rows(["O B I O", "B O"], ["去北京吧", "好的"]))
    assert set(scored(test_set, rows([[[1, 3]], [[0, 1]]], ["去北京吧", "好的"])).metrics.values()) == {1}
    assert scored(test_set, rows(["O B O O", "B O"], ["去北京吧", "好的"])).metrics["token_accuracy"] == 5 / 6


def test_offsets_are_exact_and_count_the_space_before_a_text():
    test_set = load("tagging", records([[(5, 9, "city")], []], ["  to York, now", "no"]))
    given = [
        records([[span], []], ["to York, now", "no"])
        for span in ((3, 7, "city"), (5, 9, "city"), (3, 8, "city"))
    ]
    assert [scored(test_set, entry).metrics["span_f1"] for entry in given] == [1, 1, 0]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (records(named(-1)), "cut through a word"),
        (records(named(50)), "outside their text"),
        (records([[{"start": 7, "end": 15, "kind": "city"}], [], []]), "another shape"),
        (rows(["O O", *BIO[1:]]), "2 tags for 6 words"),
        (rows(["0 0 1 2 0 3", "0 0", "0 4"]), "not BIO tags"),
        (rows(["O O B-LOC I-LOC O B-DATE", "O O", "O B-WORK"]), "not among the test set's classes"),
    ],
)
def test_an_entry_that_would_score_by_mistake_is_refused(entry, cause):
    assert cause in refused(scored, load("tagging", FORMS["BIO"]), entry)


def test_offsets_count_words_if_the_track_says_so():
    gold = records([[(2, 4, "city"), (5, 6, "day")], [], [(1, 2, "song")]])
    assert "cut through a word" in refused(load, "tagging", gold)
    assert (
        scored(
            load("tagging", gold, options={"offsets": "words"}), records([[(2, 4, "city")], [], []])
        ).metrics["span_recall"]
        == 1 / 3
    )


def test_votes_overlap_only_if_the_golds_spans_do():
    inner = [[(11, 15, "city")], [], []]
    for gold, size in ((SPANS, 2), ([SPANS[0] + inner[0], *SPANS[1:]], 3)):
        test_set = load("tagging", records(gold))
        pool = Pool(test_set, [scored(test_set, records(each)).entry for each in (SPANS, inner)])
        assert len(pool.vote("union")[0]) == size


def test_errors_are_sorted_into_kinds():
    test_set = load("tagging", FORMS["BIO"])
    entry = test_set.read(rows(["O O B-city O O B-song", "B-day O", "O O"]))
    found = scoring.analyse("outcomes", Study(test_set, [System("a", "a", entry)])).table
    assert found.to_numpy().tolist() == [
        ["city", 0, 0, 1, 0, 0],
        ["day", 0, 1, 0, 0, 1],
        ["song", 0, 0, 0, 1, 0],
    ]


@needs_reference_data
def test_norsid_scores_as_expected():
    folder = DATA / "tasks" / "norsid"
    test_set = scoring.load("tagging", folder / "gold.conll.gz")
    runs = [run for run in json.loads((folder / "expected.json").read_text()) if run["args"][1] != "intent"]
    for name, official in runs[-1]["entries"].items():
        [ours] = scoring.score(test_set, folder / name)
        wanted = {metric: value for metric, value in official["metrics"].items() if metric in ours.metrics}
        assert {metric: ours.metrics[metric] for metric in wanted} == pytest.approx(wanted, abs=1e-6)
        assert "span_f1" in wanted
