"""From the names in an address to what a viewer may see there. What they may not see does not exist."""

from collections.abc import Callable
from datetime import datetime

from django.http import Http404
from django.shortcuts import get_object_or_404

from leaderboard.models import Challenge, Entry, Run
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, Viewer

Identify = Callable[[Challenge], Viewer]
"""Says what the sender of a request is to a challenge."""

_RELATED = ("team", "file", "result", *(f"board__{name}" for name in boards.RELATED))


def _admitted(identify: Identify, challenge: Challenge | None) -> Viewer:
    if challenge is None or not (viewer := identify(challenge)).sees_challenge:
        raise Http404
    return viewer


def get_viewer(identify: Identify, challenge: str) -> Viewer:
    return _admitted(identify, Challenge.objects.filter(slug=challenge).first())


def get_access(
    identify: Identify,
    challenge: str,
    track: str,
    phase: str | None,
    part: str | None = None,
    *,
    at: datetime | None = None,
) -> BoardAccess:
    """Without a `phase`, in the one that was open `at` the time."""
    found = list(boards.with_related().filter(track__challenge__slug=challenge, track__slug=track))
    who = _admitted(identify, found[0].challenge if found else None)
    board = next((b for b in found if b.phase.slug == phase), None) if phase else boards.default(found, at)
    if board is None:
        raise Http404
    return BoardAccess(who, board, part)


def get_entry(identify: Identify, public_id: str, part: str | None = None) -> tuple[BoardAccess, Entry]:
    found = get_object_or_404(Entry.objects.select_related(*_RELATED), public_id=public_id)
    seen = BoardAccess(_admitted(identify, found.board.challenge), found.board, part)
    if not seen.sees_entry(found):
        raise Http404
    return seen, found


def get_run(who: Viewer, public_id: str) -> Run:
    """A run quotes the test inputs, so it exists only for its team and the organizers."""
    found = get_object_or_404(Run, public_id=public_id)
    if not who.sees_challenge:
        raise Http404
    if not (who.owns(found.team_id) or (who.organizer and found.team.challenge_id == who.challenge.pk)):
        raise Http404
    return found


def require_owner(seen: BoardAccess, found: Entry) -> tuple[BoardAccess, Entry]:
    """For what only an entry's team may do."""
    if not seen.viewer.owns(found.team_id):
        raise Http404
    return seen, found
