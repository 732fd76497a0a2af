"""The Celery tasks. Neither carries work: both look in the database."""

from typing import Any

from celery.signals import worker_init, worker_ready

from leaderboard.celery import app
from leaderboard.services import queue, upkeep, working


@app.task(name="work")
def work(name: str) -> None:
    working.work(queue.Queue(name))


@app.task(name="sweep")
def sweep() -> None:
    upkeep.sweep()


@worker_init.connect
def warm_up(sender: Any, **_: Any) -> None:
    """Import the jobs' code before the pool forks, so that the first entry does not wait for it."""
    working.import_jobs(sender.app.amqp.queues.consume_from)


@worker_ready.connect
def sweep_at_start(**_: Any) -> None:
    sweep.apply_async(queue=queue.Queue.SCORING, expires=60)
