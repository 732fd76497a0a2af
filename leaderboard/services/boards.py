"""Finding boards, and marking them as changed."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.models import Board, Challenge, Phase
from leaderboard.models.names import random_id
from leaderboard.models.overall import OverallRanking
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import RefreshOverall, RefreshStatistics

RELATED = ("track__challenge", "phase", "test_set", "gold")


def with_related() -> QuerySet[Board]:
    return Board.objects.select_related(*RELATED)


def for_challenge(challenge: Challenge) -> QuerySet[Board]:
    return with_related().filter(track__challenge=challenge)


def fetch(rows: QuerySet[Board]) -> list[Board]:
    """In their usual order. For so wide a join, Django writes an ORDER BY more slowly than Python sorts."""
    return sorted(rows.order_by(), key=lambda board: (board.track_id, board.phase.opens, board.pk))


def list_for_page(challenge: Challenge) -> list[Board]:
    """All of them, for one request. They know whether they are embargoed, which saves a query for each."""
    found = fetch(for_challenge(challenge))
    waiting = {b.test_set_id for b in found if b.phase.awaits_results}
    for board in found:
        board.known_embargo = board.test_set_id in waiting
    return found


def reload(board: Board) -> Board:
    return with_related().get(pk=board.pk)


def is_embargoed(board: Board) -> bool:
    """Whether a development or test phase on this board's items has yet to publish its results."""
    if board.known_embargo is not None:
        return board.known_embargo
    sharing = Board.objects.filter(test_set=board.test_set_id, phase__published__isnull=True)
    return sharing.exclude(phase__kind=Phase.Kind.POST).exists()


def is_locked(board: Board) -> bool:
    """A post-challenge board shows official scores, so it waits for the results on its items."""
    return board.phase.kind == Phase.Kind.POST and is_embargoed(board)


def pick_default(boards: list[Board], at: datetime | None = None) -> Board | None:
    """Of a track's boards, in the order of their phases: the open one, else the latest to have opened."""
    at = at or timezone.now()
    begun = [board for board in boards if board.phase.opens <= at and not is_locked(board)]
    still_open = [board for board in begun if board.phase.is_open(at)]
    candidates = still_open or begun or boards[:1]
    return candidates[-1] if candidates else None


def pick_featured(boards: list[Board], at: datetime | None = None) -> Board | None:
    """The one that readers see first: the official result, unless another test phase has begun since."""
    current = pick_default(boards, at)
    if current is None or current.phase.kind == Phase.Kind.TEST:
        return current
    published = [board for board in boards if board.phase.published and board.phase.kind != Phase.Kind.POST]
    official = [board for board in published if board.phase.kind == Phase.Kind.TEST]
    if current.phase.kind == Phase.Kind.POST:
        official = official or published
    return official[-1] if official else current


def invalidate_and_refresh(boards: Iterable[Board]) -> None:
    """Outdate all that is cached for these boards, and have their statistics brought up to date."""
    for board in boards:
        invalidate(board)
        queue_statistics(board)


def queue_statistics(board: Board, due: datetime | None = None) -> None:
    queue.enqueue(RefreshStatistics(board.pk), board.pk, board.challenge, due=due)


def queue_overall_statistics(ranking: OverallRanking, phase: Phase) -> None:
    if ranking.by == OverallRanking.By.MEAN:
        queue.enqueue(RefreshOverall(ranking.pk, phase.pk), f"{ranking.pk}/{phase.pk}", ranking.challenge)


def invalidate(board: Board) -> None:
    board.version = random_id()
    Board.objects.filter(pk=board.pk).update(version=board.version)


def invalidate_all(challenge: Challenge) -> None:
    for board in Board.objects.filter(track__challenge=challenge):
        invalidate(board)
