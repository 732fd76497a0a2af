"""Filters that give a phase's dates as they hold for the viewer's team, which may have an extension."""

from datetime import datetime

from django import template
from django.utils import timezone

from leaderboard.models import Board, Challenge, Phase, User
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import Viewer

register = template.Library()


@register.filter
def viewer_for(challenge: Challenge, user: object) -> Viewer:
    return Viewer.of(challenge, user if isinstance(user, User) else None)


@register.filter
def deadline_for(subject: Phase | Board, viewer: Viewer) -> datetime | None:
    """For a phase, the latest in any of its tracks."""
    phase, track = (subject.phase, subject.track_id) if isinstance(subject, Board) else (subject, None)
    return quotas.get_deadline(viewer.team, phase, track) if viewer.team else phase.deadline


@register.filter
def state_for(subject: Phase | Board, viewer: Viewer) -> str:
    phase = subject.phase if isinstance(subject, Board) else subject
    if phase.state != "closed" or phase.final:
        return phase.state
    closes = deadline_for(subject, viewer)
    return "open" if closes and timezone.now() <= closes else "closed"
