"""One analysis on a page, in whatever state it is, and the form that sets its parameters."""

from collections.abc import Collection
from dataclasses import dataclass

from django.http import HttpRequest
from msgspec.structs import replace

from leaderboard.models import Job
from leaderboard.services.analyses import choices, ledger
from leaderboard.services.analyses.menus import Field, Menu
from leaderboard.services.analyses.orders import ENTRY_PARAMETERS, Given
from leaderboard.services.analyses.questions import Question
from leaderboard.services.errors import Forbidden, TooMany, UserError
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import RunLongAnalysis
from leaderboard.views.figures import Linked, address
from scoring.problems import InputError

STARTED = "analyses_started"
"""The session's latest long jobs, which is how a visitor is known to have started one."""
LISTED_ENTRIES = 200


def asked(request: HttpRequest) -> Given:
    return dict(request.GET.lists())


def remember(request: HttpRequest, question: Question) -> None:
    if question.started and question.job and question.kind is RunLongAnalysis:
        request.session[STARTED] = [*request.session.get(STARTED, [])[-19:], question.job.public_id]


def started_here(request: HttpRequest, question: Question) -> bool:
    return question.job is not None and question.job.public_id in request.session.get(STARTED, [])


@dataclass
class Panel:
    name: str
    title: str
    question: Question | None = None
    refusal: UserError | InputError | None = None
    may_cancel: bool = False

    @classmethod
    def of(cls, request: HttpRequest, menu: Menu, name: str, given: Given) -> "Panel":
        panel = cls(name, menu.offers[name].title)
        try:
            panel.question = question = Question(menu, name, given)
            question.ask()
        except (UserError, InputError) as refusal:
            panel.refusal = refusal
            return panel
        remember(request, question)
        if question.job and question.job.pending:
            started_it = started_here(request, question)
            panel.may_cancel = ledger.may_cancel(question.job, menu.access.viewer, started_it=started_it)
        return panel

    @property
    def job(self) -> Job | None:
        return self.question.job if self.question else None

    @property
    def busy(self) -> bool:
        return isinstance(self.refusal, TooMany)

    @property
    def status(self) -> int:
        """Of a page with this panel alone. A busy one keeps asking, which htmx does only after a 200."""
        if isinstance(self.refusal, Forbidden):
            return Forbidden.status
        return 400 if self.mistaken else 200

    @property
    def mistaken(self) -> bool:
        return isinstance(self.refusal, InputError) or type(self.refusal) is UserError

    @property
    def long(self) -> bool:
        return self.job is not None and self.job.kind == RunLongAnalysis.kind

    @property
    def place(self) -> int | None:
        return queue.place(self.job)

    @property
    def failure(self) -> str:
        return ledger.failure(self.job)

    @property
    def links(self) -> dict[str, str]:
        """The addresses of this analysis's own page and buttons."""
        assert self.question is not None
        access, given = self.question.access, self.question.given
        views = {"page": "analysis", "start": "analysis-start", "cancel": "analysis-cancel"}
        return {key: address(access, view, self.name, given=given) for key, view in views.items()}

    @property
    def downloads(self) -> dict[str, str]:
        assert self.question is not None
        access, given = self.question.access, self.question.given
        return {
            title: address(access, "analysis-file", self.name, kind, given=given)
            for kind, title in self.question.formats.items()
        }

    def figure(self) -> Linked:
        assert self.question is not None
        shown, access = self.question.shown(), self.question.access
        if shown.leads_to == "compare":
            return Linked(shown, address(access, "compare"), "Compare")
        if shown.leads_to == "dialogues" and self.question.sees_predictions:
            return Linked(shown, address(access, "analysis", "dialogues"))
        return Linked(shown)


@dataclass(frozen=True)
class Control:
    field: Field
    values: list[str]

    @property
    def choices(self) -> list[tuple[str, str]]:
        """As a list, since a template would take a choice called "items" for the method."""
        return list(self.field.choices.items())

    @property
    def value(self) -> str:
        return self.values[-1] if self.values else ""


def controls(menu: Menu, panel: Panel, given: Given, only: Collection[str] | None = None) -> list[Control]:
    offer = menu.offers[panel.name]
    if menu.forbidden(offer) or menu.lacking(offer):
        return []
    values = panel.question.given if panel.question else given
    return [
        Control(_shortened(menu, each, values.get(each.name, [])), values.get(each.name, []))
        for each in choices.fields(menu, offer)
        if each.name != "page" and (only is None or each.name in only)
    ]


def _shortened(menu: Menu, field: Field, chosen: list[str]) -> Field:
    """Of a long board, a form lists the top, and whichever entries are chosen or the viewer's own."""
    if field.name not in ENTRY_PARAMETERS:
        return field
    roster = menu.roster
    listed = {
        key: title
        for place, (key, title) in enumerate(field.choices.items())
        if place < LISTED_ENTRIES or key in chosen or roster.owned(roster.candidates[key])
    }
    return replace(field, choices=listed)
