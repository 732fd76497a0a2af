"""Refusing a set-up in which one track or phase gives away what another hides."""

from collections import defaultdict
from itertools import permutations

from django.db.models import Q

from leaderboard.models import Board, Challenge, Phase
from leaderboard.services import boards
from leaderboard.services.errors import Conflict
from scoring.tasks import task_class


def check(challenge: Challenge) -> None:
    """Call this inside the transaction that changes tracks, phases or gold, after the change."""
    by_test_set = defaultdict(list)
    for board in boards.for_challenge(challenge):
        by_test_set[board.test_set_id].append(board)
    for sharing in by_test_set.values():
        for one, other in permutations(sharing, 2):
            _check_scores(one, other)
            _check_inputs(one, other)


def _openness(board: Board) -> int:
    if board.phase.final:
        return (
            len(Phase.Scores)
            if board.test_set.private_share
            else Phase.Scores.values.index(Phase.Scores.PUBLIC)
        )
    return Phase.Scores.values.index(board.phase.scores)


def _check_scores(one: Board, other: Board) -> None:
    if Phase.Kind.POST not in (one.phase.kind, other.phase.kind) and _openness(one) > _openness(other):
        raise Conflict(
            f"“{one}” would show scores on items that “{other}” still hides. Give both the same setting "
            "for scores, give them different gold, or make the later one a post-challenge phase."
        )


def _check_inputs(one: Board, other: Board) -> None:
    phase = other.phase
    if phase.final or Phase.Kind.POST in (phase.kind, one.phase.kind):
        return
    if other.track.live and not one.track.live:
        raise Conflict(
            f"“{other}” is evaluated live, but “{one}” hands out the same items as a download. "
            "Evaluate both live, or give them different gold."
        )
    shown = task_class(one.track.task).shown_fields(one.current.options.get("role"))
    scored = task_class(other.track.task).scored_fields(other.current.options.get("role"))
    if not shown & scored or one.track.reveals_accepted:
        return
    extensions = phase.grants.filter(Q(track=None) | Q(track=other.track), closes__gt=one.phase.opens)
    if phase.deadline is None or phase.deadline > one.phase.opens or extensions.exists():
        raise Conflict(
            f"The inputs of “{one}” give away what “{other}” scores. Give them different sessions, close "
            "the second before the first opens, or accept this on record in the settings of "
            f"“{one.track}”."
        )
