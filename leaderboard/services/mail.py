"""Plain-text mail, sent by workers. Where no mail server is configured, none is queued."""

import logging
import smtplib
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage

from leaderboard.models import Challenge, Member, Team
from leaderboard.models.names import random_id
from leaderboard.server.smtp import Unconfirmed
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import SendMail
from leaderboard.services.jobs.worker import Claim

log = logging.getLogger(__name__)


def to_teams(challenge: Challenge, teams: Iterable[Team], subject: str, text: str, path: str = "") -> int:
    """Write to each member separately, ending with a link to `path`. Returns how many will get it."""
    if not settings.SENDS_MAIL:
        return 0
    addresses = Member.objects.filter(team__in=teams, user__is_active=True).values_list(
        "user__email", flat=True
    )
    subject = " ".join(f"[{challenge.title}] {subject}".split())
    text = f"{text}\n\n{settings.PUBLIC_URL}{path or challenge.get_absolute_url()}\n"
    send(list(addresses), subject, text, challenge)
    return len(addresses)


def send(addresses: Sequence[str], subject: str, text: str, challenge: Challenge | None = None) -> None:
    """A job per address, made in one statement: an announcement may go to thousands."""
    queue.enqueue_all({random_id(): SendMail(address, subject, text) for address in addresses}, challenge)


def _is_final(error: Exception) -> bool:
    """Whether sending again would be useless, or make a copy. A wrong password may yet be put right."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 for code, _ in error.recipients.values())
    if isinstance(error, smtplib.SMTPDataError):
        return error.smtp_code >= 500
    return not isinstance(error, OSError)


@handles(SendMail)
def deliver(claim: Claim, mail: SendMail) -> None:
    # The same in each attempt, so that mail programs show a copy only once.
    headers = {"Message-ID": f"<{claim.job.public_id}@{urlsplit(settings.PUBLIC_URL).hostname}>"}
    try:
        EmailMessage(mail.subject, mail.text, to=[mail.address], headers=headers).send()
    except (OSError, ValueError, Unconfirmed) as error:
        log.warning("The mail server did not take job %s: %s", claim.job.public_id, error)
        claim.fail(f"{type(error).__name__}: {error}", final=_is_final(error))
    else:
        claim.finish()
