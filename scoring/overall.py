"""One ranking from several tracks: by the mean of the teams' scores, or of their ranks."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from scoring.ranking import Score, ranked, ranks
from scoring.scales import Scale

K = TypeVar("K", bound=Hashable)
MEAN_RANK = Scale(lower_is_better=True, bounds=(1, math.inf), decimals=2)


@dataclass(frozen=True)
class OverallScore(Generic[K]):
    rank: int | None
    team: K
    score: Score
    track_ranks: Sequence[int | None]


def combine(
    tracks: Sequence[Mapping[K, Score]],
    lower_is_better: Sequence[bool],
    *,
    weights: Sequence[float] | None = None,
    by: str = "mean",
) -> list[OverallScore[K]]:
    """Best first. Teams that lack a score in some track follow without one, by their mean rank elsewhere."""
    weights = weights or [1.0] * len(tracks)
    teams = list(dict.fromkeys(team for track in tracks for team in track))
    scores = [[track.get(team) for team in teams] for track in tracks]
    places = [ranks(own, lower_is_better=lower) for own, lower in zip(scores, lower_is_better, strict=True)]
    track_ranks = dict(zip(teams, zip(*places, strict=True), strict=True))
    values = dict(zip(teams, zip(*scores, strict=True), strict=True)) if by == "mean" else track_ranks
    totals = {team: None if None in track_ranks[team] else _mean(values[team], weights) for team in teams}
    teams.sort(
        key=lambda team: (_mean(track_ranks[team], weights) or math.inf, track_ranks[team].count(None))
    )
    order = ranked(teams, totals.__getitem__, lower_is_better=by == "rank" or lower_is_better[0])
    return [OverallScore(rank, team, totals[team], track_ranks[team]) for rank, team in order]


def _mean(values: Sequence[Score], weights: Sequence[float]) -> Score:
    """Over those that are defined."""
    given = [(value, weight) for value, weight in zip(values, weights, strict=True) if value is not None]
    return math.fsum(v * w for v, w in given) / math.fsum(w for _, w in given) if given else None
