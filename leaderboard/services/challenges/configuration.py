"""A challenge's own settings, its pages and its announcements."""

from django.db import transaction
from django.db.models import Q

from leaderboard.models import Announcement, Challenge, Entry, Page, Team, User
from leaderboard.services import audit, boards, editing, mail
from leaderboard.services.editing import Values
from leaderboard.services.errors import Conflict


@transaction.atomic
def create(values: Values, by: User) -> Challenge:
    slug = editing.free_slug(Challenge.objects.all(), values)
    challenge = Challenge.objects.create(**{**values, "slug": slug})
    challenge.organizers.add(by)
    audit.record(challenge, by, "Created the challenge as a draft")
    return challenge


@transaction.atomic
def update(challenge: Challenge, values: Values, by: User | None) -> None:
    challenge.lock()
    editing.reload(challenge, values)
    challenge.refresh_from_db()
    changes = editing.apply(challenge, editing.with_slug(challenge, Challenge.objects.all(), values))
    challenge.save()
    boards.invalidate_all(challenge)
    editing.record(challenge, by, "the challenge", changes)


def can_delete(challenge: Challenge) -> bool:
    """Entries that an organizer made, or that came in a bundle and are older than it, can be made again."""
    from_teams = (Q(uses_quota=True) | Q(withdrawn__isnull=False, baseline=False)) & Q(
        received__gt=challenge.created
    )
    return challenge.draft and not Entry.objects.filter(from_teams, team__challenge=challenge).exists()


@transaction.atomic
def delete(challenge: Challenge) -> None:
    challenge.lock()
    challenge.refresh_from_db()
    if not can_delete(challenge):
        raise Conflict("Only a draft that has no entries from teams can be deleted.")
    Entry.objects.filter(team__challenge=challenge).delete()
    challenge.delete()


@transaction.atomic
def save_page(page: Page, values: Values, by: User | None) -> None:
    page.challenge.lock()
    page.slug = page.slug or editing.free_slug(page.challenge.pages.all(), values)
    editing.save(page, "page", values, by)


@transaction.atomic
def save_announcement(announcement: Announcement, values: Values, by: User | None) -> int:
    """A new one is mailed to the teams, unless they cannot see the challenge. Returns how many get it."""
    challenge, is_new = announcement.challenge, announcement.pk is None
    editing.save(announcement, "announcement", values, by)
    if challenge.draft or not is_new:
        return 0
    readers = challenge.teams.filter(status__in=[Team.Status.APPROVED, Team.Status.PENDING])
    return mail.to_teams(challenge, readers, announcement.title, announcement.text, optional=True)
