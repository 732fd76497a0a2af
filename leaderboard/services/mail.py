"""Plain-text mail, sent by workers. Where no mail server is configured, none is queued."""

import logging
import smtplib
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.core import signing
from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.urls import reverse

from leaderboard.models import Challenge, Team, User
from leaderboard.models.names import random_id
from leaderboard.server.smtp import Unconfirmed
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import SendMail

SALT = "optional mail"

log = logging.getLogger(__name__)


def to_teams(
    challenge: Challenge,
    teams: Iterable[Team],
    subject: str,
    text: str,
    path: str = "",
    *,
    optional: bool = False,
) -> int:
    members = User.objects.filter(memberships__team__in=teams)
    return to_people(challenge, members, subject, text, path, optional=optional)


def to_people(
    challenge: Challenge,
    people: QuerySet[User],
    subject: str,
    text: str,
    path: str = "",
    *,
    optional: bool = False,
) -> int:
    """Write to each separately, ending with a link to `path`. Returns how many will get it."""
    if not settings.SENDS_MAIL:
        return 0
    readers = people.filter(is_active=True, **({"gets_optional_mail": True} if optional else {}))
    subject = " ".join(f"[{challenge.title}] {subject}".split())
    text = f"{text}\n\n{settings.PUBLIC_URL}{path or challenge.get_absolute_url()}\n"
    letters = {
        random_id(): SendMail(address, subject, text, _make_unsubscribe_url(pk) if optional else "")
        for pk, address in readers.values_list("pk", "email")
    }
    queue.enqueue_all(letters, challenge)
    return len(letters)


def _make_unsubscribe_url(user_id: int) -> str:
    return settings.PUBLIC_URL + reverse("mail-link", args=[signing.Signer(salt=SALT).sign(str(user_id))])


def find_reader(token: str) -> User | None:
    """Whose footer has this token. It allows nothing but turning their optional mail off and on."""
    try:
        return User.objects.filter(pk=signing.Signer(salt=SALT).unsign(token)).first()
    except signing.BadSignature:
        return None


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
    text = mail.text
    if url := mail.unsubscribe_url:
        text += f"\nTo turn off optional mail like this: {url}\n"
        headers |= {"List-Unsubscribe": f"<{url}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    try:
        EmailMessage(mail.subject, text, to=[mail.address], headers=headers).send()
    except (OSError, ValueError, Unconfirmed) as error:
        log.warning("The mail server did not take job %s: %s", claim.job.public_id, error)
        claim.fail(f"{type(error).__name__}: {error}", final=_is_final(error))
    else:
        claim.finish()
