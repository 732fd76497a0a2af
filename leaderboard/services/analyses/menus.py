"""The analyses that apply to a board's gold, and which of them a viewer may have."""

from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from django.utils import timezone

from leaderboard.models import Job
from leaderboard.services import boards
from leaderboard.services.access.visibility import BoardAccess, ScoreVisibility
from leaderboard.services.analyses import answers, ledger
from leaderboard.services.analyses.orders import Order, Subject
from leaderboard.services.analyses.roster import Candidate, Roster, best_of_teams
from leaderboard.services.errors import Forbidden, Unavailable
from leaderboard.services.gold import downloads
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import (
    ListAnalyses,
)
from leaderboard.services.results import ranking

RETRY = timedelta(minutes=2)


class Field(msgspec.Struct, frozen=True):
    """The library's `Parameter`, which cannot be imported without pandas."""

    name: str
    title: str
    kind: str
    choices: dict[str, str]
    low: int
    high: int


class Offer(msgspec.Struct, frozen=True):
    name: str
    title: str
    caption: str
    fields: list[Field]
    item_level: bool
    holds_text: bool
    slow: bool
    overview: bool
    """It covers all of the phase's tracks."""
    fewest_entries: int


class Default(NamedTuple):
    """Which entries an analysis reads unless some are chosen. No other entry outdates its answer."""

    per_team: bool = False
    most: int | None = None


ABOUT_THE_DATA = ("ontology", "corpus", "corpus_by_topic", "dictionaries")
SCORES_ONLY = ("results", "precision_recall", "over_time", "tracks", "by_role")
"""These read no file, so they can take many more entries."""
DEFAULTS = {
    **dict.fromkeys(ABOUT_THE_DATA, Default(most=0)),
    **dict.fromkeys(("confusion", "dialogues"), Default(most=1)),
    **dict.fromkeys(("by_field", "by_position"), Default(per_team=True, most=4)),
    **dict.fromkeys(("breakdown", "error_types", "turn_offsets"), Default(per_team=True)),
    **dict.fromkeys(("likely_label_errors", "tracks"), Default(per_team=True)),
}


class Menu:
    """A worker lists the offers once per gold, so `offers` is empty until `ready`."""

    def __init__(self, access: BoardAccess) -> None:
        self.access = access
        self.roster = Roster(access)

    @cached_property
    def tracks(self) -> list[BoardAccess]:
        """The phase's boards that have entries, and on which the viewer sees every team's scores."""
        viewer, part = self.access.viewer, self.access.part
        of_phase = boards.for_challenge(viewer.challenge).filter(phase=self.access.board.phase_id)
        sights = [BoardAccess(viewer, board, part) for board in of_phase]
        return [
            access for access in sights if access.scope is ScoreVisibility.ALL and ranking.visible(access)
        ]

    @cached_property
    def order(self) -> Order:
        return Order("menu", [Subject.of(access) for access in (self.access, *self.tracks)])

    @cached_property
    def job(self) -> Job | None:
        """None while the viewer sees no scores: even sample sizes say something about the gold."""
        if not self.roster.candidates:
            return None
        known = queue.latest(ListAnalyses, self.order.key)
        if known and not (ledger.stopped(known) and known.created < timezone.now() - RETRY):
            return known
        return ledger.start(ListAnalyses, self.order, self.access.viewer)[0]

    @property
    def ready(self) -> bool:
        return self.job is not None and self.job.state == Job.State.DONE

    @property
    def failure(self) -> str:
        return ledger.failure(self.job)

    def check(self) -> None:
        if self.job is None:
            raise Forbidden("There are no scores here that you may see.")
        if not self.ready:
            raise Unavailable(self.failure or "This track's analyses are being prepared. Ask again shortly.")

    @cached_property
    def offers(self) -> dict[str, Offer]:
        if self.job is None or not self.ready:
            return {}
        return {offer.name: offer for offer in answers.read(self.job, answers.DATA, list[Offer])}

    @cached_property
    def sees_labels(self) -> bool:
        return self.access.sees_labels

    def candidates(self, offer: Offer) -> list[Candidate]:
        """The entries that this analysis may read for this viewer."""
        every = self.roster.candidates.values()
        return [each for each in every if not offer.holds_text or self.roster.sees_predictions(each)]

    def forbidden(self, offer: Offer) -> str:
        """Why the viewer may not have this, if so."""
        access = self.access
        if offer.item_level and not self.sees_labels:
            return "This opens once the organizers release the test labels to you."
        if offer.name == "likely_label_errors" and not access.sees_entry_files:
            return "This opens once the organizers release the teams' entries to you."
        if offer.holds_text and not self.candidates(offer):
            return "You can read other teams' predictions once the organizers release their entries to you."
        if offer.name in ("ontology", "dictionaries") and not (
            access.viewer.has_data_access or self.sees_labels
        ):
            return "This is for teams that have accepted the data licence."
        if offer.name in ("corpus", "corpus_by_topic") and not access.viewer.organizer and self._counts_gold:
            return "This is for the organizers."
        return ""

    @cached_property
    def _counts_gold(self) -> bool:
        board = self.access.board
        files = [file.sha256 for file in (board.current.train, board.track.dev) if file]
        return not downloads.secret_hashes(board).isdisjoint(files)

    def lacking(self, offer: Offer) -> str:
        """Why there is nothing to work out yet, if so."""
        if len(self.candidates(offer)) < offer.fewest_entries:
            return f"This needs at least {offer.fewest_entries} entries whose scores you can see."
        rivals = (each for each in self.roster.competing if not each.member.baseline)
        if offer.name == "over_time" and len(set(map(self.roster.received, rivals))) < 2:
            return "This needs entries from at least two days."
        if offer.name == "likely_label_errors" and len(best_of_teams(list(rivals))) < offer.fewest_entries:
            return f"This needs entries from at least {offer.fewest_entries} teams."
        return ""

    def listed(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "title": offer.title, "caption": offer.caption}
            | {"unavailable": self.forbidden(offer) or self.lacking(offer)}
            for name, offer in self.offers.items()
        ]
