"""The record of what organizers did."""

from leaderboard.models import AuditRecord, Challenge, User


def record(challenge: Challenge, user: User | None, action: str) -> None:
    AuditRecord.objects.create(challenge=challenge, user=user, action=action)
