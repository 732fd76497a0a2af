"""Plain-text mail, sent by workers. Where no mail server is configured, none is queued."""

from collections.abc import Iterable

from django.conf import settings
from django.core.mail import send_mail

from leaderboard.models import Challenge, Member, Team
from leaderboard.models.names import random_id
from leaderboard.services import queue
from leaderboard.services.working import Claim


def to_teams(challenge: Challenge, teams: Iterable[Team], subject: str, text: str, path: str = "") -> int:
    """Write to each member separately, ending with a link to `path`. Returns how many will get it."""
    if not settings.SENDS_MAIL:
        return 0
    addresses = Member.objects.filter(team__in=teams, user__is_active=True).values_list(
        "user__email", flat=True
    )
    subject = " ".join(f"[{challenge.title}] {subject}".split())
    text = f"{text}\n\n{settings.PUBLIC_URL}{path or challenge.get_absolute_url()}\n"
    for address in addresses:
        queue.enqueue("mail", random_id(), challenge, address=address, subject=subject, text=text)
    return len(addresses)


def deliver(claim: Claim, address: str, subject: str, text: str) -> None:
    send_mail(subject, text, None, [address])
    claim.finish()
