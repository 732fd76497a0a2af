"""The three kinds of process that make a site: the web server, the workers, and beat, which sweeps."""

import os
import resource
import socket
import sys
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from importlib import import_module

import pyarrow  # type: ignore[import-untyped]
from celery.exceptions import SecurityWarning
from django.conf import settings
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from leaderboard import celery
from leaderboard.server.supervisor import STOP_SECONDS, Process, die_with
from leaderboard.services.jobs import claims, resource_limits
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.operations import sweep

NICENESS = {Queue.ANALYSIS: 10, Queue.LONG: 19}
LIVE_THREADS = 16
CELERY_MODULES = (
    "leaderboard.tasks",
    "celery.apps.worker",
    "celery.worker.autoscale",
    "celery.worker.consumer",
    "celery.worker.components",
    "celery.worker.consumer.delayed_delivery",
    "celery.worker.strategy",
    "celery.app.control",
    "celery.app.events",
    "celery.app.log",
    "celery.app.routes",
    "celery.concurrency.solo",
    "celery.events.dispatcher",
    "celery.events.receiver",
    "kombu.pidbox",
    "leaderboard.server.broker",
)


class _WebLog(Logger):
    def setup(self, cfg: object) -> None:
        """Write to the site's log, and not in a format of gunicorn's own."""
        self.error_log.propagate = True


class _WebServer(BaseApplication):
    def __init__(self, application: Callable[..., object], listener: socket.socket) -> None:
        self.application, self.listener = application, listener
        super().__init__()

    def load(self) -> Callable[..., object]:
        return self.application

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener.detach()}",
            "workers": settings.WEB_PROCESSES,
            "worker_class": "asgi",
            "asgi_lifespan": "off",
            "proc_name": "goldboard web",
            # Longer than a proxy keeps an idle connection, or it would send a request into a closing one.
            "keepalive": 130,
            "graceful_timeout": STOP_SECONDS - 1,
            "control_socket_disable": True,
            "forwarded_allow_ips": "",
            "logger_class": _WebLog,
            "post_fork": lambda arbiter, _: die_with(arbiter.pid),
        }
        for name, value in options.items():
            self.cfg.set(name, value)


def web(listener: socket.socket) -> Process:
    from leaderboard.server.asgi import application

    def run() -> None:
        # An idle connection costs a file descriptor, and nothing else.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        # A thread that holds a database lock should not wait long for one that is drawing a page.
        sys.setswitchinterval(0.001)
        _WebServer(application, listener).run()

    return Process("web", run)


def _work(queue: Queue) -> None:
    os.nice(NICENESS.get(queue, 0))
    if queue is Queue.LONG and sys.platform == "linux":
        # However nice, it would finish its slice of time first, while a request that woke up waited.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    resource_limits.cap_memory()
    pyarrow.enable_signal_handlers(False)  # For Ctrl-C, it would start a thread with each file that it reads.
    # Celery fears pickled messages under root, and prints its news in plain text. It gets only JSON here.
    warnings.simplefilter("ignore", SecurityWarning)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # A live run mostly waits. Any other job has a process to itself, which can be ended if it is stuck.
    pool, at_once = ("threads", LIVE_THREADS) if queue is Queue.LIVE else ("solo", 1)
    sys.argv = ["celery", "worker", "--queues", queue.value]  # Celery shows these as the process's name.
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    celery.app.Worker(queues=[queue.value], pool_cls=pool, concurrency=at_once, quiet=True, **alone).start()


def _prepare_workers() -> None:
    """What is imported or built before the fork takes memory once, and not in each worker."""
    for module in CELERY_MODULES:
        import_module(module)
    celery.app.finalize()
    _ = celery.app.backend, celery.app.amqp
    for queue in Queue:
        claims.list_free(queue).first()


def workers(queues: Collection[Queue] = tuple(Queue)) -> list[Process]:
    _prepare_workers()
    if Queue.SCORING in queues:
        sweep.warm_up()
    counts = {Queue.SCORING: settings.SCORING_PROCESSES, Queue.ANALYSIS: settings.ANALYSIS_PROCESSES}
    return [
        Process(f"worker --queues {queue}", partial(_work, queue))
        for queue in queues
        for _ in range(counts.get(queue, 1))
    ]


def beat() -> Process:
    import_module("leaderboard.tasks")  # The sweep gives up jobs, which calls their `on_failure`.
    return Process("beat", sweep.keep_sweeping)
