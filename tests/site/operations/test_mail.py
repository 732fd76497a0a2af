"""Mail through a real SMTP server that refuses, hangs and recovers."""

import asyncio
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from leaderboard.models import Job
from leaderboard.server import smtp
from leaderboard.services import mail
from leaderboard.services.jobs import claims, worker
from leaderboard.services.jobs.kinds import Queue
from tests.support.ports import free_port

PATIENCE = 0.5


class Mailbox:
    """`faults` gives, for a command, a reply or the seconds to wait before the usual one."""

    def __init__(self):
        self.faults, self.received = {}, []

    async def reply(self, command):
        fault = self.faults.get(command, 0)
        return fault if isinstance(fault, str) else await asyncio.sleep(fault, "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return await self.reply("RCPT")

    async def handle_DATA(self, server, session, envelope):
        if not isinstance(self.faults.get("DATA"), str):
            self.received.append(envelope.content.decode())
        return await self.reply("DATA")

    async def handle_QUIT(self, server, session, envelope):
        return await self.reply("QUIT")


@pytest.fixture
def mailbox(settings):
    settings.EMAIL_BACKEND = "leaderboard.server.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = "127.0.0.1", free_port(), PATIENCE
    server = Controller(Mailbox(), hostname=settings.EMAIL_HOST, port=settings.EMAIL_PORT)
    server.start()
    mail.send(["team@example.org"], "Results", "They are out.")
    yield server.handler
    server.stop()


def attempt():
    """Skips the wait before the next attempt, and returns the job as it is afterwards."""
    Job.objects.update(due=timezone.now())
    if claim := claims.claim_next(Queue.MAIL):
        worker.run(claim)
    return Job.objects.get()


@pytest.mark.parametrize("faults", [{"RCPT": "450 Greylisted"}, {"DATA": "451 Later"}, {"RCPT": 60}])
def test_mail_arrives_once_when_the_server_recovers(mailbox, faults):
    mailbox.faults = faults
    assert (attempt().state, mailbox.received) == ("waiting", [])
    mailbox.faults = {}
    assert attempt().state == "done"
    [letter] = mailbox.received
    assert "They are out." in letter


def test_mail_outlasts_a_server_that_is_down_for_a_weekend(mailbox, settings):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    waited = timedelta()
    while waited < timedelta(hours=64):
        job = attempt()
        assert job.state == "waiting"
        waited += job.due - timezone.now()
    settings.EMAIL_PORT = port
    assert (attempt().state, len(mailbox.received)) == ("done", 1)


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
def test_a_final_refusal_is_kept_for_organizers_and_not_tried_again(mailbox, command):
    mailbox.faults = {command: "550 No such user"}
    job = attempt()
    assert (job.state, "No such user" in job.error) == ("failed", True)


@pytest.mark.parametrize("faults", [{"DATA": 1.5 * PATIENCE}, {"QUIT": 60}])
def test_a_slow_server_gets_one_copy(mailbox, faults):
    mailbox.faults = faults
    assert (attempt().state, len(mailbox.received)) == ("done", 1)


def test_a_server_that_never_confirms_gets_one_copy(mailbox, monkeypatch):
    monkeypatch.setattr(smtp, "CONFIRMATION_FACTOR", 1)
    mailbox.faults = {"DATA": 60}
    attempt()
    assert "probably been delivered" in attempt().error
    assert len(mailbox.received) == 1
