"""What publishing a phase would take with it, leave out, or wait for."""

from dataclasses import dataclass

from django.db.models import F, Max, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from leaderboard.models import Board, Challenge, Entry, Grant, Phase, Team, TestSet
from leaderboard.services import boards
from leaderboard.services.results import publishing


@dataclass(frozen=True)
class PublishPreview:
    phase: Phase
    boards: list[Board]
    others: list[Phase]
    """They score the same items, so they are published and retracted with it."""
    unfinished: list[Phase]
    """Publishing closes them early."""
    extensions: int
    unscored: int
    running: int
    failed: int
    switching: list[Board]
    unused_gold: list[Board]
    without_paper: list[Team]


def with_unused_gold(found: QuerySet[Board]) -> QuerySet[Board]:
    """The boards whose newest gold has never been in use, and is not about to be."""
    given_up = Max("golds__number", filter=Q(golds__replaced=True), default=0)
    numbered = found.annotate(newest=Max("golds__number"), tried=Greatest("gold__number", given_up))
    return numbered.filter(newest__gt=F("tried"), next_gold=None, phase__published=None)


def get_preview(phase: Phase) -> PublishPreview:
    tied = list(publishing.linked_phases(phase))
    tied_boards = boards.with_related().filter(phase__in=tied)
    entries = Entry.objects.filter(board__phase__in=tied)
    return PublishPreview(
        phase=phase,
        boards=list(tied_boards.filter(phase=phase)),
        others=[each for each in tied if each != phase],
        unfinished=[each for each in tied if each.state in ("open", "upcoming")],
        extensions=Grant.objects.filter(phase__in=tied, closes__gt=timezone.now()).count(),
        unscored=entries.filter(status__in=[Entry.Status.QUEUED, Entry.Status.SCORING]).count(),
        running=entries.filter(status=Entry.Status.RUNNING).count(),
        failed=entries.filter(status=Entry.Status.FAILED, withdrawn=None).count(),
        switching=list(tied_boards.filter(next_gold__isnull=False)),
        unused_gold=list(with_unused_gold(tied_boards)),
        without_paper=list(publishing.list_without_paper(tied)),
    )


def list_test_sets(challenge: Challenge) -> dict[TestSet, list[Board]]:
    found: dict[TestSet, list[Board]] = {}
    for board in boards.list_for_page(challenge):
        found.setdefault(board.test_set, []).append(board)
    return found
