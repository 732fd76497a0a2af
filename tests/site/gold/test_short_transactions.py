"""Gold is read, and files are written, before the transaction that makes other uploads wait."""

import pytest
from django.db import connection

from leaderboard.models import StoredFile
from leaderboard.services.challenges import gold_upload, phases, tracks
from leaderboard.services.challenges.gold_plan import GoldPlan
from leaderboard.services.gold import loading
from scoring.files import File
from scoring.testset import TestSet
from tests.support import factories

SHORTER = File("gold.txt", factories.assistant.file(factories.ROWS[:-1]))


@pytest.fixture
def depths(monkeypatch):
    """For each slow step, how many transactions were open besides the test's own."""
    found, outside = [], len(connection.atomic_blocks)

    def watch(owner, name):
        step = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *args: found.append(len(connection.atomic_blocks) - outside) or step(*args)
        )

    watch(TestSet, "load")
    watch(StoredFile, "write")
    return found


def test_imports_uploads_and_track_changes_do_their_work_first(depths):
    both = [factories.PHASE, factories.PHASE | {"slug": "again", "private_share": 0.5}]
    challenge = factories.challenge(phases=both, track={"train": "other.txt", "downloads": ["other.txt"]})
    board = factories.board(challenge)
    gold_upload.add(board.track, board.phase, SHORTER, None)
    files = tracks.Files(downloads=[File("notes.txt", b"Notes")])
    tracks.update(board.track, {"partial": True, "block": "item"}, files, None)
    tracks.update(board.track, {"task": "intent"}, tracks.Files(), None)
    assert set(depths) == {0}
    gold = factories.board(challenge).gold
    assert (gold.task, gold.partial, gold.sizes["private"]["block"]) == ("intent", True, "item")


def test_a_new_split_is_drawn_first(depths):
    challenge = factories.challenge()
    phases.update(challenge.phases.get(), {"private_share": 0.5}, None)
    assert set(depths) == {0}
    assert 0 < factories.board(challenge).gold.sizes["private"]["items"] < len(factories.ROWS)


def test_an_upload_is_worked_out_again_if_another_was_saved_meanwhile(monkeypatch):
    later = factories.PHASE | {"slug": "later", "gold": {}}
    challenge = factories.challenge(phases=[factories.PHASE | {"gold": {}, "private_share": 0.5}, later])
    track, add = challenge.tracks.get(), GoldPlan.add

    def interrupted(*args, **options):
        monkeypatch.setattr(GoldPlan, "add", add)
        gold_upload.add(track, challenge.phases.get(slug="test"), SHORTER, None)
        return add(*args, **options)

    monkeypatch.setattr(GoldPlan, "add", interrupted)
    gold = gold_upload.add(track, challenge.phases.get(slug="later"), SHORTER, None)
    assert challenge.test_sets.count() == 1
    private = [
        loading.open_gold(each).parts["private"].rows for each in (gold, factories.board(challenge).gold)
    ]
    assert list(private[0]) == list(private[1])
