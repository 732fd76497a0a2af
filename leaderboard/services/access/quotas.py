"""Who may submit now. Pages, API, command line and live runs all ask here."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from leaderboard.models import Board, Entry, Grant, Job, Phase, Team
from leaderboard.models.time_zones import format_utc
from leaderboard.services import boards
from leaderboard.services.errors import Forbidden, TooMany, UserError
from leaderboard.services.jobs.kinds import CheckFile


class RulesNotAccepted(Forbidden):
    """The team can lift this refusal itself, so it stops no run that is under way."""


@dataclass(frozen=True)
class Quota:
    """A team's standing on one board. `None` is no limit."""

    total: int | None
    total_left: int | None
    daily: int | None
    daily_left: int | None
    resets: datetime
    closes: datetime | None
    refusal: UserError | None

    @property
    def closed(self) -> bool:
        return isinstance(self.refusal, Forbidden) and not self.needs_acceptance

    @property
    def needs_acceptance(self) -> bool:
        return isinstance(self.refusal, RulesNotAccepted)

    @property
    def reset_helps(self) -> bool:
        """Whether the next day gives the team an entry that it does not have today."""
        if self.daily_left is None or (self.closes and self.closes < self.resets):
            return False
        return self.total_left is None or self.total_left > self.daily_left


def get_deadline(team: Team, phase: Phase, track_id: int | None = None) -> datetime | None:
    """With the team's extensions in this track or, without a track, in any."""
    grants = team.grants.filter(phase=phase)
    return _extend(phase, (each for each in grants if not track_id or each.track_id in (None, track_id)))


def _extend(phase: Phase, grants: Iterable[Grant]) -> datetime | None:
    # Publishing cut short the extensions of its time. They count again if the phase is reopened.
    later = [g.closes for g in grants if g.closes and not (phase.retracted and g.created < phase.retracted)]
    return phase.deadline and max([phase.deadline, *later])


def find_extended(team: Team, candidates: Iterable[Board], at: datetime | None = None) -> Board | None:
    """The latest board that is open only to teams with an extension, if this team has one."""
    at = at or timezone.now()
    over = [each for each in candidates if each.phase.deadline and each.phase.deadline < at]
    for board in reversed(over):
        if not board.phase.final and (end := get_deadline(team, board.phase, board.track_id)) and at <= end:
            return board
    return None


def get_quota(team: Team, board: Board, at: datetime | None = None) -> Quota:
    at = at or timezone.now()
    phase = board.phase
    midnight = datetime.combine(at.astimezone(UTC).date(), time(), UTC)
    resets = midnight + timedelta(days=1)

    grants = list(team.grants.filter(phase=phase))
    here = [grant for grant in grants if grant.track_id in (None, board.track_id)]
    closes = _extend(phase, here)
    extra = grants if phase.shared_quota else here

    # Where the phase sets no total, a live track has one run of its own, which other tracks cannot spend.
    one_run = phase.max_entries is None and board.track.live
    total = 1 if one_run else phase.max_entries
    if total is not None:
        total += sum(grant.entries for grant in (here if one_run else extra))
    daily = phase.max_daily
    if daily is not None:
        daily += sum(grant.entries for grant in extra if midnight <= grant.created < resets)

    sharing = Q(board__phase=phase) if phase.shared_quota else Q(board=board)
    counted = Q(status__in=Entry.ACCEPTED) | Q(live=True)
    spent = team.entries.filter(sharing, counted, uses_quota=True)
    times = list(spent.values_list("received", flat=True))
    used = spent.filter(board=board).count() if one_run else len(times)
    total_left = None if total is None else max(0, total - used)
    daily_left = None if daily is None else max(0, daily - sum(midnight <= when < resets for when in times))

    refusal: UserError | None = None
    if reason := _why_closed(team, board, at, closes):
        refusal = Forbidden(reason)
    elif not team.has_accepted(board.challenge.rules):
        refusal = RulesNotAccepted("The rules have changed. Accept them on your team's page to go on.")
    elif total_left == 0:
        refusal = TooMany(f"Your team has used all {total} of its entries in this phase.")
    elif daily_left == 0:
        then = f"The count resets at {format_utc(resets)}."
        if closes and closes < resets:
            then = "The phase closes before the count resets."
        refusal = TooMany(f"Your team has used its {daily} entries for today. {then}")
    return Quota(total, total_left, daily, daily_left, resets, closes, refusal)


def _why_closed(team: Team, board: Board, at: datetime, closes: datetime | None) -> str | None:
    phase = board.phase
    if team.status == Team.Status.PENDING:
        return "Your team is waiting for the organizers' approval."
    if not team.approved:
        return f"Your team was {team.status}. {team.reason}".strip()
    if board.track.retired:
        return "This track is retired and takes no more entries."
    if at < phase.opens and not phase.retracted:
        return f"This phase opens at {format_utc(phase.opens)}."
    if closes and at > closes:
        return f"This phase closed at {format_utc(closes)}."
    if phase.final:
        return "This phase is over: its results are final."
    if boards.is_locked(board):
        return "This phase opens once the official results are published."
    return None


def check_mode(board: Board, *, live: bool) -> None:
    if live != board.track.live:
        how = "evaluated live and takes no files" if board.track.live else "not evaluated live. Upload a file"
        raise Forbidden(f"This track is {how}.")


def admit(team: Team, board: Board, at: datetime, *, live: bool = False) -> None:
    """Refuse unless the team may enter at this time. Only under the challenge's lock is the answer final."""
    check_quota(team, board, at, live=live)
    limit_free_uploads(team, at)


def check_quota(team: Team, board: Board, at: datetime, *, live: bool = False) -> None:
    """The part of `admit` that another entry, or a change of the settings, can overturn."""
    check_mode(board, live=live)
    if refusal := get_quota(team, board, at).refusal:
        raise refusal


def limit_free_uploads(team: Team, at: datetime) -> None:
    """Checks, refused files and refunded entries cost no quota, so they have a limit of their own."""
    since = at - timedelta(hours=1)
    free = Q(status__in=[Entry.Status.INVALID, Entry.Status.FAILED]) | Q(
        uses_quota=False, withdrawn__isnull=False
    )
    used = team.entries.filter(free, received__gt=since).count()
    used += Job.objects.filter(kind=CheckFile.kind, key__startswith=f"{team.pk}/", created__gt=since).count()
    if used >= settings.FREE_UPLOADS_PER_HOUR:
        raise TooMany(
            f"Your team has sent {used} checks and refused files within an hour, which is the limit. "
            "Wait a little, or check your file offline with `goldboard check`."
        )
