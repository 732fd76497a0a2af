"""Entries that organizers make: the built-in baseline, their own, and files on a team's behalf."""

from dataclasses import dataclass
from itertools import count

from django.db import transaction

from leaderboard.models import Board, Challenge, Entry, Job, Team, User
from leaderboard.services import audit, boards
from leaderboard.services.entries import changes, submission
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import loading
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import RunBaseline
from leaderboard.services.teams import membership
from scoring import baselines
from scoring.files import File

NAME = "Baseline"
BUILT_IN = "Built-in"
DESCRIPTION = (
    "Goldboard's built-in baseline. It saw the training data and the test inputs, and no test label."
)


def is_available(board: Board) -> bool:
    return baselines.has_baseline(board.current.task) and not board.phase.final


@dataclass(frozen=True)
class BaselineStatus:
    """How far a board's built-in baseline has come."""

    board: Board
    job: Job | None
    entry: Entry | None

    @property
    def waiting(self) -> bool:
        return bool((self.job and self.job.pending) or (self.entry and self.entry.waiting))


def get_status(board: Board) -> BaselineStatus:
    made = board.entries.filter(baseline=True, name=BUILT_IN, withdrawn=None)
    return BaselineStatus(board, queue.latest(RunBaseline, board.pk), made.last())


@transaction.atomic
def start(board: Board, by: User | None) -> None:
    board.challenge.lock()
    if not is_available(boards.reload(board)):
        raise UserError("A baseline needs a task that has one, and results that are not yet published.")
    if get_status(board).waiting:
        raise Conflict("The baseline is on its way already.")
    queue.enqueue(RunBaseline(board.pk), board.pk, board.challenge)
    audit.record(board.challenge, by, f"Started the built-in baseline for “{board}”")


@handles(RunBaseline)
def run(claim: Claim, spec: RunBaseline) -> None:
    board = boards.with_related().get(pk=spec.board_id)
    file = predict(board)
    with claim.finishing():
        enter_built_in(board, file)


def predict(board: Board) -> File:
    test_set = loading.open_gold(board.current).whole
    return test_set.write(baselines.predict(test_set.task, test_set.items), "baseline.jsonl")


def enter_built_in(board: Board, file: File) -> None:
    if not board.entries.filter(baseline=True, withdrawn=None, file__sha256=file.sha256).exists():
        team = _team(board.challenge, NAME)
        submission.submit_as_organizer(
            team, board, file, baseline=True, name=BUILT_IN, description=DESCRIPTION
        )


def _team(challenge: Challenge, name: str) -> Team:
    """The memberless team that holds baselines of this name. A real team may have taken the name first."""
    for number in count(1):
        candidate = f"{name} {number}" if number > 1 else name
        team = membership.find_by_name(challenge, candidate)
        if team is None or (not team.members.exists() and team.entries.filter(baseline=True).exists()):
            break
    return team or membership.add(challenge, candidate)


@transaction.atomic
def enter(
    board: Board, file: File, team: Team | None, name: str, follows_gold: bool, by: User | None
) -> Entry:
    """Without a team, it is a baseline of that name."""
    board.challenge.lock()
    owner = team or _team(board.challenge, name or NAME)
    entry = submission.submit_as_organizer(
        owner,
        board,
        file,
        baseline=team is None,
        name=name if team else "",
        follows_gold=follows_gold,
        user=by,
    )
    what = f"for the team “{owner}”" if team else f"as the baseline “{owner}”"
    audit.record(board.challenge, by, f"Entered {entry.file} in “{board}” {what}")
    return entry


@transaction.atomic
def delete(entry: Entry, by: User | None) -> None:
    """Unlike a team's entry, a baseline can go for good, so that trying one never locks a set-up."""
    entry = changes.for_change(entry)
    board, team = entry.board, entry.team
    if not entry.baseline:
        raise UserError("A team's entry is kept in case of a dispute. You can withdraw it instead.")
    audit.record(board.challenge, by, f"Deleted the baseline “{team}” ({entry}) from “{board}”")
    board.challenge.jobs.filter(arguments__entry_id=entry.pk).cancel()
    entry.delete()
    if not team.entries.exists() and not team.members.exists():
        team.delete()
    boards.invalidate_and_refresh([board])
