"""From the names in an address to what a viewer may see there. What they may not see does not exist."""

from collections.abc import Callable
from datetime import datetime

from django.http import Http404
from django.shortcuts import get_object_or_404

from leaderboard.models import Board, Challenge, Entry, Phase, Run
from leaderboard.services import boards
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import BoardAccess, Viewer

Identify = Callable[[Challenge], Viewer]
"""Says what the sender of a request is to a challenge."""
Pick = Callable[[list[Board], datetime | None], Board | None]

_RELATED = ("team", "file", "result", *(f"board__{name}" for name in boards.RELATED))


def _identify_or_404(identify: Identify, challenge: Challenge | None) -> Viewer:
    if challenge is None or not (viewer := identify(challenge)).sees_challenge:
        raise Http404
    return viewer


def get_viewer(identify: Identify, challenge: str) -> Viewer:
    return _identify_or_404(identify, Challenge.objects.filter(slug=challenge).first())


def get_access(
    identify: Identify,
    challenge: str,
    track: str,
    phase: str | None,
    part: str | None = None,
    *,
    at: datetime | None = None,
    pick: Pick = boards.pick_default,
) -> BoardAccess:
    """Without a `phase`, in the one that `pick` gives: by default, that which was open `at` the time.

    A phase in which the team has an extension comes first, unless a test phase is open to all.
    """
    found = boards.fetch(boards.with_related().filter(track__challenge__slug=challenge, track__slug=track))
    viewer = _identify_or_404(identify, found[0].challenge if found else None)
    board = next((b for b in found if b.phase.slug == phase), None) if phase else pick(found, at)
    is_test_open = board and board.phase.kind == Phase.Kind.TEST and board.phase.is_open(at)
    if viewer.team and not phase and pick is boards.pick_default and not is_test_open:
        board = quotas.find_extended(viewer.team, found, at) or board
    if board is None:
        raise Http404
    return BoardAccess(viewer, board, part)


def get_entry(identify: Identify, public_id: str, part: str | None = None) -> tuple[BoardAccess, Entry]:
    found = get_object_or_404(Entry.objects.select_related(*_RELATED), public_id=public_id)
    access = BoardAccess(_identify_or_404(identify, found.board.challenge), found.board, part)
    if not access.sees_entry(found):
        raise Http404
    return access, found


def get_run(viewer: Viewer, public_id: str) -> Run:
    """A run quotes the test inputs, so it exists only for its team and the organizers."""
    found = get_object_or_404(Run, public_id=public_id)
    if not viewer.sees_challenge:
        raise Http404
    if not (
        viewer.owns(found.team_id) or (viewer.organizer and found.team.challenge_id == viewer.challenge.pk)
    ):
        raise Http404
    return found


def require_owner(access: BoardAccess, found: Entry) -> tuple[BoardAccess, Entry]:
    """For what only an entry's team may do."""
    if not access.viewer.owns(found.team_id):
        raise Http404
    return access, found
