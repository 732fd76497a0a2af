"""Which program scores a board. All its entries are scored by one, so another makes a new gold version."""

from django.db import transaction

from leaderboard.models import Board, Gold, User
from leaderboard.services import audit, boards
from leaderboard.services.errors import Conflict
from leaderboard.services.outside import stored, versions
from leaderboard.services.results import rescoring
from scoring.outside.metrics import SCORER


@transaction.atomic
def register(board: Board, program: str, *, is_new: bool) -> None:
    """Versions without a program take this one. Only a scorer that has just started can bring a change.

    Two scorers with different programs would otherwise replace each other's without end.
    """
    board.challenge.lock()
    board = boards.reload(board)
    board.golds.filter(program="").update(program=program)
    usable = board.golds.filter(number__gte=board.current.number, program=program)
    if is_new and not board.phase.published and not usable.exists():
        _add_version(board, program, "The scoring program, or the gold that it is given, has changed", None)


@transaction.atomic
def score_again(board: Board, by: User | None) -> Gold:
    """For a change that a scorer cannot see, such as to a module that the program imports."""
    board.challenge.lock()
    board = boards.reload(board)
    if board.phase.final or not stored.has_scorer(board.current):
        raise Conflict("Only a board that has a scorer, and is not published, can be scored again.")
    return _add_version(board, "", "Scored again", by)


def _add_version(board: Board, program: str, note: str, by: User | None) -> Gold:
    base = Gold.objects.get(pk=board.next_gold_id or board.current.pk)
    gold = versions.derive(base, SCORER, note, program=program, items=None)
    audit.record(board.challenge, by, f"Added gold {gold} to “{board}”. {note}")
    rescoring.rescore(gold)
    rescoring.switch_if_unchanged(gold)
    return gold
