"""Taking an entry in, and what its team or an organizer may do with it afterwards."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.models import Board, Entry, StoredFile, Team, User
from leaderboard.services import audit, boards
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility, Viewer
from leaderboard.services.entries.team_input import NO_DETAILS, Details, clean_columns, clean_fields
from leaderboard.services.errors import Conflict, Forbidden, TooLarge, Unavailable, UserError
from leaderboard.services.results import evaluation, final_entries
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
        quotas.check_quota(Team.objects.get(pk=team.pk), boards.reload(board), received)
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
        _refuse_if_final(boards.reload(board))
        return _create(team, board, stored, **{"uses_quota": False, **fields})


def _create(team: Team, board: Board, file: StoredFile, **fields: Any) -> Entry:
    file.save()
    entry = Entry.objects.create(team=team, board=board, file=file, **fields)
    evaluation.enqueue(entry)
    return entry


def _refuse_if_final(board: Board) -> None:
    if board.phase.final:
        raise Forbidden(f"The results of “{board}” are final, so its entries cannot change.")


def for_change(entry: Entry, *, by_organizer: bool = True) -> Entry:
    """Take the lock, and give the entry as it is now, unless it is too late to change it."""
    entry.board.challenge.lock()
    entry = Entry.objects.get(pk=entry.pk)
    _refuse_if_final(entry.board)
    if entry.board.phase.has_fixed_choices and not by_organizer:
        raise Forbidden(
            f"The results of “{entry.board}” have been published once, so only the organizers can "
            "change your final entries or withdraw one."
        )
    return entry


@transaction.atomic
def describe(entry: Entry, details: Details) -> None:
    """System descriptions are often written after the deadline. Once results are final, the answers stay."""
    challenge = entry.board.challenge
    challenge.lock()
    entry = Entry.objects.get(pk=entry.pk)
    values = details.texts()
    if details.fields != entry.fields:
        if not entry.board.phase.final:
            values = details.checked(challenge)
        elif changed := clean_fields(challenge, details.fields).items() - entry.fields.items():
            names = " and ".join(f"“{name}”" for name, _ in sorted(changed))
            raise Conflict(
                f"The results are final, so {names} cannot change, and nothing was saved. "
                "You can still change the name and the description."
            )
    Entry.objects.filter(pk=entry.pk).update(**values)
    boards.invalidate(entry.board)


@transaction.atomic
def choose(entry: Entry, chosen: bool, *, by_organizer: bool = False) -> None:
    entry = for_change(entry, by_organizer=by_organizer)
    limit = entry.board.phase.final_entries
    if limit is None:
        raise UserError("All entries count in this phase, so there is nothing to choose.")
    if chosen and (entry.withdrawn or entry.status != Entry.Status.SCORED):
        raise UserError("Only a scored entry that is not withdrawn can be a final entry.")
    if chosen and not final_entries.has_free_place(entry):
        raise Conflict(f"The team has chosen as many as it may here: {limit}. Unselect one first.")
    Entry.objects.filter(pk=entry.pk).update(chosen=chosen)
    boards.invalidate_and_refresh([entry.board])


def _has_seen_score(entry: Entry) -> bool:
    """Whether its team could ever see a score for it, also under a gold that is no longer in use."""
    access = BoardAccess(Viewer(entry.board.challenge, entry.team), entry.board)
    scored = entry.results.filter(gold__board=entry.board, counts__isnull=False)
    return entry.score_shown or (access.visibility is not ScoreVisibility.NONE and scored.exists())


@transaction.atomic
def withdraw(entry: Entry, *, by_organizer: bool = False) -> bool:
    """Hide an entry and keep its file. Returns whether the team gets the entry back."""
    entry = for_change(entry, by_organizer=by_organizer)
    board = entry.board
    if entry.withdrawn:
        raise Conflict("This entry is withdrawn already.")
    if entry.status == Entry.Status.RUNNING:
        raise Conflict("This entry's run is not over. End the run first.")
    # A live run has seen the test inputs, whatever became of its score.
    refunded = entry.uses_quota and not (
        _has_seen_score(entry) or entry.live or quotas.get_quota(entry.team, board).closed
    )
    entry.withdrawn = timezone.now()
    entry.uses_quota &= not refunded
    entry.save(update_fields=["withdrawn", "uses_quota"])
    boards.invalidate_and_refresh([board])
    return refunded


@transaction.atomic
def move(entry: Entry, target: Board, by: User | None) -> None:
    """Move an entry to another track of the same task, such as from the closed variant to the open one."""
    entry = for_change(entry)
    source = entry.board
    if (
        target == source
        or target.phase != source.phase
        or target.track.task != source.track.task
        or not entry.file
    ):
        raise UserError("An entry can move only to another track of the same task, within its phase.")
    if target.track.live != source.track.live:
        raise UserError("An entry cannot move between a live track and one that takes files.")
    entry.score_shown = _has_seen_score(entry)
    entry.board, entry.status, entry.chosen = target, Entry.Status.QUEUED, False
    entry.result = entry.number = None
    entry.save()
    evaluation.enqueue(entry)
    boards.invalidate_and_refresh([source, target])
    audit.record(
        source.challenge, by, f"Moved the entry “{entry}” of {entry.team} from “{source}” to “{target}”"
    )
