"""Sets, spans, numbers, clusters and rankings as programs save them: the right score, or a question."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring.files import File
from tests.scoring.small import file, load, quick, refused, scored
from tests.support.ordinary import IDS, SIZE, TEXTS, csv, jsonl, lines

SETS = [["joy", "love"], [], ["fear"]] * (SIZE // 3)
NUMBERS = np.arange(SIZE) * 37 % 61 / 8
TAGGED = [[("to", "O"), ("new", "B-city"), ("york", "I-city")], [("ask", "O"), ("ann", "B-name")]]


@pytest.mark.parametrize("kind", [tuple, set, np.array])
def test_sets_of_classes_as_python_prints_them(kind):
    test_set = load("multilabel", jsonl(id=IDS, labels=SETS))
    assert scored(test_set, csv(id=IDS, labels=list(map(kind, SETS)))).metrics["accuracy"] == 1


def test_sets_of_classes_that_would_be_misread_are_refused():
    flags = {name: [int(name in own) for own in SETS] for name in ("joy", "love", "fear")}
    test_set, own = load("multilabel", csv(id=IDS, **flags)), {f"bert_{n}": flags["joy"] for n in flags}
    assert scored(test_set, csv(id=IDS, **own)).metrics["f1_micro"] == pytest.approx(2 / 3)
    assert "several columns" in refused(scored, test_set, csv(id=IDS, **flags, **own))
    ragged = lines(
        ",".join([name, *own])
        for name, own in zip(IDS, [["joy", "love"], [], ["fear"], []] * 15, strict=True)
    )
    assert "different lengths" in refused(scored, test_set, ragged)


def conll(line, above=""):
    return "\n".join(
        above.format(at) + lines(line.format(*word) for word in words) for at, words in enumerate(TAGGED)
    )


SPANS = [
    conll("{} {}"),
    conll("{1}\t{0}"),
    conll("{} {} 0.98"),
    conll("{} _ _ {}", "# id s{}\tdomain=en\n"),
    csv(
        tokens=[[word for word, _ in own] for own in TAGGED], tags=[[tag for _, tag in own] for own in TAGGED]
    ),
    json.dumps(
        [["to new york", {"entities": [[3, 11, "city"]]}], ["ask ann", {"entities": [[4, 7, "name"]]}]]
    ),
]


@pytest.mark.parametrize("written", SPANS)
def test_spans_in_any_layout(written):
    assert scored(load("tagging", written), conll("{1}").replace("B-name", "O")).metrics["span_recall"] == 0.5
    assert scored(load("tagging", conll("{} {}")), written).metrics["span_f1"] == 1


def test_gold_with_a_row_per_word_is_refused():
    words, tags = zip(*TAGGED[0], *TAGGED[1], strict=True)
    assert "row for each word" in refused(load, "tagging", csv(text=words, tags=tags))


def test_the_offsets_of_slots_count_where_the_gold_has_them():
    def annotated(start, keys=("entity", "value")):
        entity = dict(zip(keys, ("city", "york"), strict=True), start=start, end=start + 4)
        return [{"text": "york to york", "intent": "go", "entities": [entity]}] * 2

    test_set = load("intent-slots", annotated(8))
    assert scored(test_set, annotated(8, ("entity_group", "word"))).metrics["span_f1"] == 1
    assert scored(test_set, annotated(0)).metrics["span_f1"] == 0


@pytest.mark.parametrize(
    "entry",
    [
        csv(id=IDS, bert_score=NUMBERS),
        csv(id=IDS, score=NUMBERS).replace(",", ";").replace(".", ","),
        lines(map(repr, NUMBERS)),
        lines(f"en-de\tmine\t{row}\t{number}" for row, number in enumerate(NUMBERS)),
        csv(shuffled=True, first="a", second=[text[-3:] for text in TEXTS], score=NUMBERS),
    ],
)
def test_numbers_as_programs_save_them(entry):
    gold = csv(id=IDS, first="a", second=[text[-3:] for text in TEXTS], score=NUMBERS)
    assert scored(load("regression", gold), entry).metrics["mae"] == 0


def test_a_models_score_is_not_taken_for_a_confidence():
    test_set = load("regression", csv(id=IDS, score=NUMBERS))
    assert "several columns" in refused(scored, test_set, csv(id=IDS, score=NUMBERS, bert_score=NUMBERS + 1))


def test_a_partial_entry_of_numbers_is_told_what_stands_in():
    test_set = load("regression", csv(id=IDS, score=NUMBERS), partial=True)
    assert "worst answer" in scored(test_set, csv(id=IDS[:9], score=NUMBERS[:9])).entry.warnings[0].hint


def test_scores_are_no_names_of_clusters():
    entry = jsonl(id=IDS, cluster=[[number, 0.5] for number in NUMBERS])
    assert "hold scores" in refused(scored, load("clustering", csv(id=IDS, cluster=list("ab") * 30)), entry)


def test_each_groups_file_has_clusters_of_its_own():
    def zipped(english):
        files = {
            "de.csv": csv(id=IDS[:4], cluster=list("aabb")),
            "en.csv": csv(id=IDS[4:8], cluster=list(english)),
        }
        return File.zipped("all.zip", {name: text.encode() for name, text in files.items()})

    [result] = scoring.score(scoring.load("clustering", zipped("aabb")), zipped("bbaa"))
    assert result.metrics["accuracy"] == result.metrics["ari"] == 1


QRELS = lines(f"{query} 0 b 1" for query in IDS)
PAIRS = {"qid": np.repeat(IDS, 3), "docid": list("bac") * SIZE}
SCORES, LABELS = [0.5, 0.9, 0.1] * SIZE, [1, 0, 0] * SIZE


@pytest.mark.parametrize(
    "entry",
    [
        csv(**PAIRS, bm25=SCORES),
        csv(**PAIRS, label=LABELS, pred_score=SCORES),
        csv(**PAIRS, label=LABELS, rank=[2, 1, 3] * SIZE),
        lines(f"{query}\t{name}\t{rank}" for query in IDS for rank, name in enumerate("abc", 1)),
        csv(id=IDS, docs=[np.array(list("abc"))] * SIZE),
        csv(id=IDS, docs=[tuple("abc")] * SIZE),
        jsonl(id=IDS, hits=[[{"corpus_id": "a", "score": 0.9}, {"corpus_id": "b", "score": 0.5}]] * SIZE),
        jsonl(id=IDS, relevant=[["b"]] * SIZE, retrieved=[[["a", 0.9], ["b", 0.5]]] * SIZE),
    ],
)
@pytest.mark.parametrize("gold", [QRELS, csv(**PAIRS, is_relevant=LABELS)])
def test_rankings_as_programs_save_them(gold, entry):
    assert scored(load("ranking", gold), entry).metrics["mrr"] == 0.5


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (csv(**PAIRS, distance=SCORES), "no column of scores"),
        (csv(**PAIRS, label=LABELS, my_model=SCORES), "several columns"),
        (jsonl(id=IDS, ranking=[[["b", 0.5], ["a", 0.9]]] * SIZE), "no lists"),
        (jsonl(id=IDS, ranking=[["doc-a", "doc-b"]] * SIZE), "no document that is relevant"),
    ],
)
def test_rankings_that_would_be_misread_are_refused(entry, cause):
    assert cause in refused(scored, load("ranking", QRELS), entry)


def test_a_class_that_a_group_lacks_is_not_scored_there_however_the_entry_is_packed():
    files = {
        "de.csv": b"id,joy,fear,disgust\nd1,1,0,1\nd2,0,1,0\n",
        "en.csv": b"id,joy,fear\ne1,1,0\ne2,0,1\n",
    }
    test_set = scoring.load("multilabel", File.zipped("gold.zip", files))
    [result] = scoring.score(test_set, File("run.csv", files["de.csv"] + b"e1,1,0,1\ne2,0,1,1\n"))
    assert result.groups["en"]["f1_micro"] == 1


@pytest.mark.parametrize(
    ("task", "gold", "entry", "error", "wanted"),
    [
        ("regression", [1, 2, 3, 4], [1.1, 2.1, 9, 4], "worst", ["t002"]),
        ("ranking", list("abcd"), ["a x", "x b", "c x", "d"], "any", ["t001"]),
        ("generation", TEXTS[:4], [*TEXTS[:2], "no", "please find it"], "worst", ["t002"]),
        ("clustering", list("aaab"), [7, 7, 7, 7], "any", ["t003"]),
    ],
)
def test_the_browser_finds_the_items_that_are_wrong(task, gold, entry, error, wanted):
    study = scoring.study(load(task, csv(id=IDS[:4], label=gold)), [file(csv(id=IDS[:4], label=entry))])
    assert list(scoring.analyse("dialogues", study, text=True, error=error).table["item"]) == wanted


def test_texts_that_would_be_misread():
    test_set = load("generation", jsonl(id=IDS, source=IDS, target=TEXTS))
    assert scored(test_set, [[{"generated_text": text}] for text in TEXTS]).metrics["exact_match"] == 1
    assert "no column" in refused(scored, test_set, jsonl(source=IDS, target=TEXTS, text=TEXTS[::-1]))
    assert "has spaces" in refused(scored, test_set, lines(map(" ".join, zip(IDS, TEXTS, strict=True))))


def test_texts_that_are_shifted_by_a_line_are_refused_though_none_is_exact():
    sizes = np.random.default_rng(0).integers(1, 30, 200)
    test_set, outputs = load("generation", lines("cat " * n for n in sizes)), ["dog " * n for n in sizes]
    assert scored(test_set, lines(outputs)).metrics["bleu"] == 0
    assert "shifted" in refused(scored, test_set, lines([*outputs[1:], "dog"]))


@pytest.mark.parametrize("spelling", ["don't care", "do n't care", "dont care"])
def test_states_with_multiwozs_other_spellings(spelling):
    def turns(**state):
        return [{"dialogue_id": "d", "turn_id": turn, "state": {"inn": state}} for turn in range(2)]

    result = scored(load("dst-turns", turns(area="dontcare")), turns(area=spelling, day="<none>"))
    assert result.metrics["joint_goal_accuracy"] == 1


@pytest.mark.parametrize("name", ["prediction", "score", "bert_score"])
@quick
@given(st.sets(st.sampled_from(["score", "label", "gold", "prob", "model_score", "std", "note"]), max_size=3))
def test_other_columns_of_numbers_give_the_same_score_or_a_refusal(name, others):
    entry = csv(id=IDS, **dict.fromkeys(sorted(others), NUMBERS) | {name: NUMBERS + 1})
    with suppress(scoring.InputError):
        assert scored(load("regression", csv(id=IDS, score=NUMBERS)), entry).metrics["mae"] == 1
