"""Custom tracks, from upload to board."""

import io
import json

import pytest
from django.urls import reverse

from leaderboard.models import Entry, Result
from leaderboard.services.access import quotas
from leaderboard.services.bundles import export, load, source
from leaderboard.services.results import publishing
from scoring.files import File
from tests.support import analyses, factories, scorers
from tests.support.scorers import transcripts

pytestmark = pytest.mark.django_db


def detail(player, entry):
    return player.api.get(f"/api/v1/entries/{entry.public_id}").json()


def test_an_entry_waits_for_the_scorer_and_then_has_a_score_an_interval_and_a_rank(client):
    challenge = scorers.challenge()
    alpha, beta = factories.player(challenge), factories.player(challenge, "Beta")
    entry = alpha.submit(transcripts(wrong=30))
    beta.submit(transcripts(wrong=2))
    assert entry.status == "queued"

    scorers.run(challenge)
    rows = factories.rows(client, challenge)
    assert [(row["team"], row["metrics"]["error"]) for row in rows] == [
        ("Beta", 2 / 160),
        ("Alpha", 30 / 160),
    ]
    assert all(row["interval"]["low"] < row["metrics"]["error"] < row["interval"]["high"] for row in rows)
    assert [(row["rank_range"]["best"], row["rank_range"]["worst"]) for row in rows] == [(1, 1), (2, 2)]
    assert Result.objects.count() == 2


@pytest.mark.parametrize(
    ("code", "status", "told"),
    [
        ("write('refused.txt', 'Line 3 is empty.')", "invalid", "Line 3 is empty."),
        ("write('refused.txt', 'Line 3 is empty.'); sys.exit(2)", "invalid", "Line 3 is empty."),
        ("print('SECRET')", "failed", "gave no score for 'error'"),
        ("write('scores.txt', 'SECRET: 1')", "failed", "gave no score for 'error'"),
        ("""write('scores.json', '{"error": NaN}')""", "failed", "no finite number for 'error'"),
        (r"write('items.csv', 'id,metric,value\nSECRET,error,inf')", "failed", "no finite number"),
        ("write('scores.txt', 'error: 1'); raise KeyError('SECRET')", "failed", "ended with an error"),
        ("(target / 'scores.txt').symlink_to(source / 'ref' / 'gold.txt')", "failed", "gave no score"),
    ],
)
def test_a_refusal_or_failure_is_stated_and_costs_no_quota(tmp_path, monkeypatch, code, status, told):
    monkeypatch.setattr("leaderboard.services.jobs.kinds.RunScorer.retry_seconds", (0,))
    challenge = scorers.challenge(phase={"max_entries": 1})
    alpha = factories.player(challenge)
    entry = alpha.submit(code.encode())
    scorers.run(challenge, scorers.script(tmp_path))

    found = detail(alpha, entry)
    assert (found["status"], told in found["errors"][0]) == (status, True), found
    assert "SECRET" not in json.dumps(found)
    if "SECRET" in code and "items.csv" not in code:
        assert "SECRET" in challenge.jobs.get(kind="scorer").error
    assert not quotas.get_quota(alpha.team, factories.board(challenge)).refusal


def test_a_slow_program_is_ended(tmp_path):
    challenge = scorers.challenge()
    alpha = factories.player(challenge)
    entry = alpha.submit(b"time.sleep(60)")
    scorers.run(challenge, scorers.script(tmp_path), seconds=0.1)
    assert "ran out of time" in detail(alpha, entry)["errors"][0]


@pytest.mark.parametrize("name", ["../outside.txt", "/tmp/outside.txt", "a/../../b", "C:/outside.txt"])
def test_an_archive_that_leads_outside_is_refused_before_any_scorer_gets_it(name):
    challenge = scorers.challenge()
    alpha = factories.player(challenge)
    file = File.zipped("entry.zip", {name: b"x"})
    entry = factories.submission.submit(alpha.team, factories.board(challenge), file)
    factories.work()
    assert "leads out of its folder" in detail(alpha, entry)["errors"][0]
    assert not challenge.jobs.filter(kind="scorer").exists()


