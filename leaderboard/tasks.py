"""The Celery task. It carries no work: it tells a worker to look in the database."""

import os
from typing import Any

from celery.signals import setup_logging
from django.db import close_old_connections

from leaderboard.celery import app
from leaderboard.services import mail
from leaderboard.services.analyses import worker as analyses
from leaderboard.services.archive import writing as archive
from leaderboard.services.bundles import export
from leaderboard.services.challenges import baselines
from leaderboard.services.entries import format_check
from leaderboard.services.gold import download_checks
from leaderboard.services.jobs import worker
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.live import push
from leaderboard.services.operations import health
from leaderboard.services.results import evaluation, overall_statistics, significance

# These register the functions that run jobs.
HANDLER_MODULES = (
    analyses,
    archive,
    baselines,
    download_checks,
    evaluation,
    export,
    format_check,
    mail,
    overall_statistics,
    push,
    significance,
)


@app.task(name="work")
def work(name: str) -> None:
    close_old_connections()
    if not worker.work(Queue(name)):
        os._exit(1)  # The supervisor starts a clean process.
    health.report(name)


@setup_logging.connect
def keep_logging(**_: Any) -> None:
    """Celery leaves the site's logging alone if this signal has a receiver."""
