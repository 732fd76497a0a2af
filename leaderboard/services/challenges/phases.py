"""A phase's settings. Secrecy belongs to the test set, so some change together with those of other phases."""

import math
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from leaderboard.models import Challenge, Entry, Phase, TestSet, User
from leaderboard.services import audit, boards, editing
from leaderboard.services.access import leak_checks
from leaderboard.services.challenges.gold_plan import GoldPlan
from leaderboard.services.challenges.snapshot import Outdated, retrying
from leaderboard.services.editing import Changes, Values
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.results import publishing

DEFAULT_PRIVATE_SHARE = 0.5


def propose_private_share(kind: str | None, scores: str | None) -> float:
    """For a phase without entries. Each visible score tells a little of the labels that it comes from."""
    return DEFAULT_PRIVATE_SHARE if kind == Phase.Kind.TEST and scores != Phase.Scores.HIDDEN else 0


def has_entries(phase: Phase) -> bool:
    return Entry.objects.filter(board__phase=phase).exists()


def get_private_share(phase: Phase) -> float:
    """A phase that names none still has that of the items which it shares with another."""
    return phase.boards.aggregate(share=Max("test_set__private_share"))["share"] or phase.private_share


def pick_main(phases: Iterable[Phase]) -> Phase | None:
    """The one that an organizer most likely means: of those begun, the latest test phase, if there is one."""
    listed, kinds = list(phases), [Phase.Kind.POST, Phase.Kind.DEVELOPMENT, Phase.Kind.TEST]
    begun = [phase for phase in listed if phase.state != "upcoming"]
    # A post-challenge phase may have a date that has passed, and still wait for the results.
    if all(phase.kind == Phase.Kind.POST for phase in begun):
        return next(
            (phase for phase in listed if phase.kind != Phase.Kind.POST), listed[-1] if listed else None
        )
    return max(begun, key=lambda phase: (kinds.index(Phase.Kind(phase.kind)), phase.opens))


@transaction.atomic
def create(challenge: Challenge, values: Values, by: User | None) -> Phase:
    challenge.lock()
    phase = Phase(challenge=challenge)
    editing.apply(phase, {**_opening(values), "slug": editing.free_slug(challenge.phases.all(), values)})
    _check_dates(phase)
    phase.save()
    audit.record(challenge, by, f"Added the phase “{phase}”, with scores set to {phase.scores}")
    return phase


def update(phase: Phase, values: Values, by: User | None) -> list[Phase]:
    """Returns the other phases that changed with it."""
    return retrying(lambda: _update(phase, values, _plan_split(phase, values), by))


def _plan_split(phase: Phase, values: Values) -> GoldPlan | None:
    """A new split takes a while to draw, so that is done before the transaction."""
    phase = phase.challenge.phases.filter(pk=phase.pk).first() or phase
    share = values.get("private_share")
    if share is None or phase.final or math.isclose(share, get_private_share(phase)):
        return None
    plan = GoldPlan(phase.challenge)
    for test_set in _list_test_sets(phase).exclude(private_share=share):
        try:
            plan.split(test_set, share)
        except Conflict as error:
            raise Conflict(f"{error} If all are baselines, delete those first under Entries.") from error
    return plan


def _list_test_sets(phase: Phase) -> QuerySet[TestSet]:
    return TestSet.objects.filter(boards__phase__in=publishing.linked_phases(phase)).distinct()


@transaction.atomic
def _update(phase: Phase, values: Values, split: GoldPlan | None, by: User | None) -> list[Phase]:
    challenge = phase.challenge
    (split or challenge).lock()
    phase = editing.reload(phase, values)
    values = editing.with_slug(phase, challenge.phases.all(), _opening(values))
    if math.isclose(values.get("private_share", 0), get_private_share(phase)):
        values.pop("private_share", None)
    elif "private_share" in values:
        phase.private_share = get_private_share(phase)
    changes = editing.apply(phase, values)
    if "closes" in changes:  # A new deadline replaces the closing by a retraction.
        changes |= editing.apply(phase, {"retracted": None})
    _refuse_frozen(phase, changes)
    _check_dates(phase)
    phase.save()
    editing.record(challenge, by, f"the phase “{phase}”", changes)

    others = []
    if "scores" in changes:
        others += _spread_scores(phase, changes["scores"][0], by)
    if "private_share" in changes:
        others += _spread_split(phase, split, by)
    leak_checks.check(challenge)
    boards.invalidate_and_refresh(boards.for_challenge(challenge))
    return list(dict.fromkeys(others))


@transaction.atomic
def reopen(phase: Phase, by: User | None) -> None:
    """After a retraction, let its own deadline and extensions hold again. Teams' choices stay fixed."""
    challenge = phase.challenge
    challenge.lock()
    phase.refresh_from_db()
    if phase.final or not phase.retracted:
        raise Conflict("Only a phase whose results are retracted can be reopened.")
    phase.retracted = None
    phase.save(update_fields=["retracted"])
    leak_checks.check(challenge)
    audit.record(challenge, by, f"Reopened “{phase}” after its results were retracted")


def _opening(values: Values) -> Values:
    """An opening time that is left empty is now."""
    return {**values, "opens": timezone.now()} if values.get("opens", True) is None else values


def _check_dates(phase: Phase) -> None:
    if phase.closes and phase.closes <= phase.opens:
        raise UserError("The phase would close before it opens.")


def _refuse_frozen(phase: Phase, changes: Changes) -> None:
    if phase.final and changes.keys() - {"title", "slug"}:
        raise Conflict("The results of this phase are published, and so frozen. Retract them first.")
    if "kind" in changes and has_entries(phase):
        raise Conflict("This phase has entries, so its kind cannot change. Add another phase instead.")


def _spread_scores(phase: Phase, before: str, by: User | None) -> list[Phase]:
    others = list(
        publishing.linked_phases(phase).filter(published=None, publishing=False).exclude(pk=phase.pk)
    )
    _remember_shown(phase, before)
    for other in others:
        _remember_shown(other, other.scores)
        _change_too(other, {"scores": phase.scores}, by)
    return others


def _remember_shown(phase: Phase, setting: str) -> None:
    """Hiding a score does not make its team forget it, so withdrawing that entry must refund nothing."""
    if setting != Phase.Scores.HIDDEN:
        Entry.objects.filter(board__phase=phase, number__isnull=False).update(score_shown=True)


def _spread_split(phase: Phase, split: GoldPlan | None, by: User | None) -> list[Phase]:
    if split is None:
        raise Outdated("The private part changed while this was checked. Save it again.")
    split.save(None)
    sharing = Phase.objects.filter(boards__test_set__in=_list_test_sets(phase))
    others = list(sharing.exclude(pk=phase.pk).distinct())
    for other in others:
        _change_too(other, {"private_share": phase.private_share}, by)
    return others


def _change_too(phase: Phase, values: Values, by: User | None) -> None:
    changes = editing.apply(phase, values)
    phase.save()
    editing.record(phase.challenge, by, f"the phase “{phase}”, which scores the same items", changes)
