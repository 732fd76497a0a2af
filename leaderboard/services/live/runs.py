"""Starting, resuming and stopping a run."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from leaderboard.models import Board, Entry, Run, Team
from leaderboard.server import logs
from leaderboard.services import audit, boards
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import Viewer
from leaderboard.services.entries.team_input import NO_DETAILS, Details
from leaderboard.services.errors import Conflict, Forbidden, TooMany, UserError
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import CallTeam
from leaderboard.services.live import engine, turn_sequence, url_guard

MAX_WAIT = timedelta(days=365)


def start(
    viewer: Viewer, board: Board, url: str = "", starts: datetime | None = None, details: Details = NO_DETAILS
) -> Run:
    """Commit run, entry and quota together. Asking again for the run that is open gives that run."""
    team, now = _team(viewer, board), timezone.now()
    if starts and not url.strip():
        raise UserError("A start time is for runs in which the site calls you. Give an address with it.")
    if starts and starts > now + MAX_WAIT:
        raise UserError("Choose a start within the phase, and within a year.")
    starts, url = max(starts or now, now), _check_url(url)
    turns = len(turn_sequence.for_gold(board.current, test=False).turns)
    with transaction.atomic():
        board.challenge.lock()
        if earlier := board.runs.filter(team=team, test=False, status__in=Run.OPEN).first():
            if earlier.url == url and earlier.active:
                return earlier
            raise Conflict(
                f"Your team has a run here that is {earlier.status}. Resume it or end it first: "
                f"{settings.PUBLIC_URL}{earlier.get_absolute_url()}"
            )
        quotas.admit(Team.objects.get(pk=team.pk), boards.reload(board), starts, live=True)
        _limit_rate(team)
        fields = details.checked(board.challenge)
        fields |= {"user": viewer.user, "received": starts, "status": Entry.Status.RUNNING, "live": True}
        entry = Entry.objects.create(team=team, board=board, **fields)
        return _create(board, team=team, entry=entry, url=url, starts=starts, turns=turns)


def start_test(viewer: Viewer, board: Board, url: str = "") -> Run:
    """A run over invented turns. It costs no quota, and works before the phase opens."""
    team = _team(viewer, board)
    _limit_rate(team)
    url = _check_url(url)
    turns = len(turn_sequence.for_gold(board.current, test=True).turns)
    with transaction.atomic():
        board.challenge.lock()
        _limit_rate(team)
        for earlier in board.runs.filter(team=team, test=True, status__in=Run.OPEN):
            engine.lock(earlier)
            engine.end(earlier, "A newer test took its place.")
        return _create(board, team=team, test=True, url=url, turns=turns)


def _team(viewer: Viewer, board: Board) -> Team:
    quotas.check_mode(board, live=True)
    if viewer.team is None or not viewer.has_data_access:
        raise Forbidden("Runs are for approved teams that have accepted the rules. See your team's page.")
    return viewer.team


def _check_url(url: str) -> str:
    """The worker checks again at each connection. This only tells the team sooner."""
    if not url.strip():
        return ""
    endpoint = url_guard.Endpoint.parse(url)
    url_guard.resolve(endpoint.host)
    return endpoint.url


def _limit_rate(team: Team) -> None:
    """Tests and cancelled runs cost no quota, so they have a limit of their own."""
    free = team.runs.filter(entry=None, created__gt=timezone.now() - timedelta(hours=1))
    if free.count() >= settings.LIVE_TESTS_PER_HOUR:
        raise TooMany(
            f"Your team has had {settings.LIVE_TESTS_PER_HOUR} tests and cancelled runs within an hour, "
            "which is the limit. Wait a little."
        )


def _create(board: Board, **fields: object) -> Run:
    run = Run.objects.create(board=board, gold=board.current, **fields)
    _activate(run, "Created.")
    return run


def _activate(run: Run, message: str) -> None:
    engine.log(
        run, f"{message} The site calls {run.url}" if run.url else f"{message} Your system calls the site."
    )
    if run.url:
        schedule_calls(run, run.starts)


def schedule_calls(run: Run, due: datetime, after: str = "") -> None:
    queue.enqueue(CallTeam(run.pk, after), run.pk, run.board.challenge, due=due)


def resume(viewer: Viewer, run: Run, url: str | None = None) -> None:
    """Go on from the first turn without an answer: as before, at another `url`, or with "" as a client."""
    if not viewer.organizer:
        _team(viewer, run.board)
    url = _check_url(run.url if url is None else url)
    with transaction.atomic():
        engine.lock(run)
        if run.active and run.url == url:
            return
        if run.status != Run.Status.PAUSED:
            raise Conflict(f"This run is {run.status}. Only a paused run can be resumed.")
        quota = quotas.get_quota(run.team, run.board, max(timezone.now(), run.starts))
        if quota.closed and quota.refusal:
            raise quota.refusal
        engine.change(run, status=Run.Status.WAITING, reason="", faults=0, url=url)
        _activate(run, "Resumed.")


@transaction.atomic
def stop(run: Run, viewer: Viewer) -> None:
    engine.lock(run)
    if not run.open:
        return
    own = viewer.owns(run.team_id)
    engine.end(run, "Your team ended it." if own else "The organizers ended it.")
    if not own:
        audit.record(viewer.challenge, viewer.user, f"Ended the run of {run.team} in “{run.board}”")


def sweep() -> None:
    """Review the runs that may no longer go on, so that publishing never waits for one."""
    now = timezone.now()
    over = Q(board__phase__closes__lt=now) | Q(board__phase__publishing=True)
    blocked = Q(status__in=Run.ACTIVE) & (
        ~Q(team__status=Team.Status.APPROVED) | Q(board__track__retired=True)
    )
    complete = Q(answered=F("turns"), url="")
    for run in Run.objects.filter(over | blocked | complete, test=False, status__in=Run.OPEN):
        with logs.logged_failure("Reviewing a run"):
            engine.review(run)
