"""The `[[overall]]` sections of a bundle."""

from collections.abc import Mapping, Sequence

from leaderboard.models import Challenge, Track, User
from leaderboard.models.overall import OverallRanking
from leaderboard.services.bundles import schema
from leaderboard.services.challenges import overall_rankings
from leaderboard.services.errors import UserError


def load(
    challenge: Challenge, sections: Sequence[schema.Overall], tracks: Mapping[str, Track], by: User | None
) -> None:
    for each in sections:
        where, weights = f"The overall ranking {each.slug!r}", each.weights or [1.0] * len(each.tracks)
        if unknown := [name for name in each.tracks if name not in tracks]:
            raise UserError(
                f"{where} has no track {unknown[0]!r} to combine. Choose from: {', '.join(tracks)}."
            )
        if len(set(each.tracks)) < len(each.tracks):
            raise UserError(f"{where} names a track twice. Give it a greater weight instead.")
        if len(weights) != len(each.tracks):
            raise UserError(f"{where} needs one weight for each of its {len(each.tracks)} tracks.")
        overall_rankings.save(
            OverallRanking(challenge=challenge),
            {"slug": each.slug, "title": each.title or each.slug, "by": each.by},
            {tracks[name]: weight for name, weight in zip(each.tracks, weights, strict=True)},
            by,
        )


def export(challenge: Challenge) -> list[schema.Overall]:
    return [
        schema.Overall(
            slug=each.slug,
            title=each.title,
            by="rank" if each.by == OverallRanking.By.RANK else "mean",
            tracks=[term.track.slug for term in each.terms.all()],
            weights=[term.weight for term in each.terms.all()],
        )
        for each in challenge.overall_rankings.prefetch_related("terms__track")
    ]
