"""The jobs that hold analyses: finding one, starting one within limits, and forgetting old ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import partial
from typing import NamedTuple

import msgspec
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from leaderboard.models import Challenge, Job, StoredFile
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.analyses.spec import AnalysisSpec
from leaderboard.services.errors import TooMany
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import AnalysisJob, BuildReport, RunAnalysis, RunLongAnalysis

HOUR = timedelta(hours=1)


class Limit(NamedTuple):
    """Per challenge. Teams share one allowance and visitors another, so neither can use up the other's."""

    pending: int
    hourly: int


LIMITS = {RunAnalysis.kind: Limit(pending=12, hourly=600), RunLongAnalysis.kind: Limit(pending=6, hourly=40)}
KEPT = {RunAnalysis.kind: 1000, RunLongAnalysis.kind: 200, BuildReport.kind: 10}
"""How many answers a challenge keeps. An older one is worked out again if someone asks for it."""
_unlimited = ContextVar("unlimited", default=False)


@contextmanager
def without_limits() -> Iterator[None]:
    """For pages that organizers request as a visitor. Their jobs use up nobody's allowance."""
    token = _unlimited.set(True)
    try:
        yield
    finally:
        _unlimited.reset(token)


def describe_failure(job: Job | None) -> str:
    """Why a job stopped, in words for whoever asked."""
    if job is None or not job.is_stopped:
        return ""
    if job.state == Job.State.CANCELLED:
        return "This was cancelled."
    return (job.result or {}).get("message") or "This could not be worked out. The organizers can see why."


@transaction.atomic
def start(kind: type[AnalysisJob], spec: AnalysisSpec, viewer: Viewer) -> tuple[Job, bool]:
    """The job that answers the spec or soon will, and whether this call made it."""
    challenge = viewer.challenge
    challenge.lock()
    if (job := queue.latest(kind, spec.key)) and not job.is_stopped:
        return job, False
    team = viewer.team if viewer.team and viewer.team.approved else None
    group = "organizers" if viewer.organizer or _unlimited.get() else "teams" if team else "visitors"
    if kind.kind in LIMITS and group != "organizers":
        _check(challenge, kind.kind, group)
    team_id = team.pk if team else None
    return queue.enqueue(
        kind(msgspec.to_builtins(spec), group, team_id), spec.key, challenge, team_id=team_id
    ), True


def _check(challenge: Challenge, kind: str, group: str) -> None:
    jobs = challenge.jobs.filter(kind=kind)
    pending = jobs.pending().filter(arguments__group=group)
    if pending.count() >= LIMITS[kind].pending:
        raise TooMany("Many analyses are waiting already. Ask again in a moment.")
    if jobs.filter(created__gte=timezone.now() - HOUR, arguments__group=group).count() >= LIMITS[kind].hourly:
        raise TooMany("This challenge has had its share of new analyses for this hour. Ask again later.")


def may_cancel(job: Job, viewer: Viewer, *, started_it: bool = False) -> bool:
    team = job.arguments["team"]
    theirs = viewer.organizer or started_it or (team is not None and viewer.owns(team))
    return job.pending and theirs and not viewer.impersonating


def forget_old(job: Job) -> None:
    """Make room for a job that is finishing. Those of the last hour stay, since the limits count them."""
    alike = Job.objects.filter(challenge=job.challenge_id, kind=job.kind)
    surplus = list(alike.order_by("-pk").values_list("pk", flat=True)[KEPT[job.kind] :])
    old = alike.filter(pk__in=surplus[:100], finished__lt=timezone.now() - HOUR)
    files = list(StoredFile.objects.filter(pk__in=old.values("output")))
    old.delete()
    for file in files:
        transaction.on_commit(partial(default_storage.delete, file.key))
        file.delete()
