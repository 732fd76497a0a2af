"""Readiness, metrics and logs."""

import json
import logging

import pytest
from django.core.cache import caches
from django.core.management import call_command
from prometheus_client.parser import text_string_to_metric_families

from leaderboard import celery
from leaderboard.models import Job, StoredFile
from leaderboard.server import logs
from leaderboard.services.jobs import claims, queue, worker
from leaderboard.services.jobs.kinds import Queue, SendMail
from leaderboard.services.operations import health
from leaderboard.services.teams import accounts
from tests.support import factories


def readiness(client):
    caches["pages"].clear()
    response = client.get("/readyz")
    return response.status_code, [part for part, works in response.json().items() if not works]


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "leaderboard")
    return lambda: [json.loads(logs.Formatter().format(record)) for record in caplog.records]


def test_the_site_is_ready_when_every_queue_has_a_worker_that_reports_or_works(client, monkeypatch):
    assert readiness(client) == (503, ["workers", "beat"])
    for name in {health.BEAT, *Queue} - {Queue.MAIL}:
        health.report(name)
    assert readiness(client) == (503, ["workers"])
    queue.enqueue(SendMail("a@example.org", "Subject", "Text"), "slow", None)
    claims.claim_next(Queue.MAIL)
    assert readiness(client) == (200, [])
    monkeypatch.setattr(celery, "is_broker_up", lambda: False)
    assert readiness(client) == (503, ["broker"])


def test_metrics_are_off_without_a_token_and_need_it_otherwise(client, settings):
    def ask(token):
        response = client.get("/metrics", headers={"Authorization": f"Bearer {token}"})
        return response.status_code, "goldboard_up" in response.text

    assert ask("") == (404, False)
    settings.METRICS_TOKEN = "watcher"
    assert [ask(""), ask("guess"), ask("watcher")] == [(401, False), (401, False), (200, True)]


def test_monitors_may_call_the_site_by_its_address(client, settings):
    settings.METRICS_TOKEN = "watcher"
    headers = {"Host": "10.0.0.7:8000", "Authorization": "Bearer watcher"}
    for path, expected in {"/healthz": "ok", "/readyz": "database", "/metrics": "goldboard_up"}.items():
        assert expected in client.get(path, headers=headers).text
    assert client.get("/", headers=headers).status_code == 400


def test_metrics_count_each_queue(client, settings):
    settings.METRICS_TOKEN = "watcher"
    for key in range(4):
        queue.enqueue(SendMail("a@example.org", "Subject", "Text"), key, None)
    claims.claim_next(Queue.MAIL)
    claims.claim_next(Queue.MAIL).fail("Bad", message="Bad")
    Job.objects.filter(key="3").update(due=factories.PAST)
    text = client.get("/metrics", headers={"Authorization": "Bearer watcher"}).text
    values = {
        (family.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    counts = [values[f"goldboard_jobs_{name}", "mail"] for name in ("waiting", "running", "failed_last_hour")]
    assert counts == [2, 1, 1]
    assert values["goldboard_jobs_wait_seconds", "mail"] > 10**8
    assert values["goldboard_jobs_waiting", "scoring"] == 0
    assert values["goldboard_up", "database"] == 1


def test_a_jobs_exception_text_goes_to_organizers_and_not_to_the_log(logged, monkeypatch):
    factories.player(factories.challenge()).post()
    monkeypatch.setattr(StoredFile, "read", lambda stored: {}["secret_label"])
    claim = claims.claim_next(Queue.SCORING)
    worker.run(claim)
    assert "secret_label" in Job.objects.get(pk=claim.job.pk).error
    assert logged()[-1]["error"] == "KeyError"
    assert any(frame.startswith("leaderboard.services.") for frame in logged()[-1]["stack"])
    assert "secret_label" not in str(logged())


def test_a_crash_at_a_login_link_logs_the_route_and_not_the_link(client, logged, monkeypatch):
    monkeypatch.setattr(accounts, "user_of_link", lambda user_id, token: int(token))
    client.raise_request_exception = False
    assert client.get("/accounts/link/1/secret-token/?next=/secret/").status_code == 500
    [crash] = [line for line in logged() if "error" in line]
    assert (crash["error"], crash["route"]) == ("ValueError", "accounts/link/<int:user_id>/<token>/")
    assert "secret" not in str(logged())


def test_other_libraries_log_without_their_text_values(logged):
    log = logging.getLogger("library")
    log.error("Try %d at %s: %r", 2, "redis://:secret@host", OSError("secret"))
    log.error("Task %(name)s", {"name": "secret"})
    log.error("Failed on secret", exc_info=ValueError("secret"))
    assert [line["message"] for line in logged()] == ["Try 2 at ...: 'OSError'", "Task ...", "..."]


def test_the_migrations_match_the_models():
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)
