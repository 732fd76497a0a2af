"""A challenge's dates in order: those of its phases, and its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.utils import timezone

from leaderboard.models import Challenge, Phase, Team
from leaderboard.services import boards
from leaderboard.services.access import quotas


@dataclass(frozen=True)
class Event:
    id: str
    """It stays the same when the date or the title changes, so that a calendar moves its event."""
    title: str
    at: datetime
    time_zone: str
    day: date | None = None
    """Given if it lasts all day."""

    @property
    def is_past(self) -> bool:
        return self.at + timedelta(days=1 if self.day else 0) < timezone.now()


def list_events(challenge: Challenge, team: Team | None = None) -> list[Event]:
    """With a team, also its extensions."""
    events = [event for phase in challenge.phases.all() for event in _phase_events(phase)]
    events += list_milestones(challenge)
    events += _extensions(team) if team else []
    return sorted(events, key=lambda event: event.at)


def list_milestones(challenge: Challenge) -> list[Event]:
    return [
        Event(each.public_id, each.title, each.at, each.time_zone, each.day if each.all_day else None)
        for each in challenge.milestones.all()
    ]


def _phase_events(phase: Phase) -> Iterator[Event]:
    key, title, zone = f"phase-{phase.pk}", phase.title, phase.time_zone
    yield Event(f"{key}-opens", f"{title} opens", phase.opens, zone)
    # Publishing closes a phase, whatever its deadline was to be.
    if phase.deadline and not (phase.published and phase.published < phase.deadline):
        yield Event(f"{key}-closes", f"{title} closes", phase.deadline, zone)
    if phase.published:
        yield Event(f"{key}-results", f"{title}: results published", phase.published, zone)


def _extensions(team: Team) -> Iterator[Event]:
    extended = team.grants.exclude(closes=None).values("phase")
    for board in boards.for_challenge(team.challenge).filter(phase__in=extended, phase__published=None):
        closes = quotas.get_quota(team, board).closes
        if closes and closes != board.phase.deadline:
            yield Event(
                f"extension-{board.pk}", f"{board} closes for your team", closes, board.phase.time_zone
            )
