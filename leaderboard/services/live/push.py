"""The way in where the site calls the team: a worker's shift at a run."""

import time
from datetime import timedelta

import msgspec
from django.utils import timezone

from leaderboard.models import Job, Run
from leaderboard.models.names import random_id
from leaderboard.services.errors import UserError
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import CallTeam, Queue
from leaderboard.services.jobs.worker import BATCH_SECONDS, Claim, Stale
from leaderboard.services.live import engine, runs, turn_sequence
from leaderboard.services.live.clients import Fault, HttpClient, Request, TeamClient, WebSocketClient
from scoring.problems import InputError

# The wait before each retry of a turn. When they are used up, the run pauses.
BACK_OFF_SECONDS = (0, 1, 2, 4, 8, 15, 30, 60)
PARKED_SECONDS = 900
# With nothing else to do, a worker still starts a new job this often, so that none nears its time limit.
LONGEST_SHIFT_SECONDS = 60

_parked: dict[str, tuple[TeamClient, float]] = {}
"""Connections that wait for their run's next shift, and since when, by the name that its job was given."""


def _pause_after_failure(spec: CallTeam) -> None:
    found = Run.objects.get(pk=spec.run_id)
    engine.lock(found)
    if found.active:
        engine.pause(found, "The site had a fault, and the organizers can see what it was.")


@handles(CallTeam, on_failure=_pause_after_failure)
def run(claim: Claim, spec: CallTeam) -> None:
    """Call the team until the run ends, has a fault, or must make way for other runs."""
    found = Run.objects.get(pk=spec.run_id)
    # An earlier attempt may have taken the run further than the parked connection has seen.
    caller, name = _unpark(spec.after if claim.job.attempt == 1 else "") or _caller(found), random_id()
    fault = None
    try:
        _shift(claim, found, caller)
        if found.active and found.answered < found.turns and caller.keeps_state:
            _parked[name] = caller, time.monotonic()
    except (Fault, UserError, InputError) as error:
        fault = error
    finally:
        if name not in _parked:
            caller.close()
    with claim.finishing():
        engine.review(found)
        if found.active and fault:
            _back_off(found, fault)
        elif found.active:
            runs.call_at(found, timezone.now(), after=name)


def _caller(found: Run) -> TeamClient:
    if found.mode == "http":
        return HttpClient(found.url)
    return WebSocketClient(found.url, f"{found.board.challenge.slug}_{found.board.phase.slug}")


def _unpark(name: str) -> TeamClient | None:
    """If the last shift was in this process, its connection spares replaying the session."""
    own = _parked.pop(name, None)
    for other, (_, since) in _parked.copy().items():
        expired = _parked.pop(other, None) if time.monotonic() > since + PARKED_SECONDS else None
        if expired:
            expired[0].close()
    return own[0] if own else None


def _shift(claim: Claim, found: Run, caller: TeamClient) -> None:
    fresh = not caller.connected
    if found.answered == found.turns:
        return
    if fresh:
        # Before the reveal, so that a server that cannot be reached costs no quota.
        caller.connect()
    if not engine.reveal(found, claim):
        return
    script, began = turn_sequence.for_run(found), time.monotonic()
    if fresh and caller.keeps_state:
        for position in range(script.opening(found.answered), found.answered):
            claim.progress(found.answered / found.turns)
            caller.ask(script.request(found, position))
    # However long a replay took, new turns get as long, or a run could spend all its shifts replaying.
    now = time.monotonic()
    until, last = now + max(BATCH_SECONDS, now - began), now + LONGEST_SHIFT_SECONDS
    while True:
        _turn(claim, found, caller, script.request(found, found.answered))
        if found.answered == found.turns:
            return
        if time.monotonic() > until:
            if time.monotonic() > last or _others_wait():
                return
            until = time.monotonic() + BATCH_SECONDS


def _turn(claim: Claim, found: Run, caller: TeamClient, request: Request) -> None:
    claim.progress(found.answered / found.turns)
    if not caller.connected:
        caller.connect()
    began = time.perf_counter()
    reply = caller.ask(request)
    seconds = time.perf_counter() - began
    if not engine.record(found, _parse(reply, request) if request["scored"] else None, seconds, claim):
        raise Stale


def _parse(reply: bytes, request: Request) -> object:
    try:
        answer = msgspec.json.decode(reply.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Fault("The reply is not valid JSON in UTF-8.") from error
    # A reply need not name its turn. One that names an earlier turn shows that replies are out of step.
    if isinstance(answer, dict) and answer.keys() & {"turn", "utter_index"}:
        for before in request["history"]:
            names = {"turn": before["turn"], "utter_index": before["inputs"].get("utter_index")}
            if any(name is not None and answer.get(key) == name for key, name in names.items()):
                raise Fault("The reply is for an earlier turn. Send one reply to each request.")
    return answer


def _others_wait() -> bool:
    return Job.objects.filter(state=Job.State.WAITING, queue=Queue.LIVE, due__lte=timezone.now()).exists()


def _back_off(found: Run, fault: Exception) -> None:
    message = f"Turn {found.answered + 1:,}: {fault}"
    detail = repr(fault.__cause__)[:1000] if fault.__cause__ else ""
    if found.test or found.faults >= len(BACK_OFF_SECONDS):
        engine.pause(found, message, detail)
        return
    seconds = BACK_OFF_SECONDS[found.faults]
    engine.log(found, f"{message} Trying again{f' in {seconds} s' if seconds else ''}.", detail)
    engine.change(found, faults=found.faults + 1)
    runs.call_at(found, timezone.now() + timedelta(seconds=seconds))
