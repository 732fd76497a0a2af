"""One analysis on a page, in whatever state it is, and the form that sets its parameters."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from django.http import HttpRequest

from leaderboard.models import Job
from leaderboard.services.analyses import jobs, parameters
from leaderboard.services.analyses.available import AnalysisInfo, AvailableAnalyses
from leaderboard.services.analyses.entries import VisibleEntries
from leaderboard.services.analyses.request import AnalysisRequest
from leaderboard.services.analyses.spec import QueryParams
from leaderboard.services.errors import Forbidden, TooMany, UserError
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import RunLongAnalysis
from leaderboard.services.results.metrics import get_metrics
from leaderboard.views.figures import Linked, address, link_to_items
from scoring.problems import InputError
from scoring.scales import Scale

if TYPE_CHECKING:
    from scoring.analyses import Parameter

STARTED = "analyses_started"
"""The session's latest long jobs, which is how a visitor is known to have started one."""
LISTED_ENTRIES = 200


def asked(request: HttpRequest) -> QueryParams:
    return dict(request.GET.lists())


def remember(request: HttpRequest, wanted: AnalysisRequest) -> None:
    if wanted.started and wanted.job and wanted.kind is RunLongAnalysis:
        request.session[STARTED] = [*request.session.get(STARTED, [])[-19:], wanted.job.public_id]


def started_here(request: HttpRequest, wanted: AnalysisRequest) -> bool:
    return wanted.job is not None and wanted.job.public_id in request.session.get(STARTED, [])


@dataclass
class Section:
    info: AnalysisInfo
    wanted: AnalysisRequest | None = None
    refusal: UserError | InputError | None = None
    may_cancel: bool = False

    @classmethod
    def of(
        cls, request: HttpRequest, available: AvailableAnalyses, info: AnalysisInfo, given: QueryParams
    ) -> "Section":
        section = cls(info)
        try:
            section.wanted = wanted = AnalysisRequest(available, info.analysis.name, given)
            wanted.ask()
        except (UserError, InputError) as refusal:
            section.refusal = refusal
            return section
        remember(request, wanted)
        if wanted.job and wanted.job.pending:
            started_it = started_here(request, wanted)
            section.may_cancel = jobs.may_cancel(wanted.job, available.access.viewer, started_it=started_it)
        return section

    @property
    def name(self) -> str:
        return self.info.analysis.name

    @property
    def job(self) -> Job | None:
        return self.wanted.job if self.wanted else None

    @property
    def busy(self) -> bool:
        return isinstance(self.refusal, TooMany)

    @property
    def status(self) -> int:
        """Of a page with this section alone. A busy one keeps asking, which htmx does only after a 200."""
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
        return jobs.describe_failure(self.job)

    @property
    def links(self) -> dict[str, str]:
        """The addresses of this analysis's own page and buttons."""
        assert self.wanted is not None
        access, given = self.wanted.access, self.wanted.given
        views = {"page": "analysis", "start": "analysis-start", "cancel": "analysis-cancel"}
        return {key: address(access, view, self.name, given=given) for key, view in views.items()}

    @property
    def downloads(self) -> dict[str, str]:
        assert self.wanted is not None
        access, given = self.wanted.access, self.wanted.given
        return {
            title: address(access, "analysis-file", self.name, kind, given=given)
            for kind, title in self.wanted.formats.items()
        }

    @property
    def scale(self) -> Scale:
        """That of the chosen metric."""
        assert self.wanted is not None
        return get_metrics(self.wanted.access.board.current)[self.wanted.given["metric"][0]].scale

    def figure(self) -> Linked:
        assert self.wanted is not None
        table, access, leads_to = self.wanted.table(), self.wanted.access, self.info.analysis.leads_to
        if leads_to == "pair":
            return Linked(table, address(access, "compare"), "Compare")
        if leads_to == "items" and self.wanted.sees_predictions:
            return link_to_items(access, table)
        return Linked(table)


@dataclass(frozen=True)
class Control:
    field: "Parameter"
    values: list[str]

    @property
    def choices(self) -> list[tuple[str, str]]:
        """As a list, since a template would take a choice called "items" for the method."""
        return list(self.field.choices.items())

    @property
    def value(self) -> str:
        return self.values[-1] if self.values else ""


def controls(available: AvailableAnalyses, section: Section, given: QueryParams) -> list[Control]:
    if available.unavailable(section.info.analysis):
        return []
    values = section.wanted.given if section.wanted else given
    return [
        Control(_shortened(available.entries, each, values.get(each.name, [])), values.get(each.name, []))
        for each in parameters.for_viewer(available, section.info)
        if each.name != "page"
    ]


def _shortened(entries: VisibleEntries, field: "Parameter", chosen: list[str]) -> "Parameter":
    """Of a long board, a form lists the top, and whichever entries are chosen or the viewer's own."""
    if not field.of_entries:
        return field
    listed = {
        key: title
        for place, (key, title) in enumerate(field.choices.items())
        if place < LISTED_ENTRIES or key in chosen or entries.is_own(key)
    }
    return replace(field, choices=listed)
