"""The teams of an overall ranking in order, before any viewer's limits are applied."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from leaderboard.models import Board, Phase
from leaderboard.models.overall import OverallRanking
from leaderboard.services.results import significance
from leaderboard.services.results.metrics import describe_ranking_metric
from leaderboard.services.results.ranking import RankedEntry
from scoring import overall
from scoring.problems import InputError
from scoring.scales import Scale
from scoring.statistics import mean_scale


def list_phases(ranking: OverallRanking, every_board: Sequence[Board]) -> dict[Phase, list[Board]]:
    """The phases in which all its tracks have a board, with those boards in the order of its terms."""
    tracks = [term.track_id for term in ranking.terms.all()]
    found = {(board.phase, board.track_id): board for board in every_board}
    phases = sorted({phase for phase, _ in found}, key=lambda phase: (phase.opens, phase.pk))
    return {
        phase: [found[phase, track] for track in tracks]
        for phase in phases
        if tracks and all((phase, track) in found for track in tracks)
    }


def get_basis(ranking: OverallRanking, own_boards: Sequence[Board], part: str) -> str:
    terms = [(term.track_id, term.weight) for term in ranking.terms.all()]
    bases = [significance.basis(board, part) for board in own_boards]
    return hashlib.sha256(repr((terms, bases)).encode()).hexdigest()


def get_scale(ranking: OverallRanking, own_boards: Sequence[Board]) -> Scale | None:
    """None if the tracks' metrics have come to differ in direction, so that they have no mean."""
    if ranking.by == OverallRanking.By.RANK:
        return overall.MEAN_RANK
    scales = [describe_ranking_metric(board).scale for board in own_boards]
    try:
        return mean_scale(scales, [term.weight for term in ranking.terms.all()])
    except InputError:
        return None


@dataclass(frozen=True)
class OverallPlace:
    """One team, or one baseline, before its name is chosen."""

    rank: int | None
    score: float | None
    entries: list[RankedEntry | None]
    track_ranks: Sequence[int | None]

    @property
    def member(self) -> str:
        return "+".join(str(entry.result_id) for entry in self.entries if entry)


def combine(
    ranking: OverallRanking, own_boards: Sequence[Board], best: Sequence[Sequence[RankedEntry]]
) -> list[OverallPlace]:
    """From each team's best entry on each board."""
    tracks = [{e.author.competitor: e for e in entries} for entries in best]
    has_mean = get_scale(ranking, own_boards) is not None
    found = overall.combine(
        [{team: entry.score for team, entry in track.items()} for track in tracks],
        [describe_ranking_metric(board).lower_is_better for board in own_boards],
        weights=[term.weight for term in ranking.terms.all()],
        by=ranking.by,
    )
    return [
        OverallPlace(
            row.rank if has_mean else None,
            row.score if has_mean else None,
            [track.get(row.team) for track in tracks],
            row.track_ranks,
        )
        for row in found
    ]
