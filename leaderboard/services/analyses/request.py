"""One analysis, asked for by one viewer. Making an `AnalysisRequest` is the check that they may have it."""

from functools import cached_property

from django.http import Http404
from msgspec.structs import replace

from leaderboard.models import Job
from leaderboard.services.analyses import jobs, output, parameters
from leaderboard.services.analyses.available import AvailableAnalyses
from leaderboard.services.analyses.entries import VisibleEntries
from leaderboard.services.analyses.spec import AnalysisSpec, QueryParams, TrackSpec
from leaderboard.services.errors import Conflict, Forbidden
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import AnalysisJob, RunAnalysis, RunLongAnalysis
from scoring.files import File

LONG_ROWS = 2_000_000
"""Reading more predictions than this is long work, whatever is done with them."""


class AnalysisRequest:
    def __init__(self, available: AvailableAnalyses, name: str, asked: QueryParams) -> None:
        """`asked` may hold other parameters too."""
        available.check()
        if (info := available.get(name)) is None:
            raise Http404
        self.available, self.access, self.info, self.analysis = (
            available,
            available.access,
            info,
            info.analysis,
        )
        if reason := available.forbidden(self.analysis):
            raise Forbidden(reason)
        if reason := available.lacking(self.analysis):
            raise Conflict(reason)
        self.parameters = parameters.for_viewer(available, info)
        self.given = parameters.clean(self.parameters, asked, available.entries)
        self.chosen = parameters.chosen_entries(self.parameters, self.given)
        self.started = False
        """Whether this request made the job."""

    @cached_property
    def spec(self) -> AnalysisSpec:
        available = self.available
        tracks = map(VisibleEntries, available.tracks) if self.info.overview else [available.entries]
        names = {entry.id: entry.name for entry in available.entries.all}
        named = {
            one.name: [names[key] for key in self.given[one.name]]
            for one in self.parameters
            if one.of_entries and one.name in self.given
        }
        return AnalysisSpec(self.analysis.name, list(map(self._track, tracks)), self.given | named)

    def _track(self, entries: VisibleEntries) -> TrackSpec:
        readable = entries.all if self.info.overview else self.available.readable(self.analysis)
        found, selection = parameters.entries_to_read(self.analysis, entries, readable, self.chosen)
        if not self.analysis.needs.dates:  # Times differ by viewer, who could then share no output.
            found = [replace(entry, received=None) for entry in found]
        return TrackSpec.of(entries.access, found, selection)

    @property
    def _has_defaults(self) -> bool:
        return self.given == {one.name: [one.default] for one in self.parameters if one.default}

    @property
    def kind(self) -> type[AnalysisJob]:
        rows = len(self.spec.tracks[0].entries) * self.access.board.current.sizes[self.access.part]["items"]
        # The board has tested its pairs already, but only in the ranking metric.
        slow = self.analysis.slow and not (self.analysis.cost == "pairs" and self._has_defaults)
        return (
            RunLongAnalysis if slow or (rows > LONG_ROWS and self.analysis.cost != "scores") else RunAnalysis
        )

    @cached_property
    def job(self) -> Job | None:
        return queue.latest(self.kind, self.spec.key)

    def ask(self) -> None:
        """Start the work if nobody has. A search waits for `start` while new entries would outdate it."""
        settled = self.access.board.phase.published and self._has_defaults
        if self.job is None and (self.analysis.cost != "search" or settled):
            self.start()

    def start(self) -> None:
        """Also after a failure or a cancellation."""
        self.job, self.started = jobs.start(self.kind, self.spec, self.access.viewer)

    def cancel(self, *, started_it: bool = False) -> None:
        if self.job is None or not self.job.pending:
            raise Conflict("This is not running.")
        if not jobs.may_cancel(self.job, self.access.viewer, started_it=started_it):
            raise Forbidden("Only the organizers, or whoever started this, can cancel it.")
        queue.cancel(self.job)
        self.job.refresh_from_db()

    @property
    def done(self) -> bool:
        return self.job is not None and self.job.state == Job.State.DONE

    @property
    def sees_predictions(self) -> bool:
        """Whether the viewer may read, item by item, the chosen entries, or else all in this output."""
        keys = self.chosen or [entry.id for entry in self.spec.tracks[0].entries]
        return self.available.sees_labels and all(map(self.available.entries.sees_predictions, keys))

    @property
    def withheld_file(self) -> str:
        """Why the viewer may not download this as an entry, if others may."""
        if self.analysis.as_entry is None or self.sees_predictions:
            return ""
        return "This can be downloaded as an entry once the organizers release the teams' entries to you."

    @property
    def formats(self) -> dict[str, str]:
        as_entry = self.analysis.as_entry and not self.withheld_file
        return output.FORMATS | ({output.AS_ENTRY: "The ensemble as an entry"} if as_entry else {})

    def table(self) -> output.RenderedTable:
        return output.read(self.job, output.RENDERED, output.RenderedTable)

    def data(self) -> output.Data:
        return output.read(self.job, output.DATA, output.Data)

    def file(self, kind: str) -> File | None:
        """None until the work is done."""
        if kind == output.AS_ENTRY and self.withheld_file:
            raise Forbidden(self.withheld_file)
        if kind not in self.formats:
            raise Http404
        if not self.done:
            return None
        board = self.access.board
        name = f"{board.challenge.slug}-{board.track.slug}-{self.analysis.name}.{kind}"
        return File(name, output.read_file(self.job, kind))
