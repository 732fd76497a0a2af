"""Whether the site's parts are working, and the state of its queues."""

from collections.abc import Iterator
from datetime import timedelta

from django.core.cache import cache
from django.db import Error
from django.db.models import Count, Min, Q
from django.db.models.functions import Now
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily

from leaderboard import celery
from leaderboard.models import Job
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.jobs.queue import wake_worker

CALL_SECONDS = 10
SILENT_SECONDS = 3 * CALL_SECONDS
BEAT = "beat"


def report(name: str) -> None:
    """A sign of life from beat, or from a worker of the queue with this name."""
    cache.set(f"alive/{name}", True, SILENT_SECONDS)


def ping_workers() -> None:
    """Have idle workers report. The call takes the same way through the broker as real work does."""
    report(BEAT)
    if cache.add("alive/called", True, CALL_SECONDS):
        for queue in Queue:
            wake_worker(queue)


def _has_reported(name: str) -> bool:
    return cache.get(f"alive/{name}", False)


def check_parts() -> dict[str, bool]:
    try:
        working = Job.objects.filter(state=Job.State.RUNNING, lease__gt=Now())
        busy, database = set(working.values_list("queue", flat=True)), True
    except Error:
        busy, database = set(), False
    return {
        "database": database,
        "broker": celery.is_broker_up(),
        "workers": all(queue in busy or _has_reported(queue) for queue in Queue),
        BEAT: _has_reported(BEAT),
    }


class Metrics:
    """A Prometheus collector. All is read from the database and the cache, so any web process can answer."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        parts = check_parts()
        up = GaugeMetricFamily("goldboard_up", "Whether a part of the site works.", labels=["part"])
        for part, works in parts.items():
            up.add_metric([part], works)
        yield up
        if parts["database"]:
            yield from _queues()


def _queues() -> Iterator[GaugeMetricFamily]:
    now = timezone.now()
    waiting = Q(state=Job.State.WAITING, due__lte=now)
    running = Q(state=Job.State.RUNNING)
    failed = Q(state=Job.State.FAILED, finished__gt=now - timedelta(hours=1))
    found = (
        Job.objects.filter(waiting | running | failed)
        .values("queue")
        .annotate(
            waiting=Count("pk", filter=waiting),
            running=Count("pk", filter=running),
            failed_last_hour=Count("pk", filter=failed),
            oldest=Min("due", filter=waiting),
        )
    )
    rows = {
        row["queue"]: {**row, "wait_seconds": (now - (row["oldest"] or now)).total_seconds()} for row in found
    }
    for name, meaning in {
        "waiting": "Jobs that are due and have no worker yet.",
        "running": "Jobs that a worker has taken.",
        "failed_last_hour": "Jobs that failed for good within the last hour.",
        "wait_seconds": "How long the oldest waiting job has been due.",
    }.items():
        gauge = GaugeMetricFamily(f"goldboard_jobs_{name}", meaning, labels=["queue"])
        for queue in Queue:
            gauge.add_metric([queue.value], rows.get(queue, {}).get(name, 0))
        yield gauge
