"""The official result: publishing it, retracting it, and releasing labels and files."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from leaderboard.models import Board, Challenge, Entry, Phase, Release, Team, TestSet, User
from leaderboard.services import audit, boards, editing
from leaderboard.services.errors import Conflict
from leaderboard.services.results import final_entries


def linked_phases(phase: Phase) -> QuerySet[Phase]:
    """This phase and all that are tied to it by shared items. They are published, or retracted, as one."""
    found: set[int] = set()
    reached = {phase.pk}
    while phase.kind != Phase.Kind.POST and reached != found:
        found = reached
        sharing = Phase.objects.filter(boards__test_set__boards__phase__in=found).exclude(
            kind=Phase.Kind.POST
        )
        reached = found | set(sharing.values_list("pk", flat=True))
    return Phase.objects.filter(pk__in=reached)


@transaction.atomic
def publish(phase: Phase, by: User | None, *, needs_paper: bool = False) -> None:
    """Take no more entries, and publish as soon as all those received have their results."""
    phase.challenge.lock()
    for each in linked_phases(phase).filter(published=None):
        each.publishing = True
        each.save(update_fields=["publishing"])
        audit.record(phase.challenge, by, f"Closed “{each}” and asked to publish its results")
        if needs_paper:
            _leave_unranked(each, by)
    publish_if_ready(phase.challenge)


def list_without_paper(phases: Iterable[Phase]) -> QuerySet[Team]:
    """The teams that have entered these phases, and have no system paper."""
    entries = Entry.objects.filter(
        board__phase__in=phases, status__in=Entry.ACCEPTED, baseline=False
    ).eligible()
    return Team.objects.filter(paper_url="", pk__in=entries.values("team"))


def _leave_unranked(phase: Phase, by: User | None) -> None:
    """They are fixed now, so a link that is added or removed later moves no published rank."""
    if teams := list(list_without_paper([phase])):
        phase.unranked_teams.set(teams)
        boards.invalidate_and_refresh(boards.with_related().filter(phase=phase))
        names = ", ".join(f"“{team}”" for team in teams)
        audit.record(phase.challenge, by, f"Left unranked in “{phase}”, for having no system paper: {names}")


def publish_if_ready(challenge: Challenge) -> None:
    """Publish the phases that have nothing left to wait for. The caller holds the lock."""
    for phase in challenge.phases.filter(publishing=True):
        tied = Board.objects.filter(phase__in=linked_phases(phase))
        waiting = Entry.objects.filter(board__in=tied, status__in=Entry.WAITING)
        if waiting.exists() or tied.filter(next_gold__isnull=False).exists():
            continue
        for board in boards.with_related().filter(phase=phase):
            _freeze(board)
        phase.publishing, phase.published = False, timezone.now()
        phase.first_published = phase.first_published or phase.published
        phase.save(update_fields=["publishing", "published", "first_published"])
        boards.invalidate_and_refresh(boards.for_challenge(challenge))
        audit.record(challenge, None, f"The results of “{phase}” are published")


def _freeze(board: Board) -> None:
    final_entries.official(board).update(official=True)
    Board.objects.filter(pk=board.pk).update(official_metric=board.metric)


@transaction.atomic
def retract(phase: Phase, by: User | None) -> None:
    """Hide the results again, and with them anything released, to fix a fault.

    The phase stays closed, and its deadline and extensions are kept for when an organizer reopens it.
    """
    challenge = phase.challenge
    challenge.lock()
    for each in linked_phases(phase):
        if each.published:
            each.first_published, each.retracted = each.first_published or each.published, timezone.now()
            Entry.objects.filter(board__phase=each).update(official=False, score_shown=True)
            audit.record(challenge, by, f"Retracted the results of “{each}”, which stays closed")
        elif each.publishing:
            audit.record(challenge, by, f"Cancelled publishing the results of “{each}”")
        each.publishing, each.published = False, None
        each.save()
        each.unranked_teams.clear()
        each.boards.update(official_metric="")
    boards.invalidate_and_refresh(boards.for_challenge(challenge))


@transaction.atomic
def release(test_set: TestSet, by: User | None, *, labels: str, entries: str) -> None:
    test_set.challenge.lock()
    editing.reload(test_set, {"labels_released": labels, "entries_released": entries})
    sharing = list(boards.with_related().filter(test_set=test_set))
    if {labels, entries} != {Release.NOBODY} and boards.is_embargoed(sharing[0]):
        hiding = next(b for b in sharing if b.phase.awaits_results)
        raise Conflict(
            f"“{hiding}” scores these items and has not published its results. Publish them first."
        )
    TestSet.objects.filter(pk=test_set.pk).update(labels_released=labels, entries_released=entries)
    test_set.refresh_from_db()
    boards.invalidate_and_refresh(sharing)
    names = ", ".join(f"“{board}”" for board in sharing)
    audit.record(
        test_set.challenge,
        by,
        f"Released the labels of {names} to {labels}, and the entry files to {entries}",
    )
