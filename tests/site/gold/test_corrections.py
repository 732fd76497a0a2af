"""Corrected gold that drops, moves or fixes items, and entries that were written for the old ones."""

import csv
import io

import pytest
from django.test import Client

from leaderboard.services.bundles import export, load, source
from leaderboard.services.gold import loading
from tests.support import factories

ROWS = [(f"question number {n}", f"intent_{n % 7}") for n in range(40)]
MENDED = [*ROWS[:5], ("a fixed question", ROWS[5][1]), *ROWS[6:]]
CORRECTIONS = {"dropped": ROWS[:3] + ROWS[4:], "fixed": MENDED, "sorted": sorted(ROWS, reverse=True)}


def table(rows, heading=("text", "label")):
    return "".join(",".join(row) + "\n" for row in [heading, *rows]).encode()


def sessionless(**phase):
    """With a baseline that is right, and has nothing but the gold file's order to go by."""
    return factories.challenge(
        files={"gold.txt": table(ROWS), "base.csv": table([row[1:] for row in ROWS], ["label"])},
        tracks=[{"slug": "main", "task": "intent", "rank_by": "accuracy"}],
        phase=phase,
        entries=[{"team": "Base", "track": "main", "phase": "test", "file": "base.csv", "baseline": True}],
    )


def inputs(challenge):
    """As teams get them: ids and texts."""
    return list(csv.reader(io.StringIO(factories.board(challenge).gold.inputs.read().data.decode())))[1:]


def scores(challenge, metric="accuracy"):
    return [row["metrics"][metric] for row in factories.rows(Client(), challenge, entries="all")]


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_entries_for_the_old_items_keep_their_scores_also_through_an_export(correction):
    challenge = sessionless()
    player = factories.player(challenge)
    answers = [(item, text, dict(ROWS)[text]) for item, text in inputs(challenge)]
    player.submit(table(answers, ["id", "text", "label"]))
    player.submit(table([row[::2] for row in answers], ["id", "label"]))
    factories.correct(challenge, table(CORRECTIONS[correction]))
    assert scores(challenge) == [1, 1, 1]

    stream = io.BytesIO()
    export.write(challenge, stream)
    with source.opened(stream) as files:
        copy = load.load(files, slug="copy")
    factories.work()
    assert scores(copy) == [1, 1, 1]


def test_dropping_a_turn_shifts_no_prediction_of_its_session():
    challenge = factories.challenge()
    factories.player(challenge).submit(factories.GOLD)
    sessions = [line.split(b"\t")[0] for line in factories.GOLD.splitlines()]
    first = next(row for row, session in enumerate(sessions) if session and sessions.count(session) > 2)
    lines = factories.GOLD.splitlines(True)
    factories.correct(challenge, b"".join(lines[:first] + lines[first + 1 :]))
    assert scores(challenge, "utterance_accuracy") == [1]


def test_an_added_item_is_missing_from_old_entries():
    challenge = sessionless()
    factories.work()
    factories.correct(challenge, table([*ROWS, ("a new question", "intent_0")]))
    assert factories.board(challenge).entries.get().status == "invalid"


def test_a_mended_item_keeps_its_id_its_place_and_its_part():
    def private_ids():
        return loading.open_gold(factories.board(challenge).gold).parts["private"].test_set.items.ids

    challenge = sessionless(private_share=0.5)
    before, private = inputs(challenge), private_ids()
    factories.correct(challenge, table(MENDED))
    assert inputs(challenge) == [
        [item, MENDED[5][0] if text == ROWS[5][0] else text] for item, text in before
    ]
    assert private_ids() == private


def test_a_gold_with_both_a_text_and_its_mended_form_gives_each_an_id():
    challenge = sessionless()
    factories.correct(challenge, table(MENDED))
    factories.correct(challenge, table([*MENDED, ROWS[5]]))
    assert len({item for item, _ in inputs(challenge)}) == 41
