"""The kinds of job: each is a class whose fields are its arguments, and which names its queue."""

from enum import StrEnum
from typing import Any, ClassVar

import msgspec
from django.conf import settings


class Queue(StrEnum):
    """Each has its own workers, so analyses never delay a score, nor an oracle a board's intervals."""

    SCORING = "scoring"
    ANALYSIS = "analysis"
    LONG = "long"
    LIVE = "live"
    MAIL = "mail"

    @property
    def seconds(self) -> int:
        """How long one job may run."""
        factors = {Queue.ANALYSIS: 5, Queue.MAIL: 5, Queue.LONG: 30, Queue.LIVE: 120}
        return settings.JOB_SECONDS * factors.get(self, 1)


class JobSpec(msgspec.Struct, frozen=True):
    """Work to be done. `kind` and the names of the fields are stored, so a change needs a migration."""

    kind: ClassVar[str]
    queue: ClassVar[str]
    title: ClassVar[str]
    # Within a queue, the lowest goes first.
    priority: ClassVar[int] = 0
    # The wait before each further attempt, if not the workers' usual ones.
    retry_seconds: ClassVar[tuple[int, ...] | None] = None

    @property
    def arguments(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)


class ScoreEntry(JobSpec, frozen=True):
    kind, queue, title = "score", Queue.SCORING, "Score"
    entry_id: int


class CheckFile(JobSpec, frozen=True):
    kind, queue, title = "check", Queue.SCORING, "Format check"
    priority = 1
    # A file that has stalled or killed one worker would do so again, and a team can repeat a check for free.
    retry_seconds = ()
    gold_id: int
    path: str
    name: str
    columns: dict[str, str] = {}


class RescoreEntry(JobSpec, frozen=True):
    kind, queue, title = "rescore", Queue.ANALYSIS, "Score against new gold"
    entry_id: int
    gold_id: int


class RunScorer(JobSpec, frozen=True):
    """The organizer's scorer takes these through the API, so their queue has no workers."""

    kind, queue, title = "scorer", "scorer", "Your scorer"
    retry_seconds = (0, 1, 3)
    entry_id: int
    gold_id: int


class RefreshStatistics(JobSpec, frozen=True):
    kind, queue, title = "statistics", Queue.ANALYSIS, "Intervals and rank ranges"
    board_id: int


class AnalysisJob(JobSpec, frozen=True):
    order: dict[str, Any]
    group: str
    team: int | None


class RunAnalysis(AnalysisJob, frozen=True):
    kind, queue, title = "analysis", Queue.ANALYSIS, "Analysis"


class RunLongAnalysis(AnalysisJob, frozen=True):
    kind, queue, title = "long-analysis", Queue.LONG, "Long analysis"


class BuildReport(AnalysisJob, frozen=True):
    kind, queue, title = "report", Queue.LONG, "Report"


class ExportChallenge(JobSpec, frozen=True):
    kind, queue, title = "export", Queue.LONG, "Export"
    challenge_id: int


class ArchiveChallenge(JobSpec, frozen=True):
    kind, queue, title = "archive", Queue.LONG, "Archive"
    challenge_id: int
    url: str = ""


class RunBaseline(JobSpec, frozen=True):
    kind, queue, title = "baseline", Queue.LONG, "Baseline"
    board_id: int


class CallTeam(JobSpec, frozen=True):
    kind, queue, title = "live", Queue.LIVE, "Live run"
    run_id: int
    after: str = ""


class SendMail(JobSpec, frozen=True):
    kind, queue, title = "mail", Queue.MAIL, "Mail"
    # About three days, since a mail server may be down over a weekend.
    retry_seconds = (5, 15, 60, 120, 300, 600, 1800, *[3600] * 72)
    address: str
    subject: str
    text: str
    unsubscribe_url: str = ""


class CheckDownloads(JobSpec, frozen=True):
    kind, queue, title = "downloads", Queue.ANALYSIS, "Check of the downloads"
    challenge_id: int


class RefreshOverall(JobSpec, frozen=True):
    kind, queue, title = "overall", Queue.ANALYSIS, "Tests of an overall ranking"
    ranking_id: int
    phase_id: int
