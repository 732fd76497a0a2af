"""All entries of a board are scored by one program against one gold. A change is previewed."""

import pytest

from leaderboard.services.challenges import gold_upload, tracks
from leaderboard.services.results import rescoring
from scoring.files import File
from tests.support import factories, scorers
from tests.support.panel_forms import Desk
from tests.support.scorers import transcripts

pytestmark = pytest.mark.django_db

SOURCE = scorers.EXAMPLE.read_text()


def errors(client, challenge):
    return {row["team"]: row["metrics"]["error"] for row in factories.rows(client, challenge)}


@pytest.fixture
def challenge():
    challenge = scorers.challenge()
    factories.player(challenge).submit(transcripts(wrong=16))
    scorers.run(challenge)
    return challenge


def test_another_program_is_previewed_and_new_entries_wait_for_the_switch(
    challenge, client, tmp_path, capsys
):
    changed = scorers.script(tmp_path, SOURCE.replace("len(text)]", "1]"))
    late = factories.player(challenge, "Beta").submit(transcripts(wrong=4))
    scorers.run(challenge, changed)
    assert "New entries wait until you" in capsys.readouterr().err
    assert errors(client, challenge) == {"Alpha": 0.1}

    gold = factories.board(challenge).golds.first()
    assert [(change.before, change.after) for change in rescoring.preview(gold)] == [(0.1, 0.4)]
    rescoring.switch(gold, None)
    scorers.run(challenge, changed)
    assert errors(client, challenge) == {"Beta": 0.1, "Alpha": 0.4}
    assert late.results.count() == 1
    assert not challenge.jobs.filter(finished=None).exists()


def test_a_program_that_changes_no_score_takes_over_by_itself(challenge, client, tmp_path):
    factories.player(challenge, "Beta").submit(transcripts(wrong=4))
    scorers.run(challenge, scorers.script(tmp_path, f"{SOURCE}\n# A comment"))
    assert errors(client, challenge) == {"Beta": 0.025, "Alpha": 0.1}
    assert factories.board(challenge).current.number == 2


def test_the_same_program_in_another_place_is_no_change(challenge, tmp_path):
    scorers.run(challenge, scorers.script(tmp_path, SOURCE))
    assert factories.board(challenge).golds.count() == 1


def test_corrected_gold_is_scored_again_and_previewed(challenge, client):
    board = factories.board(challenge)
    gold = gold_upload.add(board.track, board.phase, File("gold.txt", transcripts(wrong=8)), None)
    scorers.run(challenge)
    assert errors(client, challenge) == {"Alpha": 0.1}
    assert "0.0500" in Desk(challenge).get("version", "main", "test", 2).text
    rescoring.switch(gold, None)
    assert errors(client, challenge) == {"Alpha": 0.05}


def test_the_panel_can_ask_for_all_entries_again(challenge):
    desk = Desk(challenge)
    desk.web.post(desk.url("score-again", "main", "test"))
    scorers.run(challenge)
    assert challenge.jobs.filter(kind="scorer", state="done").count() == 2
    assert not rescoring.missing(factories.board(challenge).golds.first())


def test_a_new_title_needs_no_scorer(challenge, client):
    values = {"outside_metrics": [scorers.ERROR | {"title": "CER"}]}
    [gold] = tracks.update(challenge.tracks.get(), values, tracks.Files(), None)
    rescoring.switch(gold, None)
    factories.work()
    assert factories.board(challenge).current.metrics == [["error", "CER"]]
    assert errors(client, challenge) == {"Alpha": 0.1}
