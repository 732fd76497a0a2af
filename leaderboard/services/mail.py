"""Plain-text mail, sent by workers. Where no mail server is configured, none is queued."""

from collections.abc import Iterable, Sequence

from django.conf import settings
from django.core.mail import send_mail

from leaderboard.models import Challenge, Member, Team
from leaderboard.models.names import random_id
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import SendMail
from leaderboard.services.jobs.worker import Claim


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


@handles(SendMail)
def deliver(claim: Claim, mail: SendMail) -> None:
    send_mail(mail.subject, mail.text, None, [mail.address])
    claim.finish()
