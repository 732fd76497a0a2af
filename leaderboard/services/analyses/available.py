"""The analyses that suit a board's gold, and which of them a viewer may have."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from leaderboard.models import Gold
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.analyses.entries import VisibleEntries
from leaderboard.services.analyses.spec import EntrySpec
from leaderboard.services.errors import Forbidden
from leaderboard.services.gold import downloads, loading, release
from leaderboard.services.results import ranking

if TYPE_CHECKING:
    from scoring.analyses import Analysis, Parameter

PAGE_PARAMETERS = ("phase", "part")
"""A field of the gold with such a name is no filter, since every page's address uses it."""


class AnalysisInfo(NamedTuple):
    """An analysis in the words of one task, with the choices that its gold offers."""

    analysis: "Analysis[Any]"
    title: str
    caption: str
    parameters: Sequence["Parameter"]
    overview: bool
    """It covers all of the phase's tracks."""


class AvailableAnalyses:
    def __init__(self, access: BoardAccess) -> None:
        self.access = access
        self.entries = VisibleEntries(access)

    def check(self) -> None:
        if not self.entries.all:
            raise Forbidden("There are no scores here that you may see.")

    @cached_property
    def tracks(self) -> list[BoardAccess]:
        """The phase's boards that have entries, and on which the viewer sees every team's scores."""
        viewer, part = self.access.viewer, self.access.part
        of_phase = boards.for_challenge(viewer.challenge).filter(phase=self.access.board.phase_id)
        every = (BoardAccess(viewer, board, part) for board in of_phase)
        return [each for each in every if each.visibility is ScoreVisibility.ALL and ranking.visible(each)]

    def _list_fitting(self, tracks: Sequence[BoardAccess], *, overview: bool) -> dict[str, AnalysisInfo]:
        """Empty while the viewer sees no scores: even sample sizes say something about the gold."""
        if not tracks or not self.entries.all:
            return {}
        golds = tuple(
            (each.board.current, each.part, each.board.metric, each.board.track.block) for each in tracks
        )
        identity = tuple((gold.layout_id, gold.created) for gold, *_ in golds)
        return _list_fitting(golds, overview, self.access.viewer.organizer, identity)

    @cached_property
    def of_track(self) -> dict[str, AnalysisInfo]:
        return self._list_fitting([self.access], overview=False)

    @cached_property
    def all(self) -> dict[str, AnalysisInfo]:
        return self.of_track | self._list_fitting(self.tracks, overview=True)

    def get(self, name: str) -> AnalysisInfo | None:
        return self.of_track.get(name) or self.all.get(name)

    @cached_property
    def sees_labels(self) -> bool:
        return self.access.sees_labels

    def readable(self, analysis: "Analysis[Any]") -> list[EntrySpec]:
        """The entries that this analysis may read for this viewer."""
        return [e for e in self.entries.all if not analysis.holds_text or self.entries.sees_predictions(e.id)]

    def forbidden(self, analysis: "Analysis[Any]") -> str:
        """Why the viewer may not have this, if so."""
        access, reveals = self.access, analysis.reveals
        if analysis.item_level and not self.sees_labels:
            return "This opens once the organizers release the test labels to you."
        if reveals == "predictions" and not access.sees_entry_files:
            return "This opens once the organizers release the teams' entries to you."
        if not self.readable(analysis):
            return "You can read other teams' predictions once the organizers release their entries to you."
        if reveals == "data" and not (access.viewer.has_data_access or self.sees_labels):
            return "This is for teams that have accepted the data licence."
        if reveals == "training" and not access.viewer.organizer and self._trains_on_gold:
            return "This is for the organizers."
        return ""

    @cached_property
    def _trains_on_gold(self) -> bool:
        board = self.access.board
        files = [file.sha256 for file in (board.current.train, board.track.dev) if file]
        return not downloads.find_secret_hashes(board).isdisjoint(files)

    def lacking(self, analysis: "Analysis[Any]") -> str:
        """Why there is nothing to work out yet, if so. A pair may be off the board; teams and days not."""
        entries, needs = self.readable(analysis), analysis.needs
        return needs.shortfall(self.entries.competing(entries) if needs.teams or needs.dates else entries)

    def unavailable(self, analysis: "Analysis[Any]") -> str:
        return self.forbidden(analysis) or self.lacking(analysis)


@lru_cache(maxsize=64)
def _list_fitting(
    golds: Sequence[tuple[Gold, str, str, str]], overview: bool, private_columns: bool, _identity: object
) -> dict[str, AnalysisInfo]:
    from scoring.analyses import OVERVIEWS, Study, analyses_of

    studies = []
    for gold, part, metric, block in golds:
        full = loading.open_gold(gold).parts[part].test_set
        seen = full if private_columns else release.without_private_columns(full, block)
        studies.append(Study.of_gold(seen, metric))
    subject: Any = studies if overview else studies[0]
    task = studies[0].task
    return {
        name: AnalysisInfo(
            analysis,
            *analysis.describe(task.words),
            [each for each in analysis.parameters(subject) if each.name not in PAGE_PARAMETERS],
            overview,
        )
        for name, analysis in (OVERVIEWS if overview else analyses_of(task)).items()
        if analysis.fits(subject)
    }
