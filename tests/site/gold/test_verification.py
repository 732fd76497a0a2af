"""A refusal that depends on the gold is no free way to learn about it."""

import csv
import io

from leaderboard.services.gold import verification
from tests.site.gold.test_overlaps import GOLD, TEST, lines
from tests.support import factories

LABELS = dict(TEST)


def send_shifted(player, number):
    inputs = player.api.get("/api/v1/challenges/c/tracks/main/files/inputs").content.decode("utf-8-sig")
    items = list(csv.DictReader(io.StringIO(inputs)))
    moved = [(item["id"], LABELS[items[at - 1]["text"]]) for at, item in enumerate(items)]
    return player.submit(lines("{},{}", moved, "id,intent\n") + b"\n" * number)


def test_a_team_gets_few_free_comparisons_with_hidden_gold():
    made = factories.challenge(
        files={"gold.txt": GOLD}, tracks=[{"slug": "main", "task": "intent"}], phase={"scores": "hidden"}
    )
    player = factories.player(made)
    assert player.submit(b"nothing").status == "invalid"
    sent = [send_shifted(player, number) for number in range(verification.MAX_REFUSALS + 1)]
    assert [entry.status for entry in sent] == ["invalid"] * verification.MAX_REFUSALS + ["scored"]
    assert "shifted by one row" in sent[0].result.errors[0]
    assert "only 3 files" in sent[0].result.errors[1]
    assert not sent[-1].result.warnings
    assert send_shifted(factories.player(made, "Beta"), 0).status == "invalid"
