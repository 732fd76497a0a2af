"""A download that may hold labels waits for its organizer's word."""

import io

import pytest

from leaderboard.models import Track
from leaderboard.services.bundles import export, load, source
from leaderboard.services.challenges import alerts
from leaderboard.services.gold import downloads
from scoring.files import File
from tests.site.gold.test_answer_keys import with_errors
from tests.site.gold.test_overlaps import GOLD, challenge, is_given, lines
from tests.support import factories, scorers
from tests.support.panel_forms import Desk

STRONG = lines("k{n},{2}", with_errors(32), "id,intent\n")
MEMBERS = {"gold/a.de": b"eins\nzwei\n", "gold/b.txt": b"one\ntwo\n"}


def custom(given):
    files = {"gold.zip": File.zipped("", MEMBERS).data, "extra.txt": given}
    return scorers.challenge({"downloads": ["extra.txt"]}, files, phase={"gold": {"main": "gold.zip"}})


def kinds(made):
    return [kind for _, kind, _ in downloads.find_overlaps(factories.board(made))]


@pytest.mark.parametrize(
    "make",
    [lambda: challenge(STRONG), lambda: custom(b"one\ntwo\n"), lambda: custom(b"\xef\xbb\xbfone\r\ntwo")],
    ids=["a strong baseline", "a file of custom gold", "that file saved again"],
)
def test_teams_get_it_once_it_is_confirmed_and_an_export_remembers(make):
    made = make()
    desk, player = Desk(made), factories.player(made)
    assert player.web.get("/challenges/c/main/files/extra1/").status_code == 404
    (link,) = (link for text, link in alerts.list_alerts(made).items() if "may hold the labels" in text)
    assert "It holds no labels" in desk.web.get(link).text
    desk.web.post(link)
    given = made.tracks.get().downloads.get().file
    assert player.web.get("/challenges/c/main/files/extra1/").content == given.read().data
    assert f"Confirmed that {given}" in desk.log()

    export.write(made, archive := io.BytesIO())
    with source.opened(archive) as files:
        assert kinds(load.load(files, slug="again")) == kinds(made)


@pytest.mark.parametrize(
    "make",
    [
        lambda: challenge(GOLD + b"\n"),
        lambda: challenge(STRONG, train="given"),
        lambda: custom(File.zipped("", {"x": MEMBERS["gold/a.de"], "y": MEMBERS["gold/b.txt"]}).data),
    ],
    ids=["the gold", "training data", "all files of custom gold"],
)
def test_what_certainly_holds_labels_cannot_be_confirmed(make):
    made = make()
    sha256 = downloads.find_overlaps(factories.board(made))[0][0].sha256
    assert "does not exist" in Desk(made).press("confirm-download", "main", sha256)
    Track.objects.update(confirmed_files=[sha256])
    assert set(kinds(made)) == {"labels"}
    assert not is_given(factories.player(made))


def test_a_download_that_shares_no_file_with_custom_gold_is_given():
    assert factories.player(custom(b"three")).web.get("/challenges/c/main/files/extra1/").content == b"three"
