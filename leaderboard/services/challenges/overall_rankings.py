"""Making, changing and deleting overall rankings."""

from collections.abc import Mapping

from django.db import transaction

from leaderboard.models import Board, Phase, Track, User
from leaderboard.models.overall import OverallRanking, OverallTrack
from leaderboard.services import audit, boards, editing
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.results import overall_ranking

MAX_WEIGHT = 10**6


@transaction.atomic
def save(
    ranking: OverallRanking, values: editing.Values, weights: Mapping[Track, float], by: User | None
) -> None:
    challenge = ranking.challenge
    challenge.lock()
    if len(weights) < 2:
        raise UserError("An overall ranking needs two tracks or more.")
    if not all(0 < weight <= MAX_WEIGHT for weight in weights.values()):
        raise UserError(f"Each weight must be above 0, and at most {MAX_WEIGHT:,}.")
    others = challenge.overall_rankings.all()
    terms = [OverallTrack(track=track, weight=weight) for track, weight in weights.items()]
    if ranking.pk:
        ranking = editing.reload(ranking, values)
        changes = editing.apply(ranking, editing.with_slug(ranking, others, values))
        before, after = (list(map(str, each)) for each in (ranking.terms.all(), terms))
        changes |= {"tracks": (before, after)} if before != after else {}
        if changes.keys() - {"title", "slug"}:
            _check_unpublished(ranking)
        editing.record(challenge, by, f"the overall ranking “{ranking}”", changes)
        ranking.terms.all().delete()
    else:
        editing.apply(ranking, {**values, "slug": editing.free_slug(others, values)})
        audit.record(challenge, by, f"Added the overall ranking “{ranking}”: {', '.join(map(str, terms))}")
    ranking.save()
    ranking.terms.set(terms, bulk=False)
    for phase, own in _list_phases(ranking).items():
        if overall_ranking.get_scale(ranking, own) is None:
            raise UserError(
                f"“{ranking}” cannot be a mean: higher is better in some of its tracks, and lower in others. "
                "Combine the ranks instead."
            )
        boards.queue_overall_statistics(ranking, phase)


def _list_phases(ranking: OverallRanking) -> Mapping[Phase, list[Board]]:
    return overall_ranking.list_phases(ranking, boards.fetch(boards.for_challenge(ranking.challenge)))


def _check_unpublished(ranking: OverallRanking) -> None:
    if any(phase.published and phase.kind == Phase.Kind.TEST for phase in _list_phases(ranking)):
        raise Conflict(
            f"“{ranking}” is published, and so frozen. Retract the results first, or add another ranking."
        )


@transaction.atomic
def delete(ranking: OverallRanking, by: User | None) -> None:
    ranking.challenge.lock()
    _check_unpublished(ranking)
    audit.record(ranking.challenge, by, f"Deleted the overall ranking “{ranking}”")
    ranking.delete()
