import random

import numpy as np
import pytest

import scoring
from scoring.baselines import has_baseline, predict
from scoring.files import File
from scoring.problems import InputError
from tests.support.dialogues import as_file, load, scores, turn
from tests.support.reference import DATA, needs_reference_data

ONTOLOGY = as_file({"tagsets": {"SIGHT": {"PLACE": ["Kite Hill", "Owl Tower"]}, "FOOD": {"DISH": ["Laksa"]}}})
SONGS = ["蓝色河流", "夜里的灯塔", "风筝与海", "纸船", "慢慢走远的云"]
DICTIONARIES = File.zipped(
    "slots.zip", {"song.txt": "\r\n".join([*SONGS, "山顶上的雪人"]).encode("utf-8-sig")}
)
SAID = [
    *(
        (f"{verb}{song}", "play", f"{verb}<song>{song}</song>")
        for song in SONGS
        for verb in ("播放", "来一首")
    ),
    *((f"导航去{place}", "go", f"导航去<place>{place}</place>") for place in ("机场", "西站", "体育馆")),
    ("播放蓝色荷流", "play", "播放<song>蓝色荷流||蓝色河流</song>"),
]


def table(sessions):
    rows = ("\t".join([str(number), *row]) for number, session in enumerate(sessions, 1) for row in session)
    return File("table.txt", "\n".join(["session\ttext\tintent\tslots", *rows]).encode())


TRAIN = table([row, ("取消", f"{row[1]}.stop", "取消")] for row in random.Random(0).choices(SAID, k=150))


def predicted(sessions, task="intent-slots"):
    unlabelled = [[(text, "x", text) for text in texts] for texts in sessions]
    test_set = scoring.load(task, table(unlabelled), train=TRAIN, dictionaries=DICTIONARIES)
    return list(predict(test_set.task, test_set.items))


def frames(texts):
    test_set = load("dst-segments", list(map(turn, texts)), ontology=ONTOLOGY)
    return [sorted(fact[2] for fact in frame) for frame in predict(test_set.task, test_set.items)]


def test_the_tracker_keeps_near_matches_until_the_segment_ends():
    # "Kyte Hull" matches 78, "Kite Hall" 89 and "Lakso" exactly 80. The fifth turn starts a segment on food.
    texts = [
        "to Kyte Hull now",
        "to Kite Hall now",
        "Laksa please",
        "or Owl Tower",
        "a Lakso please",
        "Laksa!",
    ]
    assert frames(texts) == [[], ["Kite Hill"], ["Kite Hill"], ["Kite Hill", "Owl Tower"], [], ["Laksa"]]
    for known in range(1, len(texts)):
        assert frames(texts[:known]) == frames(texts)[:known]


def test_values_are_tagged_found_in_dictionaries_and_corrected():
    unseen, near_miss, remembered = predicted(
        [["播放山顶上的雪人"], ["来一首夜里的灯踏"], ["来一首蓝色荷流"]]
    )
    assert unseen == {("intent", "play"), ("slot", "play", "song", "山顶上的雪人")}
    assert ("correction", "play", "song", "夜里的灯踏", "夜里的灯塔") in near_miss
    assert ("slot", "play", "song", "蓝色河流") in remembered


@pytest.mark.parametrize("task", ["intent", "intent-slots"])
def test_earlier_turns_are_used_and_later_ones_never(task):
    sessions = [["播放纸船", "取消", "导航去机场", "取消"], ["取消", "导航去西站"]]
    whole = predicted(sessions, task)
    assert (whole[1], whole[3]) == ({("intent", "play.stop")}, {("intent", "go.stop")})
    assert predicted([sessions[0][:2], sessions[1][:1]], task) == [whole[0], whole[1], whole[4]]
    assert predicted([sessions[0][:2], [sessions[1][0], "播放纸船"]], task)[2] == whole[4]


def test_the_public_inputs_give_the_same_entry_as_the_gold():
    options = {"train": TRAIN, "dictionaries": DICTIONARIES}
    test_set = scoring.load("intent-slots", table([SAID[:3], SAID[9:]]), **options)
    unlabelled = scoring.load("intent-slots", inputs=test_set.inputs_file(), **options)
    assert scoring.baseline(unlabelled) == scoring.baseline(test_set)
    assert scores(test_set, scoring.baseline(test_set))["utterance_accuracy"] == 1


def test_bio_gold_gets_spans_of_words():
    def bio(cities):
        rows = [f"fly to {city} now,fly,O O B-city {'I-city ' * city.count(' ')}O" for city in cities]
        return File("bio.csv", "\n".join(["text,intent,tags", *rows, "hello,greet,O"]).encode())

    train = bio(["Oslo", "St. Paul", "Lima", "La Paz", "Cape Town", "Bern"] * 3)
    test_set = scoring.load("intent-slots", bio(["Quito", "New York"]), train=train)
    assert scores(test_set, scoring.baseline(test_set))["span_f1"] == 1


def test_a_training_set_with_one_intent_and_no_slots_is_enough():
    test_set = scoring.load("intent-slots", table([SAID[:2]]), train=table([[("你好", "greet", "你好")]]))
    assert list(predict(test_set.task, test_set.items)) == [{("intent", "greet")}] * 2


def test_an_empty_utterance_gets_no_slots():
    assert not any(fact[0] == "slot" for fact in predicted([["播放纸船", ""]])[1])


def test_what_is_missing_or_unfair_is_named():
    shuffled = scoring.load("intent", TRAIN, train=TRAIN).take(np.arange(300)[::-1])
    for test_set, cause in [
        (scoring.load("intent", TRAIN), "training set"),
        (shuffled, "holds the test set"),
        (load("dst-segments", [turn("hello")]), "ontology"),
        (load("sap", [turn("hello", {"act": "INI"})]), "has no baseline"),
    ]:
        with pytest.raises(InputError, match=cause):
            predict(test_set.task, test_set.items)
    assert (has_baseline("intent"), has_baseline("sap")) == (True, False)


@needs_reference_data
def test_the_baseline_is_respectable_on_nlpcc():
    folder = DATA / "nlpcc2018"
    options = {"train": folder / "corpus.train.txt", "dictionaries": folder / "slot-dictionaries"}
    test_set = scoring.load(
        "intent-slots", folder / "corpus.test.txt", ontology=folder / "ontology.json", **options
    )
    result = scores(test_set, scoring.baseline(test_set))
    assert min(result["utterance_accuracy"], result["f1_nlpcc"]) > 0.85


@pytest.mark.parametrize("task", ["classification", "multilabel"])
def test_the_training_set_may_have_a_file_per_group_as_the_gold_has(task):
    def by_language(marks):
        words = {"de": {"Regen": "weather", "Lied": "music"}, "en": {"rain": "weather", "song": "music"}}
        files = {
            f"{language}.csv": "\n".join(
                ["text,label", *(f"{word} {mark},{label}" for word, label in own.items() for mark in marks)]
            ).encode()
            for language, own in words.items()
        }
        return File.zipped("languages.zip", files)

    test_set = scoring.load(task, by_language("abc"), train=by_language("xyz"))
    assert scores(test_set, scoring.baseline(test_set))["accuracy:mean"] == 1
