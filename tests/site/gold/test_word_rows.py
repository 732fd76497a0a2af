"""Tagging gold with a row per word, from its upload to an entry's score."""

import csv
import io

import pytest

from leaderboard.models import Challenge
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
