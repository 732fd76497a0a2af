"""A scorer's promises: leases, retries, one result per entry, and tokens that serve one challenge."""

import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core import mail
from django.test import Client
from django.utils import timezone

from leaderboard.models import Job, Result
from leaderboard.scorer.protocol import Asking
from leaderboard.services.challenges import alerts
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.jobs import worker
from leaderboard.services.scorers import status, work
from scoring.files import File
from tests.support import factories, scorers
from tests.support.panel_forms import Desk
from tests.support.scorers import transcripts

pytestmark = pytest.mark.django_db

ASKING = Asking("a" * 64)


def scores(value):
    return [File("scores.txt", f"error: {value}".encode())]


def expire():
    Job.objects.filter(state="running").update(lease=timezone.now() - timedelta(minutes=1))
    worker.recover()


@pytest.fixture
def challenge():
    return scorers.challenge()


def test_two_scorers_share_the_entries(challenge):
    for name in ("Alpha", "Beta"):
        factories.player(challenge, name).submit(transcripts())
    first, second = (scorers.connect(challenge).ask(ASKING).job for _ in range(2))
    third = scorers.connect(challenge).ask(ASKING)
    assert first.entry != second.entry
    assert (third.job, third.is_pending) == (None, True)


def test_a_waiting_scorer_is_answered_as_soon_as_an_entry_comes(challenge, monkeypatch):
    alpha, site, pauses = factories.player(challenge), scorers.connect(challenge), []
    clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: pauses.append(alpha.submit(b"x")))
    monkeypatch.setattr(work, "time", clock)
    assert site.ask(Asking(ASKING.program, waits=True)).has_waited
    assert [entry.public_id for entry in pauses] == [site.ask(ASKING).job.entry]


def test_a_silent_scorer_loses_its_job_and_its_late_result_is_dropped(challenge, client):
    factories.player(challenge).submit(transcripts())
    silent, other = scorers.connect(challenge), scorers.connect(challenge)
    lost = silent.ask(ASKING).job
    expire()
    taken = other.ask(ASKING).job
    with pytest.raises(Conflict, match="passed to another"):
        silent.send_output(lost, scores(9), "")
    other.send_output(taken, scores(1), "")
    with pytest.raises(Conflict, match="is over"):
        other.send_output(taken, scores(2), "")
    assert [row["metrics"] for row in factories.rows(client, challenge)] == [{"error": 1}]
    assert Result.objects.count() == 1


def test_a_renewed_or_returned_job_keeps_its_attempts(challenge):
    factories.player(challenge).submit(transcripts())
    site = scorers.connect(challenge)
    job = site.ask(ASKING).job
    Job.objects.filter(kind="scorer").update(lease=timezone.now() - timedelta(minutes=1))
    site.renew(job)
    worker.recover()
    assert Job.objects.get(kind="scorer").state == "running"
    site.release(job)
    assert site.ask(ASKING).job.attempt == 1


def test_a_program_that_crashes_once_is_tried_again(challenge, client, tmp_path):
    code = f"""
mark = Path({str(tmp_path / "mark")!r})
if not mark.exists():
    mark.touch()
    sys.exit(1)
write("scores.txt", "error: 3")
"""
    factories.player(challenge).submit(code.encode())
    scorers.run(challenge, scorers.script(tmp_path))
    assert factories.rows(client, challenge)[0]["metrics"] == {"error": 3}


def test_a_failed_entry_is_retried_with_the_fixed_program(challenge, client, tmp_path):
    factories.player(challenge).submit(transcripts(wrong=16))
    scorers.run(challenge, scorers.script(tmp_path, "print('nothing')"))
    desk = Desk(challenge)
    assert "1 job failed" in alerts.list_alerts(challenge)
    desk.web.post(desk.url("retry", Job.objects.get(kind="scorer").public_id))
    scorers.run(challenge)
    assert factories.rows(client, challenge)[0]["metrics"] == {"error": 0.1}
    assert "1 job failed" not in alerts.list_alerts(challenge)


