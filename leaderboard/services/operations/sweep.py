"""The sweep, which runs at start-up and on a timer, and finishes whatever a fault left undone."""

import threading
import time

from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections, transaction
from django.db.models import Q

from leaderboard.models import Challenge
from leaderboard.server import logs
from leaderboard.services import boards
from leaderboard.services.community import reminders
from leaderboard.services.gold import loading
from leaderboard.services.jobs import claims, worker
from leaderboard.services.live import runs
from leaderboard.services.operations import cleanup, health
from leaderboard.services.results import evaluation
from leaderboard.services.scorers import status as scorer_status

SWEEP_SECONDS = 2 * claims.RENEW_SECONDS
CLEAN_UP_SECONDS = 300
WARM_UP_SECONDS = 1.5
WARM_UP_BYTES = 2**23


def warm_up() -> None:
    """Load what the first entries will need, as far as that keeps the start quick."""
    end = time.monotonic() + WARM_UP_SECONDS
    for board in boards.with_related().filter(gold__file__size__lt=WARM_UP_BYTES).order_by("-pk"):
        if board.phase.is_open() and time.monotonic() < end:
            with logs.logged_failure("Opening a gold"):
                loading.open_gold(board.current)


def sweep() -> None:
    worker.recover()
    runs.sweep()
    waiting = Q(phases__publishing=True) | Q(tracks__boards__next_gold__isnull=False)
    for challenge in Challenge.objects.filter(waiting).distinct():
        with logs.logged_failure("Finishing a switch of gold or a publication"), transaction.atomic():
            challenge.lock()
            evaluation.finish_pending(challenge)


def _keep_cleaning() -> None:
    """Beside the sweep, since listing a bucket takes long."""
    while True:
        with logs.logged_failure("The clean-up"):
            close_old_connections()
            SessionStore.clear_expired()
            cleanup.clean()
        with logs.logged_failure("Sending reminders"):
            reminders.send_due()
        with logs.logged_failure("Reminding of scorers"):
            scorer_status.remind()
        time.sleep(CLEAN_UP_SECONDS)


def keep_sweeping() -> None:
    """In a process of its own, so that it depends on neither the broker nor a free worker."""
    threading.Thread(target=_keep_cleaning, daemon=True).start()
    answered = time.time()
    while True:
        with logs.logged_failure("The sweep"):
            close_old_connections()
            with transaction.atomic():  # On SQLite this waits for any long write, as a worker's lease would.
                Challenge.objects.exists()
            silence, answered = time.time() - answered, time.time()
            health.ping_workers()
            # While the database was away or the machine asleep, no worker could renew its lease.
            if silence < claims.LEASE.total_seconds() - SWEEP_SECONDS:
                sweep()
                answered = time.time()
        time.sleep(SWEEP_SECONDS)
