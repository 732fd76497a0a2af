"""A download gives labels away even if it reads as a system's output, or has few of the test items."""

import csv
import io
import json
import random
from dataclasses import replace

import pytest

from leaderboard.services.gold import downloads
from scoring.files import File
from tests.site.gold.test_overlaps import GOLD, TEST, WORDS, challenge, is_given, lines, rows
from tests.support import class_tasks, factories, outputs

chance = random.Random(1)
OTHER = {"set_alarm": "play_music", "play_music": "set_alarm"}


def with_errors(every):
    return [(*row, row[1] if n % every else OTHER[row[1]]) for n, row in enumerate(TEST)]


def is_withheld(given, gold=GOLD, **track):
    return not is_given(factories.player(challenge(given, gold, **track)))


@pytest.mark.parametrize(
    "given",
    [
        lines("k{n},{0},{1},{2}", with_errors(3), "id,text,intent,prediction\n"),
        lines("k{n},{0},{1},{2}", with_errors(3), "id,text,y_true,y_pred\n"),
        lines("k{n},{1},{2}", with_errors(3), "id,gold,prediction\n"),
        lines("k{n},{1},{2}", with_errors(3), "id,first,second\n"),
        "\n".join(
            json.dumps({"id": f"k{n}", "truth": right, "prediction": said})
            for n, (_, right, said) in enumerate(with_errors(3))
        ).encode(),
    ],
    ids=["label", "y_true", "no texts", "unclear", "json"],
)
def test_the_gold_beside_a_prediction_is_withheld(given):
    assert is_withheld(given)


@pytest.mark.parametrize(("every", "withheld"), [(32, True), (3, False)])
@pytest.mark.parametrize(
    ("pattern", "header"), [("k{n},{0},{2}", "id,text,intent\n"), ("k{n},{2}", "id,intent\n")]
)
def test_an_earlier_annotation_is_withheld_and_a_baseline_is_not(every, withheld, pattern, header):
    assert is_withheld(lines(pattern, with_errors(every), header)) is withheld


def test_right_intents_without_their_slots_are_withheld():
    given = factories.assistant.file([replace(row, tagged=row.query) for row in factories.ROWS])
    assert is_withheld(given, factories.GOLD, task="intent-slots", ontology="ontology.json")


@pytest.mark.parametrize("write", [lambda score: round(score, 1), lambda score: score * 20 + 1])
def test_rounded_or_rescaled_scores_are_withheld(write):
    gold, _ = outputs.small("regression")
    listed = [
        (name, write(float(score)))
        for name, _, score in list(csv.reader(io.StringIO(gold.data.decode())))[1:]
    ]
    assert is_withheld(lines("{},{}", listed, "id,label\n"), gold.data, task="regression")


@pytest.mark.parametrize("task", [*outputs.LABELS, *class_tasks.TASKS])
def test_in_every_task_a_weak_entry_is_given_and_the_gold_in_another_order_is_not(task):
    gold, entries = (outputs if task in outputs.LABELS else class_tasks).small(task)
    assert not is_withheld(entries[-1].data, gold.data, task=task)
    header, *items = gold.data.splitlines(keepends=True)
    made = factories.challenge(
        files={"gold.txt": gold.data, "given": b"".join([header, *reversed(items)])},
        tracks=[{"slug": "main", "task": task, "downloads": ["given"]}],
        slug="d",
    )
    assert [kind for _, kind, _ in downloads.find_overlaps(factories.board(made))] == ["labels"]


@pytest.mark.parametrize("leaked", [False, True])
def test_items_of_one_word_are_found_in_training_data(leaked):
    words = [(word, chance.choice(list(OTHER))) for word in WORDS]
    train = chance.sample(words[40:] + (words[:40] if leaked else words[:3]), 125 if leaked else 88)
    gold, given = (lines("{},{}", listed, "text,intent\n") for listed in (words[:40], train))
    assert is_withheld(given, gold, train="given") is leaked


@pytest.mark.parametrize("leaked", [False, True])
def test_items_that_have_only_ids_are_found_in_training_data(leaked):
    items = [(f"clip-{n:03}.wav", chance.choice(list(OTHER))) for n in range(200)]
    gold, given = (
        lines("{},{}", listed, "id,intent\n") for listed in (items[:60], items[20 if leaked else 60 :])
    )
    assert is_withheld(given, gold, train="given") is leaked


@pytest.mark.parametrize(("shared", "withheld"), [(2, False), (8, True)])
def test_a_few_long_texts_in_common_are_no_chance(shared, withheld):
    test = [
        (f"{text} and {other}", label) for (text, label), (other, _) in zip(rows(200), rows(200), strict=True)
    ]
    train = chance.sample(rows(300) + test[:shared], 300 + shared)
    gold, given = (lines("{},{}", listed, "text,intent\n") for listed in (test, train))
    assert is_withheld(given, gold, train="given") is withheld


def test_one_groups_file_is_withheld_though_it_reads_as_an_entry():
    members = {"de.csv": GOLD, "fr.csv": lines("k{n},{},{}", rows(60), "id,text,intent\n")}
    assert is_withheld(File.zipped("given", {"de.csv": GOLD + b"\n"}).data, File.zipped("gold", members).data)


def test_an_entry_that_always_gives_the_commonest_label_is_given():
    skewed = [(text, "set_alarm" if n % 40 else "play_music") for n, (text, _) in enumerate(rows(200))]
    gold = lines("k{n},{},{}", skewed, "id,text,intent\n")
    assert not is_withheld(lines("k{n},{},set_alarm", skewed, "id,text,intent\n"), gold)


@pytest.mark.parametrize("heading", ["label", "label_id", "c"])
@pytest.mark.parametrize("is_label", [False, True])
def test_inputs_with_a_column_of_class_numbers_are_withheld(heading, is_label):
    coded = [(text, int(label == "set_alarm") if is_label else n % 2) for n, (text, label) in enumerate(TEST)]
    given = lines("k{n},{},{}", coded, f"id,text,{heading}\n")
    assert is_withheld(given, inputs="published") is is_label
