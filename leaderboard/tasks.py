"""The Celery task. It carries no work: it tells a worker to look in the database."""

import os
from typing import Any

from celery.signals import setup_logging
from django.db import close_old_connections

from leaderboard.celery import app
from leaderboard.services.jobs import queue, worker
from leaderboard.services.operations import health


@app.task(name="work")
def work(name: str) -> None:
    close_old_connections()
    if not worker.work(queue.Queue(name)):
        os._exit(1)  # The supervisor starts a clean process.
    health.report(name)


@setup_logging.connect
def keep_logging(**_: Any) -> None:
    """Celery leaves the site's logging alone if this signal has a receiver."""
