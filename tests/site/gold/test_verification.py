"""A refusal that depends on the gold is no free way to learn about it."""

import csv
import io

import pytest

from leaderboard.models import Entry
from leaderboard.services.entries import changes
from leaderboard.services.gold import verification
from tests.site.gold.test_overlaps import GOLD, TEST, lines
from tests.support import factories

LABELS = dict(TEST)


def write_entry(player, number, shift=1):
    inputs = player.api.get("/api/v1/challenges/c/tracks/main/files/inputs").content.decode("utf-8-sig")
    items = list(csv.DictReader(io.StringIO(inputs)))
    moved = [(item["id"], LABELS[items[at - shift]["text"]]) for at, item in enumerate(items)]
    return lines("{},{}", moved, "id,intent\n") + b"\n" * number


@pytest.fixture
def made():
    return factories.challenge(
        files={"gold.txt": GOLD}, tracks=[{"slug": "main", "task": "intent"}], phase={"scores": "hidden"}
    )


def test_a_team_gets_few_free_comparisons_with_hidden_gold(made):
    player = factories.player(made)
    assert player.submit(b"nothing").status == "invalid"
    sent = [player.submit(write_entry(player, number)) for number in range(verification.MAX_FREE + 1)]
    assert [entry.status for entry in sent] == ["invalid"] * verification.MAX_FREE + ["scored"]
    assert "shifted by one row" in sent[0].result.errors[0]
    assert "Once 5 of" in sent[0].result.errors[1]
    assert not sent[-1].result.warnings
    assert factories.player(made, "Beta").submit(write_entry(player, 0)).status == "invalid"


@pytest.mark.parametrize("shift", [0, 1])
def test_withdrawing_gives_no_further_comparisons(made, shift):
    player = factories.player(made)
    for number, own in enumerate([shift] * verification.MAX_FREE + [1]):
        entry = Entry.objects.get(public_id=player.post(write_entry(player, number, own)).json()["id"])
        assert changes.withdraw(entry)
        factories.work()
    entry.refresh_from_db()
    assert not entry.result.errors
