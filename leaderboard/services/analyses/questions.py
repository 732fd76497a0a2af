"""One analysis, asked for by one viewer. Making a `Question` is the check that they may have it."""

from functools import cached_property

from django.http import Http404
from msgspec.structs import replace

from leaderboard.models import Job
from leaderboard.services.analyses import answers, choices, ledger
from leaderboard.services.analyses.menus import SCORES_ONLY, Menu
from leaderboard.services.analyses.orders import ENTRY_PARAMETERS, Given, Member, Order, Subject
from leaderboard.services.analyses.roster import Candidate, Roster
from leaderboard.services.errors import Conflict, Forbidden
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import (
    AnalysisJob,
    RunAnalysis,
    RunLongAnalysis,
)
from scoring.files import File

LONG_ROWS = 2_000_000
"""Reading more predictions than this is long work, whatever is done with them."""


class Question:
    def __init__(self, menu: Menu, name: str, asked: Given) -> None:
        """`asked` may hold other parameters too."""
        menu.check()
        if name not in menu.offers:
            raise Http404
        self.menu, self.access, self.offer = menu, menu.access, menu.offers[name]
        if reason := menu.forbidden(self.offer):
            raise Forbidden(reason)
        if reason := menu.lacking(self.offer):
            raise Conflict(reason)
        self.fields = choices.fields(menu, self.offer)
        self.given = choices.completed(
            menu, self.offer, choices.checked(menu, self.offer, self.fields, asked)
        )
        self.entries, self.note = choices.studied(menu, self.offer, self.given, menu.candidates(self.offer))
        self.started = False
        """Whether this request made the job."""

    @cached_property
    def order(self) -> Order:
        menu, offer = self.menu, self.offer
        if offer.overview:
            return Order(offer.name, [self._track(Roster(access)) for access in menu.tracks], self.given)
        names = {each.member.id: each.member.name for each in self.entries}
        given = {
            name: [names[key] for key in values] if name in ENTRY_PARAMETERS else values
            for name, values in self.given.items()
        }
        filters = [field.name for field in menu.offers["dialogues"].fields]
        return Order(
            offer.name, [Subject.of(self.access, list(map(self._member, self.entries)))], given, filters
        )

    def _track(self, roster: Roster) -> Subject:
        entries, _ = choices.studied(self.menu, self.offer, {}, roster.competing)
        return Subject.of(roster.access, [each.member for each in entries])

    def _member(self, candidate: Candidate) -> Member:
        if self.offer.name != "over_time":
            return candidate.member
        return replace(candidate.member, received=self.menu.roster.received(candidate))

    @property
    def kind(self) -> type[AnalysisJob]:
        rows = len(self.entries) * self.access.board.current.sizes[self.access.part]["items"]
        long = self.offer.slow or (rows > LONG_ROWS and self.offer.name not in SCORES_ONLY)
        return RunLongAnalysis if long else RunAnalysis

    @cached_property
    def job(self) -> Job | None:
        return queue.latest(self.kind, self.order.key)

    def ask(self) -> None:
        """Start the work if nobody has. The oracle waits for `start` while new entries would outdate it."""
        settled = self.access.board.phase.published and not self.given
        if self.job is None and (self.offer.name != "oracle" or settled):
            self.start()

    def start(self) -> None:
        """Also after a failure or a cancellation."""
        self.job, self.started = ledger.start(self.kind, self.order, self.access.viewer)

    def cancel(self, *, started_it: bool = False) -> None:
        if self.job is None or not self.job.pending:
            raise Conflict("This is not running.")
        if not ledger.may_cancel(self.job, self.access.viewer, started_it=started_it):
            raise Forbidden("Only the organizers, or whoever started this, can cancel it.")
        queue.cancel(self.job)
        self.job.refresh_from_db()

    @property
    def done(self) -> bool:
        return self.job is not None and self.job.state == Job.State.DONE

    @property
    def sees_predictions(self) -> bool:
        """Whether the viewer may read, item by item, the chosen entries, or else all in this answer."""
        roster = self.menu.roster
        chosen = [roster.candidates[key] for key in self.given.get("entry", ())] or self.entries
        return self.menu.sees_labels and all(map(roster.sees_predictions, chosen))

    @property
    def formats(self) -> dict[str, str]:
        as_entry = self.offer.name == "ensemble" and self.sees_predictions
        return answers.FORMATS | ({answers.ENSEMBLE: "The ensemble as an entry"} if as_entry else {})

    @property
    def _finished(self) -> Job:
        assert self.job is not None
        assert self.done
        return self.job

    def shown(self) -> answers.Shown:
        return answers.read(self._finished, answers.SHOWN, answers.Shown)

    def data(self) -> answers.Data:
        return answers.read(self._finished, answers.DATA, answers.Data)

    def file(self, kind: str) -> File | None:
        """None until the work is done."""
        if kind not in self.formats:
            raise Http404
        if not self.done:
            return None
        board = self.access.board
        name = f"{board.challenge.slug}-{board.track.slug}-{self.offer.name}.{kind}"
        return File(name, answers.member(self._finished, kind))
