"""A scorer's metrics as more columns of a built-in task, and the analyses of both kinds of track."""

import io
import re
import sys
import zipfile

import pytest
from django.test import Client
from typer.testing import CliRunner

from leaderboard.cli import app
from leaderboard.scorer import site
from leaderboard.services import audit
from leaderboard.services.errors import UserError
from tests.support import analyses, factories, scorers
from tests.support.panel_forms import CSV
from tests.support.scorers import transcripts

pytestmark = pytest.mark.django_db

TRACK = {"slug": "main", "task": "intent", "metrics": [scorers.ERROR], "rank_by": "error"}
ERRORS = """
import json, sys
from pathlib import Path
source, target = map(Path, sys.argv[1:])
items = map(json.loads, (source / "items.jsonl").read_text().splitlines())
rows = [f"{item['id']},error,{int(item['gold'] != item['prediction'])}" for item in items]
(target / "items.csv").write_text("\\n".join(["id,metric,value", *rows]))
"""
WHOLE = """
import sys
from pathlib import Path
source, target = map(Path, sys.argv[1:])
text = next((source / "res").iterdir()).read_text()
(target / "scores.txt").write_text(f"error: {text.count('x') + text.count('intent0')}")
"""


def contest(track=TRACK, **phase):
    wrong = {"Alpha": b"intent1\n", "Beta": b"intent[12]\n", "Gamma": b"intent[123]\n"}
    files = {team: re.sub(pattern, b"intent0\n", CSV) for team, pattern in wrong.items()}
    entries = [{"team": team, "track": "main", "phase": "test", "file": team} for team in ("Alpha", "Gamma")]
    challenge = factories.challenge(
        tracks=[track], files=files | {"gold.txt": CSV}, entries=entries, phase=phase
    )
    factories.player(challenge, "Beta").submit(files["Beta"])
    return challenge


def test_values_reach_the_right_items_of_a_shuffled_and_split_gold(client, tmp_path):
    challenge = contest(private_share=0.5)
    assert factories.board(challenge).current.shuffled
    scorers.run(challenge, scorers.script(tmp_path, ERRORS))
    for _ in ("public", "private"):
        rows = factories.rows(client, challenge)
        assert [row["team"] for row in rows] == ["Alpha", "Beta", "Gamma"]
        for row in rows:
            assert row["metrics"]["error"] == pytest.approx(1 - row["metrics"]["accuracy"])
            assert row["interval"]["low"] < row["metrics"]["error"] < row["interval"]["high"]
        analyses.release(challenge)


def test_ids_that_the_gold_lacks_are_a_failure(tmp_path):
    challenge = contest()
    scorers.run(challenge, scorers.script(tmp_path, ERRORS.replace("{item['id']}", "x{item['id']}")))
    assert {entry.status for entry in factories.board(challenge).entries.all()} == {"failed"}
    assert "the gold does not have" in challenge.jobs.filter(kind="scorer").first().error


def test_a_board_ranked_by_whole_scores_claims_no_test(client, tmp_path):
    challenge = contest()
    scorers.run(challenge, scorers.script(tmp_path, WHOLE))
    rows = factories.rows(client, challenge)
    assert [(row["rank"], row["interval"], row["rank_range"]) for row in rows] == [
        (n, None, None) for n in (1, 2, 3)
    ]
    assert "per-item values" in client.get(factories.board(challenge).get_absolute_url()).text


@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.parametrize("task", ["custom", "intent"])
def test_every_offered_analysis_runs(task, is_whole, tmp_path):
    challenge = scorers.challenge() if task == "custom" else contest()
    for number, name in enumerate(("Alpha", "Beta", "Gamma") if task == "custom" else ()):
        factories.player(challenge, name).submit(transcripts(wrong=1 + 15 * number))
    per_item = scorers.EXAMPLE.read_text() if task == "custom" else ERRORS
    scorers.run(challenge, scorers.script(tmp_path, WHOLE if is_whole else per_item))
    analyses.release(challenge)

    names = analyses.offered(Client())
    assert ("confusion" in names, "oracle" in names) == (task == "intent", False)
    for name in names:
        response = analyses.settled(Client(), f"{analyses.API}/{name}")
        if is_whole and name in ("ranking", "comparison", "all_pairs", "null_distribution"):
            assert "has no per-item values" in response.text
        else:
            assert response.json()["columns"], name
    assert ("is significantly better" in analyses.text(Client(), "compare/")) != is_whole

    organizer = factories.logged_in(factories.organizer(challenge))
    page = organizer.post("/challenges/c/-/reports/", {"phase": "test"}).url
    factories.work()
    with zipfile.ZipFile(io.BytesIO(organizer.get(f"{page}report.zip").content)) as report:
        assert ("Differences were tested" in report.read("report.tex").decode()) != is_whole


def test_ensembles_neither_offer_nor_print_a_scorers_metric(tmp_path):
    challenge = contest(TRACK | {"rank_by": "accuracy"})
    scorers.run(challenge, scorers.script(tmp_path, ERRORS))
    analyses.release(challenge)
    assert "Error rate" in analyses.text(Client(), "compare/")
    page = analyses.text(Client(), "ensembles/")
    assert "Top 3" in page or "All 3" in page
    assert "Error rate" not in page
    for name in ("score_against_k", "oracle"):
        assert analyses.status(Client(), name, metric="error") == 400


def test_a_trial_gets_the_items_as_the_site_reads_them(tmp_path, monkeypatch):
    challenge = contest(private_share=0.5)
    connection = scorers.connect(challenge)
    monkeypatch.setattr(site, "Site", lambda *_: connection)
    entry, program = tmp_path / "entry.csv", scorers.script(tmp_path, ERRORS)
    words = [
        "scorer",
        "--url",
        "http://testserver",
        "c",
        "main",
        "--try",
        entry,
        "--",
        sys.executable,
        program,
    ]

    def try_out(data):
        entry.write_bytes(data)
        given = {"GOLDBOARD_TOKEN": "gbs_token"}
        return CliRunner().invoke(app, list(map(str, words)), env=given, catch_exceptions=False).stdout

    assert "0.2500" in try_out(CSV.replace(b"intent1\n", b"intent0\n"))
    assert "downloaded gold" in audit.export_csv(challenge).data.decode()
    with pytest.raises(UserError, match=r"entry\.csv"):
        try_out(b"nonsense")
