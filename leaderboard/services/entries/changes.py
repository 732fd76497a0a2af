"""What a team or an organizer may do with an entry after it is in."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.models import Board, Entry, User
from leaderboard.services import audit, boards
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility, Viewer
from leaderboard.services.entries.team_input import Details, clean_fields
from leaderboard.services.errors import Conflict, Forbidden, UserError
from leaderboard.services.results import evaluation, final_entries


def refuse_if_final(board: Board) -> None:
    if board.phase.final:
        raise Forbidden(f"The results of “{board}” are final, so its entries cannot change.")


def for_change(entry: Entry, *, by_organizer: bool = True) -> Entry:
    """Take the lock, and give the entry as it is now, unless it is too late to change it."""
    entry.board.challenge.lock()
    entry = Entry.objects.get(pk=entry.pk)
    refuse_if_final(entry.board)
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


def list_destinations(entry: Entry) -> QuerySet[Board]:
    """Where it can be moved."""
    board = entry.board
    alike = boards.with_related().filter(track__task=board.track.task, track__live=board.track.live)
    return alike.filter(phase=board.phase).exclude(pk=board.pk)


@transaction.atomic
def move(entry: Entry, target: Board, by: User | None) -> None:
    """Move an entry to another track of the same task, such as from the closed variant to the open one."""
    entry = for_change(entry)
    source = entry.board
    if not (entry.file and list_destinations(entry).contains(target)):
        raise UserError(
            "An entry can move only to another track of the same task, within its phase, "
            "and not between a live track and one that takes files."
        )
    entry.score_shown = _has_seen_score(entry)
    entry.board, entry.status, entry.chosen = target, Entry.Status.QUEUED, False
    entry.result = entry.number = None
    entry.save()
    evaluation.enqueue(entry)
    boards.invalidate_and_refresh([source, target])
    audit.record(
        source.challenge, by, f"Moved the entry “{entry}” of {entry.team} from “{source}” to “{target}”"
    )
