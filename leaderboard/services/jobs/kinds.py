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
        return settings.JOB_SECONDS * {Queue.ANALYSIS: 5, Queue.LONG: 30, Queue.LIVE: 120}.get(self, 1)


class JobSpec(msgspec.Struct, frozen=True):
    """Work to be done. `kind` and the names of the fields are stored, so a change needs a migration."""

    kind: ClassVar[str]
    queue: ClassVar[Queue]
    title: ClassVar[str]

    @property
    def arguments(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)


class ScoreEntry(JobSpec, frozen=True):
    kind, queue, title = "score", Queue.SCORING, "Score"
    entry_id: int


class CheckFile(JobSpec, frozen=True):
    kind, queue, title = "check", Queue.SCORING, "Format check"
    gold_id: int
    path: str
    name: str


class RescoreEntry(JobSpec, frozen=True):
    kind, queue, title = "rescore", Queue.ANALYSIS, "Score against new gold"
    entry_id: int
    gold_id: int


class RefreshStatistics(JobSpec, frozen=True):
    kind, queue, title = "statistics", Queue.ANALYSIS, "Intervals and rank ranges"
    board_id: int


class AnalysisJob(JobSpec, frozen=True):
    order: dict[str, Any]
    group: str
    team: int | None


class ListAnalyses(AnalysisJob, frozen=True):
    kind, queue, title = "analysis-menu", Queue.ANALYSIS, "List of analyses"


class RunAnalysis(AnalysisJob, frozen=True):
    kind, queue, title = "analysis", Queue.ANALYSIS, "Analysis"


class RunLongAnalysis(AnalysisJob, frozen=True):
    kind, queue, title = "long-analysis", Queue.LONG, "Long analysis"


class BuildReport(AnalysisJob, frozen=True):
    kind, queue, title = "report", Queue.LONG, "Report"


class ExportChallenge(JobSpec, frozen=True):
    kind, queue, title = "export", Queue.LONG, "Export"
    challenge_id: int


class RunBaseline(JobSpec, frozen=True):
    kind, queue, title = "baseline", Queue.LONG, "Baseline"
    board_id: int


class CallTeam(JobSpec, frozen=True):
    kind, queue, title = "live", Queue.LIVE, "Live run"
    run_id: int
    after: str = ""


class SendMail(JobSpec, frozen=True):
    kind, queue, title = "mail", Queue.MAIL, "Mail"
    address: str
    subject: str
    text: str
