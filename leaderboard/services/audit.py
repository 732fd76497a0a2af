"""The record of what organizers did."""

from leaderboard.models import AuditRecord, Challenge, User
from scoring.csv_writing import write_csv
from scoring.files import File


def record(challenge: Challenge, user: User | None, action: str) -> None:
    AuditRecord.objects.create(challenge=challenge, user=user, action=action)


def export_csv(challenge: Challenge) -> File:
    records = challenge.audit.order_by("pk").values_list("created", "user__email", "action")
    rows = [(created.isoformat(timespec="seconds"), who, action) for created, who, action in records]
    return write_csv(f"{challenge.slug}-audit-log.csv", ["time", "organizer", "action"], rows)