def test_the_private_part_keeps_blocks_whole_and_is_shown_only_when_published(client, tmp_path):
    challenge = scorers.challenge(phase={"private_share": 0.5})
    # Each block has a bit of its own, so a score tells which blocks it covers.
    rows = "".join(f"{n},error,{2 ** (n // 2)},b{n // 2}\n" for n in range(20))
    code = f"write('items.csv', {'id,metric,value,block' + chr(10) + rows!r})"
    factories.player(challenge).submit(code.encode())
    scorers.run(challenge, scorers.script(tmp_path))

    public = round(factories.rows(client, challenge)[0]["metrics"]["error"] * 5)
    publishing.publish(challenge.phases.get(), None)
    private = round(factories.rows(client, challenge)[0]["metrics"]["error"] * 5)
    assert (public.bit_count(), public & private, public | private) == (5, 0, 2**10 - 1)
    assert factories.board(challenge).current.sizes["public"] == {"items": 10, "block": "block", "blocks": 5}


@pytest.mark.parametrize(
    "code", ["write('scores.txt', 'error: 0.25')", r"write('items.csv', 'id,metric,value\n1,error,0.25')"]
)
def test_a_score_that_cannot_be_split_stays_hidden_where_there_is_a_private_part(client, tmp_path, code):
    challenge = scorers.challenge(phase={"private_share": 0.5})
    alpha = factories.player(challenge)
    entry = alpha.submit(code.encode())
    scorers.run(challenge, scorers.script(tmp_path))
    assert detail(alpha, entry)["metrics"] == {"error": None}
    publishing.publish(challenge.phases.get(), None)
    assert factories.rows(client, challenge)[0]["metrics"] == {"error": 0.25}


def test_whole_scores_rank_without_intervals_or_tests(client, tmp_path):
    challenge = scorers.challenge()
    for name, score in {"Alpha": 7.5, "Beta": -2}.items():
        code = f"write('scores.json', {json.dumps({'error': score, 'other': 'text'})!r})"
        factories.player(challenge, name).submit(code.encode())
    scorers.run(challenge, scorers.script(tmp_path))
    rows = factories.rows(client, challenge)
    assert [(row["team"], row["metrics"], row["interval"], row["rank_range"]) for row in rows] == [
        ("Beta", {"error": -2}, None, None),
        ("Alpha", {"error": 7.5}, None, None),
    ]


def test_gold_can_stay_off_the_site_and_then_each_phase_needs_its_own(client, tmp_path):
    phases = [
        factories.PHASE | {"slug": "dev", "kind": "development", "gold": {}},
        factories.PHASE | {"gold": {}},
    ]
    challenge = scorers.challenge(phases=phases)
    factories.player(challenge).submit(transcripts(wrong=16))
    (tmp_path / "gold.tsv").write_bytes(transcripts())
    with pytest.raises(Exception, match="needs --phase"):
        scorers.run(challenge, ref=tmp_path / "gold.tsv")
    scorers.run(challenge, ref=tmp_path / "gold.tsv", phase="test")
    assert factories.rows(client, challenge, phase="test")[0]["metrics"] == {"error": 0.1}


def test_an_export_keeps_scores_split_and_program_and_needs_no_scorer(client, tmp_path):
    challenge = scorers.challenge(phase={"private_share": 0.3})
    factories.player(challenge).submit(transcripts(wrong=17))
    scorers.run(challenge)
    buffer = io.BytesIO()
    export.write(challenge, buffer)
    (tmp_path / "export.zip").write_bytes(buffer.getvalue())
    with source.opened(tmp_path / "export.zip") as files:
        copy = load.load(files, slug="copy")
    factories.work()

    first, second = (entry.result for entry in Entry.objects.order_by("pk"))
    assert first.metrics == second.metrics
    assert first.gold.program == second.gold.program != ""
    assert factories.rows(client, copy)[0]["interval"] == factories.rows(client, challenge)[0]["interval"]


def test_groups_get_their_own_scores_and_a_mean(client, tmp_path):
    challenge = scorers.challenge()
    table = "id,metric,value,group\n1,error,1,de\n2,error,1,de\n3,error,1,de\n1,error,0,fr\n"
    entry = factories.player(challenge).submit(f"write('items.csv', {table!r})".encode())
    scorers.run(challenge, scorers.script(tmp_path))
    entry.refresh_from_db()
    assert factories.rows(client, challenge)[0]["metrics"] == {"error": 0.75, "error:mean": 0.5}
    assert entry.result.groups["public"]["error"] == {"de": 1, "fr": 0}
    assert factories.rows(client, challenge, group="fr")[0]["metrics"]["error"] == 0


def test_a_custom_entry_is_not_handed_out_where_its_team_is_anonymous(client):
    challenge = scorers.challenge(anonymous=True)
    alpha = factories.player(challenge)
    address = reverse("entry-file", args=[alpha.submit(transcripts()).public_id])
    scorers.run(challenge)
    analyses.release(challenge)
    assert alpha.web.get(address).content == transcripts()
    assert client.get(address).status_code == 404
