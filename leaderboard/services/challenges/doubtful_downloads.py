"""Downloads of which only an organizer can say whether they hold test labels."""

from django.db import transaction

from leaderboard.models import Board, StoredFile, Track, User
from leaderboard.models.gold import Overlap
from leaderboard.services import audit, boards
from leaderboard.services.gold import downloads


def find(track: Track, sha256: str) -> tuple[StoredFile, Board] | None:
    """The file, and the board whose labels it may hold."""
    for board in boards.with_related().filter(track=track):
        for file, kind, other in downloads.find_overlaps(board):
            if file.sha256 == sha256 and kind == Overlap.Kind.DOUBTFUL:
                return file, other
    return None


@transaction.atomic
def confirm(track: Track, file: StoredFile, by: User | None) -> None:
    track.challenge.lock()
    track.refresh_from_db()
    track.confirmed_files = sorted({*track.confirmed_files, file.sha256})
    track.save(update_fields=["confirmed_files"])
    boards.invalidate_all(track.challenge)
    audit.record(track.challenge, by, f"Confirmed that {file} of “{track}” holds no test labels")
