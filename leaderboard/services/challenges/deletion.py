"""Deleting what was set up by mistake. Whatever has entries stays."""

from django.db import transaction

from leaderboard.models import Board, Entry, Phase, Track, User
from leaderboard.services import audit, boards
from leaderboard.services.errors import Conflict


def drop_board(board: Board) -> None:
    """With every version of its gold. The caller holds the lock, and has seen that it has no entries."""
    challenge = board.challenge
    challenge.jobs.filter(arguments__board_id=board.pk).cancel()
    board.delete()
    # A post-challenge board on the same items may have been waiting for this one.
    boards.invalidate_all(challenge)


@transaction.atomic
def delete(row: Track | Phase | Board, by: User | None) -> None:
    challenge = row.challenge
    challenge.lock()
    own_boards = [row] if isinstance(row, Board) else list(row.boards.all())
    if Entry.objects.filter(board__in=own_boards).exists():
        instead = {Track: "retire the track", Phase: "close the phase", Board: "upload a corrected version"}
        raise Conflict(
            f"“{row}” has entries, so it stays. You can {instead[type(row)]} instead or, if all are "
            "baselines, delete those first under Entries."
        )
    if isinstance(row, Track) and (ranking := row.overall_rankings.first()):
        raise Conflict(f"“{row}” is part of the overall ranking “{ranking}”. Take it out of that first.")
    what = "gold of" if isinstance(row, Board) else row._meta.verbose_name
    audit.record(challenge, by, f"Deleted the {what} “{row}”")
    for board in own_boards:
        drop_board(board)
    if not isinstance(row, Board):
        row.delete()
