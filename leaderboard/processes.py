"""The processes of a site, and a supervisor that starts, restarts and stops them together."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass

CELERY = (sys.executable, "-P", "-m", "celery", "--quiet", "--app", "leaderboard.celery")
CORES = min(os.cpu_count() or 1, 4)
STOP_SECONDS = 5
PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Process:
    name: str
    command: Sequence[str]
    niceness: int = 0
    sockets: Sequence[int] = ()

    def start(self) -> subprocess.Popen[bytes]:
        def prepare() -> None:
            os.nice(self.niceness)
            if sys.platform == "linux":  # Stop with the supervisor, even if that is killed outright.
                ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

        # Each process has its own work, and numerical libraries' threads would only compete for the cores.
        environment = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "C_FORCE_ROOT": "1", **os.environ}
        return subprocess.Popen(self.command, env=environment, pass_fds=self.sockets, preexec_fn=prepare)


def web(listener: socket.socket, workers: int = CORES) -> Process:
    options = f"--bind fd://{listener.fileno()} --workers {workers} --threads 8 --preload --log-level warning"
    options += f" --graceful-timeout {STOP_SECONDS - 1} --no-control-socket"
    command = [sys.executable, "-P", "-m", "gunicorn", *options.split(), "leaderboard.wsgi"]
    return Process("web", command, sockets=[listener.fileno()])


def workers(scorers: int = CORES) -> list[Process]:
    def worker(queues: str, concurrency: int, pool: str = "prefork", niceness: int = 0) -> Process:
        options = f"--queues {queues} --concurrency {concurrency} --pool {pool} --loglevel warning"
        options += " --without-gossip --without-mingle --without-heartbeat"
        return Process(queues, [*CELERY, "worker", *options.split()], niceness)

    return [
        worker("scoring", scorers),
        worker("analysis", 2, niceness=5),
        worker("long", 1, niceness=10),
        worker("live,mail", 16, pool="threads"),
    ]


def beat() -> Process:
    return Process("beat", [*CELERY, "beat", "--scheduler", "celery.beat.Scheduler", "--loglevel", "warning"])


def supervise(processes: Sequence[Process]) -> None:
    """Run until interrupted. A job that is cut off at the end runs again after the next start."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    running = [process.start() for process in processes]
    while not stop.wait(1):
        for place, process in enumerate(processes):
            if running[place].poll() is not None:
                print(f"The {process.name} process stopped, and is starting again.", file=sys.stderr)
                running[place] = process.start()
    for child in running:
        child.terminate()
    deadline = threading.Timer(STOP_SECONDS, lambda: [child.kill() for child in running])
    deadline.start()
    for child in running:
        child.wait()
    deadline.cancel()
