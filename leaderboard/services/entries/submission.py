"""Taking an entry in."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.models import Board, Entry, StoredFile, Team, User
from leaderboard.services import boards
from leaderboard.services.access import quotas
from leaderboard.services.entries.changes import describe, refuse_if_final
from leaderboard.services.entries.team_input import NO_DETAILS, Details, clean_columns, clean_fields
from leaderboard.services.errors import TooLarge, Unavailable
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import ScoreEntry
from scoring.files import File

Columns = Mapping[str, str] | None


def check_size(size: int) -> None:
    if size > settings.MAX_ENTRY_BYTES:
        raise TooLarge(
            f"The file is over the limit of {settings.MAX_ENTRY_BYTES // 2**20} MB. Try it as gzip or zip."
        )


def _store(file: File) -> StoredFile:
    check_size(len(file.data))
    try:
        return StoredFile.write(file)
    except OSError as error:
        raise Unavailable(
            "The site could not store your file. No entry was made; please try again."
        ) from error


def _list_accepted(team: Team, board: Board) -> QuerySet[Entry]:
    return team.entries.filter(board=board, withdrawn=None, status__in=Entry.ACCEPTED)


def find_same_file(team: Team, board: Board, file: File, columns: Columns = None) -> Entry | None:
    """The team's latest entry with this content, unless other `columns` are now to be read."""
    same = _list_accepted(team, board).filter(file__sha256=file.sha256).reverse()
    return next((entry for entry in same if not columns or entry.columns == columns), None)


def hash_request(request_key: str, file: File, columns: Columns = None) -> str:
    parts = [request_key, file.sha256, *map(repr, sorted((columns or {}).items()))]
    return request_key and hashlib.sha256("/".join(parts).encode()).hexdigest()


def submit(
    team: Team,
    board: Board,
    file: File,
    details: Details = NO_DETAILS,
    *,
    columns: Columns = None,
    user: User | None = None,
    received: datetime | None = None,
    request_key: str = "",
    again: bool = True,
) -> Entry:
    """Store the file, then commit entry, quota and job together.

    The same file sent with the same `request_key`, or without `again`, gives the entry that it made before,
    with the details that are given now.
    """
    received, columns = received or timezone.now(), clean_columns(columns or {})
    request_key = hash_request(request_key, file, columns)

    def find_earlier() -> Entry | None:
        repeated = (
            _list_accepted(team, board).filter(request_key=request_key).first() if request_key else None
        )
        return repeated or (None if again else find_same_file(team, board, file, columns))

    if earlier := find_earlier():
        return _add_details(earlier, details)
    quotas.admit(team, board, received)
    values = details.checked(board.challenge) | {"columns": columns, "request_key": request_key}
    stored = _store(file)
    with transaction.atomic():
        board.challenge.lock()
        if earlier := find_earlier():
            return _add_details(earlier, details)
        current = Board.objects.select_related("track__challenge", "phase").get(pk=board.pk)
        quotas.check_quota(Team.objects.get(pk=team.pk), current, received)
        return _create(team, board, stored, user=user, received=received, **values)


def _add_details(entry: Entry, details: Details) -> Entry:
    """What is given replaces what the entry had, and what is left out stays."""
    given = clean_fields(entry.board.challenge, details.fields)
    asked = entry.board.challenge.entry_fields
    fields = {name: value for name, value in entry.fields.items() if name in asked or not given} | given
    merged = Details(details.name or entry.name, details.description or entry.description, fields)
    if merged != Details(entry.name, entry.description, entry.fields):
        describe(entry, merged)
        entry.refresh_from_db()
    return entry


def submit_as_organizer(team: Team, board: Board, file: File, **fields: Any) -> Entry:
    """An organizer's entry, such as a baseline. No quota or date applies."""
    stored = _store(file)
    with transaction.atomic():
        board.challenge.lock()
        refuse_if_final(boards.reload(board))
        return _create(team, board, stored, **{"uses_quota": False, **fields})


def _create(team: Team, board: Board, file: StoredFile, **fields: Any) -> Entry:
    file.save()
    entry = Entry.objects.create(team=team, board=board, file=file, **fields)
    queue.add(ScoreEntry(entry.pk), entry.pk, board.challenge, team_id=team.pk)
    return entry
