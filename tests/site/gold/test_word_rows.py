"""Tagging gold with a row per word, from its upload to an entry's score."""

import csv
import io

import pytest

from leaderboard.models import Challenge, StoredFile
from leaderboard.models.gold import Overlap
from leaderboard.services.gold import overlaps
from scoring.files import File
from tests.support import factories
from tests.support.panel_forms import Desk, upload

ROWS = "".join(
    f'Sentence: {n},NA,NN,O\n,",",",",O\n,town{n},NNP,B-city\n' + ",east,NNP,I-city\n" * (n % 3 == 0)
    for n in range(30)
)


def make_desk(task):
    desk = Desk(Challenge.objects.create(slug="c", title="A task", draft=False))
    desk.fill("new-track", title="Main", task=task)
    desk.fill("new-phase", scores="public", private_share="0")
    return desk


def send(desk, header):
    return desk.fill("gold", "main", "test", file=upload(f"{header}\n{ROWS}".encode(), "gold.csv"))


def read_inputs(desk):
    data = factories.board(desk.challenge).gold.inputs.read().data
    return list(csv.DictReader(io.StringIO(data.decode())))


def test_teams_get_only_sentences_and_may_answer_by_word():
    desk = make_desk("tagging")
    assert "is stored" in send(desk, "Sentence #,Word,POS,Tag")
    inputs = read_inputs(desk)
    assert [list(row) for row in inputs] == [["id", "text"]] * 30
    assert "NA , town3 east" in [row["text"] for row in inputs]
    assert b"city" not in factories.board(desk.challenge).gold.sample.read().data

    entry = "id,word,tag\n" + "".join(
        f'{row["id"]},"{word}",{"B-city" if word.startswith("town") else "O"}\n'
        for row in inputs
        for word in row["text"].split()
    )
    found = factories.player(desk.challenge).submit(entry.encode()).result.metrics["public"]
    assert found["span_f1"] == pytest.approx(2 / 3)


def test_tagging_is_proposed_and_unusual_columns_are_asked_about():
    desk = make_desk("classification")
    send(desk, "Satz,word,POS,tag")
    page = desk.get("gold", "main", "test")
    assert next(iter(page.context["advice"].better)) == "tagging"
    answer = desk.press("gold", "main", "test", use="tagging", sha256=page.context["sha256"])
    assert "may have a row for each word" in answer
    assert "is stored" in desk.fill("gold", "main", "test", role0="id")
    assert len(read_inputs(desk)) == 30


def write_rows(header, pattern, numbers):
    rows = (
        pattern.format(n=n, other=n + 500, word=word, tag="B-city" if at == n % 3 else "O")
        for n in numbers
        for at, word in enumerate([f"from{n}", f"by{n}", f"to{n}"])
    )
    return "\n".join([header, *rows]).encode()


@pytest.mark.parametrize(
    ("header", "pattern", "numbers", "kind"),
    [
        ("sentence_id,word,tag", "{other},{word},{tag}", range(300), Overlap.Kind.LABELS),
        ("sent,token,pos,ner", "{other},{word},NN,{tag}", range(300), Overlap.Kind.LABELS),
        ("sentence_id,word", "{n},{word}", range(30), Overlap.Kind.INPUTS),
        ("sentence_id,word,tag", "{n},{word}x,{tag}", range(30, 300), Overlap.Kind.NONE),
    ],
)
def test_the_test_set_is_found_in_a_download_with_a_row_per_word(header, pattern, numbers, kind):
    desk = make_desk("tagging")
    gold = write_rows("sentence_id,word,tag", "{n},{word},{tag}", range(30))
    desk.fill("gold", "main", "test", file=upload(gold, "gold.csv"))
    stored = StoredFile.write(File("all.csv", write_rows(header, pattern, numbers)))
    assert overlaps.measure(overlaps.OpenDownload(stored), factories.board(desk.challenge).gold) == kind
