"""The record of what organizers did."""

from leaderboard.models import AuditRecord, Challenge, User
from scoring.files import File


def record(challenge: Challenge, user: User | None, action: str) -> None:
    AuditRecord.objects.create(challenge=challenge, user=user, action=action)


def csv(challenge: Challenge) -> File:
    # Imported here, since pandas would add a third of a second to the start of every process.
    import pandas as pd

    from scoring import exports

    records = challenge.audit.order_by("pk").values_list("created", "user__email", "action")
    rows = [(created.isoformat(timespec="seconds"), who, action) for created, who, action in records]
    text = exports.csv_text(pd.DataFrame(rows, columns=["time", "organizer", "action"]))
    return File(f"{challenge.slug}-audit-log.csv", text.encode("utf-8-sig"))
