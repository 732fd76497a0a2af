"""Where links to papers, and teams that lack one, appear."""

import io
import zipfile

import pytest
from django.test import Client

from leaderboard.services.community import papers
from leaderboard.services.teams import membership
from tests.support import factories
from tests.support.panel_forms import Desk

PAPER = "https://example.org/a_b%20c?d=1&e#f"


def entered(**changes):
    challenge = factories.challenge(**changes)
    written, silent = factories.player(challenge), factories.player(challenge, "Silent")
    written.submit(factories.prediction(0.5))
    silent.submit(factories.prediction(0.4, 1))
    silent.submit(factories.prediction(0.05))
    papers.save(written.team, PAPER, "github.com/a/b")
    return Desk(challenge), written


def report(desk):
    page = desk.web.post("/challenges/c/-/reports/", {"phase": "test", "skip_oracle": "on"}).url
    factories.work()
    archive = zipfile.ZipFile(io.BytesIO(desk.web.get(f"{page}report.zip").content))
    return {name: archive.read(name).decode() for name in ("index.html", "report.tex", "main/entries.csv")}


@pytest.mark.parametrize("revealed", [False, True])
def test_the_board_and_the_report_link_only_to_teams_that_they_name(revealed):
    desk, written = entered(anonymous=True)
    membership.reveal(written.team, revealed)
    texts = [Client().get("/challenges/c/main/").text, *report(desk).values()]
    assert ["github.com/a/b" in text.replace(r"\allowbreak{}", "") for text in texts] == [revealed] * 4
    assert factories.rows(Client(), desk.challenge)[1]["paper_url"] == (PAPER if revealed else "")


def test_a_team_without_a_paper_keeps_its_best_score_and_gets_no_rank():
    desk, _ = entered()
    best = factories.rows(Client(), desk.challenge)[0]["metrics"]
    desk.press("publish", "test", needs_paper="on")
    factories.work()
    rows = factories.rows(Client(), desk.challenge)
    assert [(row["team"], row["rank"]) for row in rows] == [("Alpha", 1), ("Silent", None)]
    assert rows[1]["metrics"] == best
    assert "Unranked" in Client().get("/challenges/c/main/").text
    files = report(desk)
    assert "Silent" not in "".join(files.values())
    assert "Teams without a system paper are unranked" in files["report.tex"]
    assert r"a\_b\%20c?d=1\&e\#f" in files["report.tex"].replace(r"\allowbreak{}", "")
