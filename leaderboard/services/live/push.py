"""Runs in which the site calls the team. A job makes one batch of calls."""

import time
from datetime import timedelta

import msgspec
from django.utils import timezone

from leaderboard.models import Run
from leaderboard.models.names import random_id
from leaderboard.services.errors import UserError
from leaderboard.services.jobs.claims import Claim, Stale
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import CallTeam, Queue
from leaderboard.services.jobs.queue import due_jobs
from leaderboard.services.jobs.worker import BATCH_SECONDS
from leaderboard.services.live import engine, runs, turn_sequence
from leaderboard.services.live.clients import Fault, HttpClient, Request, TeamClient, WebSocketClient
from scoring.problems import InputError

# The wait before each retry of a turn. When they are used up, the run pauses.
BACK_OFF_SECONDS = (0, 1, 2, 4, 8, 15, 30, 60)
IDLE_SECONDS = 900
# With nothing else to do, a worker still starts a new job this often, so that none nears its time limit.
MAX_BATCH_SECONDS = 60

_idle_clients: dict[str, tuple[TeamClient, float]] = {}
"""Connections that wait for their run's next batch, and since when, by the name that its job was given."""


def _pause_after_failure(spec: CallTeam) -> None:
    run = Run.objects.get(pk=spec.run_id)
    engine.lock(run)
    if run.active:
        engine.pause(run, "The site had a fault, and the organizers can see what it was.")


@handles(CallTeam, on_failure=_pause_after_failure)
def call_team(claim: Claim, spec: CallTeam) -> None:
    """Call the team until the run ends, has a fault, or must make way for other runs."""
    run = Run.objects.get(pk=spec.run_id)
    # An earlier attempt may have taken the run further than the idle connection has seen.
    client, name = (
        _take_idle_client(spec.after if claim.job.attempt == 1 else "") or _create_client(run),
        random_id(),
    )
    fault = None
    try:
        _call_batch(claim, run, client)
        if run.active and run.answered < run.turns and client.keeps_state:
            _idle_clients[name] = client, time.monotonic()
    except (Fault, UserError, InputError) as error:
        fault = error
    finally:
        if name not in _idle_clients:
            client.close()
    with claim.finishing():
        engine.review(run)
        if run.active and fault:
            _back_off(run, fault)
        elif run.active:
            runs.schedule_calls(run, timezone.now(), after=name)


def _create_client(run: Run) -> TeamClient:
    if run.mode == "http":
        return HttpClient(run.url)
    dataset = f"{run.board.challenge.slug}_{run.board.phase.slug}"
    return WebSocketClient(
        run.url, lambda request: turn_sequence.for_run(run).test_set.task.websocket_message(request, dataset)
    )


def _take_idle_client(name: str) -> TeamClient | None:
    """If the last batch was in this process, its connection spares replaying the session."""
    own = _idle_clients.pop(name, None)
    for other, (_, since) in _idle_clients.copy().items():
        expired = _idle_clients.pop(other, None) if time.monotonic() > since + IDLE_SECONDS else None
        if expired:
            expired[0].close()
    return own[0] if own else None


def _call_batch(claim: Claim, run: Run, client: TeamClient) -> None:
    fresh = not client.is_connected
    if run.answered == run.turns:
        return
    if fresh:
        # Before the reveal, so that a server that cannot be reached costs no quota.
        client.connect()
    if not engine.reveal(run, claim):
        return
    sequence, began = turn_sequence.for_run(run), time.monotonic()
    if fresh and client.keeps_state:
        for position in range(sequence.session_start(run.answered), run.answered):
            claim.progress(run.answered / run.turns)
            client.ask(sequence.request(run, position))
    # However long a replay took, new turns get as long, or a run could spend all its batches replaying.
    now = time.monotonic()
    until, last = now + max(BATCH_SECONDS, now - began), now + MAX_BATCH_SECONDS
    while True:
        _call(claim, run, client, sequence.request(run, run.answered))
        if run.answered == run.turns:
            return
        if time.monotonic() > until:
            if time.monotonic() > last or due_jobs(Queue.LIVE).exists():
                return
            until = time.monotonic() + BATCH_SECONDS


def _call(claim: Claim, run: Run, client: TeamClient, request: Request) -> None:
    claim.progress(run.answered / run.turns)
    if not client.is_connected:
        client.connect()
    began = time.perf_counter()
    reply = client.ask(request)
    seconds = time.perf_counter() - began
    if not engine.record(run, _parse(reply, request) if request["scored"] else None, seconds, claim):
        raise Stale


def _parse(reply: bytes, request: Request) -> object:
    try:
        answer = msgspec.json.decode(reply.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Fault("The reply is not valid JSON in UTF-8.") from error
    # A reply need not name its turn. One that names an earlier turn shows that replies are out of step.
    if isinstance(answer, dict) and any(answer.get("turn") == each["turn"] for each in request["history"]):
        raise Fault("The reply is for an earlier turn. Send one reply to each request.")
    return answer


def _back_off(run: Run, fault: Exception) -> None:
    message = f"Turn {run.answered + 1:,}: {fault}"
    detail = repr(fault.__cause__)[:1000] if fault.__cause__ else ""
    if run.test or run.faults >= len(BACK_OFF_SECONDS):
        engine.pause(run, message, detail)
        return
    seconds = BACK_OFF_SECONDS[run.faults]
    engine.log(run, f"{message} Trying again{f' in {seconds} s' if seconds else ''}.", detail)
    engine.change(run, faults=run.faults + 1)
    runs.schedule_calls(run, timezone.now() + timedelta(seconds=seconds))
