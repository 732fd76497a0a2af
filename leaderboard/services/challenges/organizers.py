"""Who organizes a challenge."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.models import Challenge, OrganizerInvitation, User
from leaderboard.services import audit
from leaderboard.services.errors import Conflict

INVITATION_DAYS = 7


def list_invitations() -> QuerySet[OrganizerInvitation]:
    """Those that still work."""
    oldest = timezone.now() - timedelta(days=INVITATION_DAYS)
    return OrganizerInvitation.objects.filter(created__gt=oldest).select_related("challenge")


@transaction.atomic
def invite(challenge: Challenge, name: str, by: User | None) -> None:
    challenge.invitations.create(name=name)
    audit.record(challenge, by, f"Made a link that invites “{name}” to organize")


@transaction.atomic
def revoke(invitation: OrganizerInvitation, by: User | None) -> None:
    audit.record(invitation.challenge, by, f"Revoked the invitation of “{invitation}”")
    invitation.delete()


@transaction.atomic
def accept(invitation: OrganizerInvitation, user: User) -> None:
    challenge = invitation.challenge
    challenge.lock()
    if challenge.organizers.contains(user):
        raise Conflict("You organize this challenge already. The link still works for whom it was made.")
    if not list_invitations().filter(pk=invitation.pk).delete()[0]:
        raise Conflict("This invitation was used already. Ask for a new one.")
    challenge.organizers.add(user)
    audit.record(challenge, user, f"Became an organizer, through the invitation of “{invitation}”")


@transaction.atomic
def remove(challenge: Challenge, user: User, by: User | None) -> None:
    challenge.lock()
    if not challenge.organizers.filter(is_active=True).exclude(pk=user.pk).exists():
        raise Conflict("The last organizer cannot be removed. Invite another first.")
    challenge.organizers.remove(user)
    # They could see every open invitation, and so come back through one.
    challenge.invitations.all().delete()
    audit.record(challenge, by, f"Removed the organizer {user.email}")
