"""What organizers decide about teams: their status, their members, and more entries or time."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from leaderboard.models import Challenge, Grant, Member, Team, User
from leaderboard.models.time_zones import format_utc
from leaderboard.services import audit, boards, mail
from leaderboard.services.access import leak_checks
from leaderboard.services.errors import Conflict, Unavailable, UserError
from leaderboard.services.teams import membership


@transaction.atomic
def add(challenge: Challenge, name: str, by: User | None) -> Team:
    team = membership.add(challenge, name, accepted_rules="")
    audit.record(challenge, by, f"Added the team “{team}”")
    return team


@transaction.atomic
def set_status(
    challenge: Challenge, chosen: QuerySet[Team], status: str, reason: str, by: User | None
) -> int:
    """Returns how many teams changed. Published results stay as they are."""
    if status == Team.Status.DISQUALIFIED and not reason:
        raise UserError("Give a reason for the disqualification. The team will see it.")
    reason = "" if status == Team.Status.APPROVED else reason
    challenge.lock()
    changed = list(chosen.filter(challenge=challenge).exclude(status=status, reason=reason))
    if not changed:
        return 0
    if status == Team.Status.DECLINED:
        _refuse_declining(changed)
    Team.objects.filter(pk__in=[team.pk for team in changed]).update(status=status, reason=reason)
    boards.invalidate_and_refresh(
        boards.for_challenge(challenge).filter(entries__team__in=changed).distinct()
    )
    names = ", ".join(f"“{team}”" for team in changed)
    audit.record(challenge, by, f"{status.capitalize()} {names}" + (f": {reason}" if reason else ""))
    text = f"The organizers of {challenge} have {status} your team.\n\n{reason}".strip()
    mail.to_teams(challenge, changed, f"Your team is {status}", text, reverse("team", args=[challenge.slug]))
    return len(changed)


def _refuse_declining(teams: list[Team]) -> None:
    """Declining answers a registration. Taking a team's entries off the boards needs a reason."""
    entered = Team.objects.filter(pk__in=[team.pk for team in teams], entries__isnull=False).distinct()
    if names := ", ".join(f"“{team}”" for team in entered):
        raise Conflict(
            f"No team was declined, because there are entries from {names}. "
            "To take a team off the boards, disqualify it on its page, with a reason."
        )


@transaction.atomic
def delete(team: Team, by: User | None) -> None:
    team.challenge.lock()
    if team.entries.exists():
        raise Conflict("This team has entries, so it stays. You can disqualify it instead.")
    audit.record(team.challenge, by, f"Deleted the team “{team}”")
    team.delete()


@transaction.atomic
def remove_member(member: Member, by: User | None) -> None:
    member.challenge.lock()
    audit.record(member.challenge, by, f"Removed {member} from the team “{member.team}”")
    membership.remove(member)


@transaction.atomic
def write_to(challenge: Challenge, chosen: QuerySet[Team], subject: str, text: str, by: User | None) -> int:
    """Returns how many people will get it."""
    if not settings.SENDS_MAIL:
        raise Unavailable("This site sends no mail.")
    readers = mail.to_teams(challenge, chosen, subject, text)
    audit.record(challenge, by, f"Mailed “{subject}” to {readers} members of {chosen.count()} teams")
    return readers


@transaction.atomic
def grant(new: Grant, by: User | None) -> None:
    phase = new.phase
    phase.challenge.lock()
    phase.refresh_from_db()
    if not new.entries and not new.closes:
        raise UserError("Grant more entries, a later deadline, or both.")
    if phase.final:
        raise Conflict(f"The results of “{phase}” are published, so it takes no entries. Retract them first.")
    if new.closes and (phase.deadline is None or new.closes <= phase.deadline):
        raise UserError(f"“{phase}” is still open at that time, so this would be no extension.")
    new.save()
    leak_checks.check(phase.challenge)
    audit.record(phase.challenge, by, f"Granted {_describe(new)}")


@transaction.atomic
def revoke(granted: Grant, by: User | None) -> None:
    challenge = granted.team.challenge
    challenge.lock()
    audit.record(challenge, by, f"Took back from {_describe(granted)}")
    granted.delete()


def _describe(granted: Grant) -> str:
    extras = [f"{granted.entries} more entries"] if granted.entries else []
    extras += [f"time until {format_utc(granted.closes)}"] if granted.closes else []
    where = f"“{granted.track}”" if granted.track else "every track"
    return f"“{granted.team}” {' and '.join(extras)} in {where} of “{granted.phase}”"
