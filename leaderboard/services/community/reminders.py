"""One mail before a phase closes, to each team that has no entry in it or has yet to choose."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Entry, Phase, Team, time_zones
from leaderboard.server import logs
from leaderboard.services import boards, mail
from leaderboard.services.access import quotas

NOTICE = timedelta(hours=48)


def send_due() -> None:
    if not settings.SENDS_MAIL:
        return
    now = timezone.now()
    soon = (now, now + NOTICE)
    closing = Phase.objects.filter(Q(closes__range=soon) | Q(grants__closes__range=soon))
    running = closing.filter(challenge__draft=False, opens__lt=now, published=None, publishing=False)
    for phase in running.select_related("challenge").distinct():
        with logs.logged_failure("Reminding teams"):
            for team in _list_behind(phase, phase.challenge.teams.all()):
                _remind(phase, team, now)


def _list_behind(phase: Phase, teams: QuerySet[Team]) -> dict[Team, str]:
    """The teams that have had no reminder, each with what it has left to do."""
    accepted = Entry.objects.filter(
        board__phase=phase, team__in=teams, status__in=Entry.ACCEPTED, baseline=False
    ).eligible()
    counts = accepted.values("team", "board").annotate(
        n=Count("pk"), picked=Count("pk", filter=Q(chosen=True))
    )
    entered, limit = {row["team"] for row in counts}, phase.final_entries
    # With no more entries than places, all of them count, and there is nothing to choose.
    unchosen = {row["team"] for row in counts if limit and row["n"] > limit and not row["picked"]}
    reachable = teams.filter(status=Team.Status.APPROVED).exclude(members=None).exclude(reminded_of=phase)
    return {
        team: "has not chosen its final entries" if team.pk in unchosen else "has no entry yet"
        for team in reachable
        if team.pk in unchosen or team.pk not in entered
    }


def _find_deadline(phase: Phase, team: Team, now: datetime) -> datetime | None:
    """The team's own, if the time to remind it has come: in a short phase, that is halfway."""
    own_quotas = [quotas.get_quota(team, board, now) for board in boards.with_related().filter(phase=phase)]
    closes = min((each.closes for each in own_quotas if each.closes and not each.closed), default=None)
    return closes if closes and closes - now <= min(NOTICE, (closes - phase.opens) / 2) else None


def _remind(phase: Phase, team: Team, now: datetime) -> None:
    challenge = phase.challenge
    if not (closes := _find_deadline(phase, team, now)):
        return
    with transaction.atomic():
        challenge.lock()
        # Again under the lock: the team may have entered, or another server may have reminded it.
        if lack := _list_behind(phase, challenge.teams.filter(pk=team.pk)).get(team):
            phase.reminded_teams.add(team)
            when = time_zones.describe(closes, phase.time_zone)
            text = f"The phase “{phase}” closes on {when}. Your team, {team}, {lack}."
            path = reverse("team", args=[challenge.slug])
            mail.to_teams(challenge, [team], f"{phase} closes soon", text, path, optional=True)
