"""A board of format 1 may hand out its gold's own order, and organizers are told."""

from leaderboard.models import Gold, Track
from leaderboard.services.challenges import alerts, deletion, gold_upload
from scoring.files import File
from tests.site.gold.test_overlaps import TEST, lines
from tests.support import factories

SORTED = lines("s{n},{},{}", sorted(TEST, key=lambda row: row[1]), "session,text,intent\n")


def store_as_format_1(gold):
    made = factories.challenge(files={"gold.txt": gold}, tracks=[{"slug": "main", "task": "intent"}])
    Track.objects.update(format=1)
    Gold.objects.update(shuffled=False)
    return made


def test_organizers_are_told_and_a_new_upload_has_a_secret_order():
    made = store_as_format_1(SORTED)
    assert "in the gold's own order" in "".join(alerts.list_alerts(made))
    board = factories.board(made)
    deletion.delete(board, None)
    assert gold_upload.add(board.track, board.phase, File("gold.txt", SORTED), None).shuffled
    assert not alerts.list_alerts(made)


def test_dialogues_keep_their_order_without_an_alert():
    assert not alerts.list_alerts(store_as_format_1(factories.GOLD))
