"""An overall ranking in one phase, as one viewer gets it. It shows nothing that its tracks' boards hide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.http import Http404

from leaderboard.models import Board
from leaderboard.models.overall import OverallRanking
from leaderboard.services import boards
from leaderboard.services.access.lookups import Pick
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility, Viewer
from leaderboard.services.results import ranking
from leaderboard.services.results.metrics import describe_ranking_metric
from leaderboard.services.results.overall_ranking import (
    OverallPlace,
    combine,
    get_basis,
    get_scale,
    list_phases,
)
from leaderboard.services.results.rank_statistics import TOP, RankTests, StoredStatistics, pair_key, view_name
from scoring.statistics import Interval, RankRange


@dataclass(frozen=True)
class TrackScore:
    entry: str
    score: float | None
    rank: int | None


@dataclass(frozen=True)
class OverallRow:
    rank: int | None
    team: str
    score: float | None
    baseline: bool
    own: bool
    unranked: bool
    """Its team was left unranked, for having no system paper."""
    tracks: dict[str, TrackScore]
    """By short name, for the tracks that the team has entered."""
    interval: Interval | None
    rank_range: RankRange | None
    p_value_to_next: float | None
    """Of the paired test against the row below, without correction."""


class OverallTable:
    def __init__(
        self,
        viewer: Viewer,
        ranking: OverallRanking,
        own_boards: Sequence[Board],
        part: str | None = None,
        naming: Viewer | None = None,
    ) -> None:
        """Teams have the names that `naming` sees, if that is not the viewer."""
        self._naming = BoardAccess(naming or viewer, own_boards[0])
        self.ranking, self.boards, self.phase = ranking, own_boards, own_boards[0].phase
        self.accesses = [BoardAccess(viewer, board, part) for board in own_boards]
        self.access = self.accesses[0]
        self.scale = get_scale(ranking, own_boards)
        self.weights = [term.weight for term in ranking.terms.all()]

    @classmethod
    def find(
        cls, viewer: Viewer, slug: str, phase: str | None, part: str | None, pick: Pick
    ) -> "OverallTable":
        """Without a `phase`, in the one that `pick` gives of its first track's."""
        found = viewer.challenge.overall_rankings.filter(slug=slug).prefetch_related("terms").first()
        phases = list_phases(found, boards.list_for_page(viewer.challenge)) if found else {}
        firsts = [own[0] for own in phases.values()]
        first = next((b for b in firsts if b.phase.slug == phase), None) if phase else pick(firsts, None)
        if found is None or first is None:
            raise Http404
        return cls(viewer, found, phases[first.phase], part)

    @cached_property
    def visibility(self) -> ScoreVisibility:
        """That of the track which shows least."""
        return min((access.visibility for access in self.accesses), key=list(ScoreVisibility).index)

    @property
    def is_mean(self) -> bool:
        return self.ranking.by == OverallRanking.By.MEAN

    @property
    def score_title(self) -> str:
        return ("Weighted mean" if len(set(self.weights)) > 1 else "Mean") + ("" if self.is_mean else " rank")

    @property
    def part_name(self) -> str:
        return self.access.part if any(board.test_set.private_share for board in self.boards) else "all"

    @property
    def caption(self) -> str:
        part = (
            "the whole test sets"
            if self.part_name == "all"
            else f"the {self.part_name} part of the test sets"
        )
        whose = "each team's" if self.visibility is ScoreVisibility.ALL else "your team's"
        weights = f" The weights are {', '.join(f'{w:g}' for w in self.weights)}." * (
            len(set(self.weights)) > 1
        )
        return (
            f"{self.score_title} over {whose} counting entry in each track, on {part}.{weights} "
            "A team that lacks a track has no rank."
        )

    @property
    def block_title(self) -> str:
        sizes = [board.current.sizes[self.access.part] for board in self.boards]
        return " and ".join(dict.fromkeys(size.get("block_title", size["block"]) for size in sizes))

    @property
    def test(self) -> str:
        tests = {describe_ranking_metric(board).test for board in self.boards}
        return "bootstrap" if "bootstrap" in tests else "randomization"

    @cached_property
    def _places(self) -> list[OverallPlace]:
        if self.visibility is ScoreVisibility.NONE:
            return []
        ranking.load((board, self.access.part) for board in self.boards)
        return combine(
            self.ranking, self.boards, [ranking.visible(a, every_entry=False) for a in self.accesses]
        )

    @cached_property
    def _stored(self) -> tuple[StoredStatistics, dict[str, float]]:
        rows = self.ranking.statistics.filter(phase=self.phase)
        if row := rows.filter(basis=get_basis(self.ranking, self.boards, self.access.part)).first():
            return StoredStatistics(row.intervals, row.rankings), row.p_values
        if rows.exists():  # An earlier version of the library computed them.
            with transaction.atomic():
                boards.queue_overall_statistics(self.ranking, self.phase)
        return StoredStatistics(), {}

    @cached_property
    def tests(self) -> RankTests:
        members = [each.member for each in self._places[:TOP] if each.rank and self.is_mean]
        view = view_name(False, self.access.previews_final)
        return RankTests(self._stored[0], view, members, self.visibility is ScoreVisibility.ALL)

    @cached_property
    def rows(self) -> list[OverallRow]:
        following = [*self._places[1:], None]
        return [self._row(*pair) for pair in zip(self._places, following, strict=False)]

    @property
    def leaders(self) -> list[OverallRow]:
        return [self.rows[place] for place in self.tests.leading_places]

    def _row(self, place: OverallPlace, following: OverallPlace | None) -> OverallRow:
        # A team that sees only its own scores cannot know a rank, or what is made of ranks.
        sees_ranks = self.visibility is ScoreVisibility.ALL
        entries = [entry for entry in place.entries if entry]
        author, tested = entries[0].author, self.tests.ranges
        is_tested = following is not None and following.member in tested
        return OverallRow(
            rank=place.rank if sees_ranks else None,
            team=self._naming.team_name(author),
            score=place.score if sees_ranks or self.is_mean else None,
            baseline=author.baseline,
            own=self.access.viewer.owns(author.team_id),
            unranked=entries[0].unranked,
            tracks={
                board.track.slug: TrackScore(entry.public_id, entry.score, rank if sees_ranks else None)
                for board, entry, rank in zip(self.boards, place.entries, place.track_ranks, strict=True)
                if entry
            },
            interval=self._stored[0].interval(place.member) if place.rank and self.is_mean else None,
            rank_range=tested.get(place.member),
            p_value_to_next=self._stored[1].get(pair_key(place.member, following.member))
            if following and is_tested
            else None,
        )