def test_the_program_gets_no_token(challenge, tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDBOARD_TOKEN", "gbs_secret")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "kept")
    factories.player(challenge).submit(b"print(*os.environ.values()); write('scores.txt', 'error: 1')")
    scorers.run(challenge, scorers.script(tmp_path))
    printed = Desk(challenge).get("scorers").text
    assert ("kept" in printed, "gbs_secret" in printed) == (True, False)


def test_a_token_serves_one_challenge_until_it_is_revoked_and_its_use_is_logged(challenge):
    alpha = factories.player(challenge)
    alpha.submit(transcripts())
    site, stranger = scorers.connect(challenge), scorers.api(scorers.challenge(slug="other"))
    job = site.ask(Asking("a" * 64, is_new=True)).job
    assert site.fetch(job, "gold").data == transcripts()

    path = f"/api/v1/scorer/jobs/{job.id}/1/files/gold"
    factories.assert_refused(stranger.get(path), 409, "is over")
    factories.assert_refused(stranger.get("/api/v1/scorer/challenges/c/tracks/main/gold"), 403, "other")
    for outsider in (alpha.api, Client()):
        factories.assert_refused(outsider.get(path), 401, "scorer's token")
    desk = Desk(challenge)
    desk.web.post(desk.url("revoke-scorer", challenge.scorer_tokens.get().public_id))
    with pytest.raises(UserError, match="not revoked"):
        site.fetch(job, "gold")
    log = "\n".join(challenge.audit.values_list("action", flat=True))
    for action in ("Made the scorer token", "started on “Main” from 127.0.0.1", "downloaded gold", "Revoked"):
        assert action in log


def test_teams_see_the_wait_and_organizers_are_told_when_no_scorer_calls(challenge, settings):
    settings.SENDS_MAIL = True
    desk, alpha = Desk(challenge), factories.player(challenge)
    assert any("no intervals, no tests and no private part" in each for each in alerts.list_alerts(challenge))
    entry = alpha.submit(transcripts())
    assert alpha.api.get(f"/api/v1/entries/{entry.public_id}").json()["waits_for_scorer"]
    assert "waits for the organizers" in alpha.web.get(entry.get_absolute_url()).text
    assert "1 entry waits in “Main (Test)”, and no scorer is calling" in alerts.list_alerts(challenge)

    Job.objects.update(created=timezone.now() - timedelta(hours=1))
    status.remind()
    status.remind()
    factories.work()
    assert [each.to for each in mail.outbox if "wait for your scorer" in each.subject] == [[desk.user.email]]

    scorers.run(challenge)
    assert not [each for each in alerts.list_alerts(challenge) if "scorer" in each]
    assert "Last called for Main" in desk.get("scorers").text


def test_the_panel_sets_up_a_custom_track_whose_gold_stays_away(client, tmp_path):
    challenge = factories.challenge()
    desk = Desk(challenge)
    fields = {"title": "Speech", "task": "custom"}
    assert "List at least one" in desk.web.post(desk.url("new-track"), fields).text
    desk.web.post(desk.url("new-track"), fields | {"outside_metrics": "error | Errors | lower is better"})
    assert "error | Errors | lower is better" in desk.get("track", "speech").text
    desk.web.post(desk.url("keep-gold", "speech", "test"))
    assert "--ref GOLD" in desk.get("scorers").text
    assert desk.get("version", "speech", "test", 1)

    alpha = factories.player(challenge)
    start = alpha.web.get("/challenges/c/speech/start/").text
    assert ("goldboard submit" in start, "goldboard check" in start, "Sample entry" in start) == (
        True,
        False,
        False,
    )
    alpha.submit(transcripts(wrong=8), track="speech")
    (tmp_path / "gold.tsv").write_bytes(transcripts())
    scorers.run(challenge, ref=tmp_path / "gold.tsv", track="speech")
    assert factories.rows(client, challenge, "speech")[0]["metrics"] == {"error": 0.05}
