"""How a challenge's scorers are doing, for its organizers."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.core.cache import cache
from django.db.models import Max, QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Board, Challenge, Entry, Job, Phase, Track
from leaderboard.services import boards, mail
from leaderboard.services.jobs.kinds import RunScorer
from leaderboard.services.outside import requests, stored, versions
from scoring.outside import CUSTOM
from scoring.outside.metrics import SCORER

SILENCE = timedelta(minutes=1)
MAIL_AFTER = timedelta(minutes=10)
MAIL_EVERY = timedelta(hours=12)


@dataclass(frozen=True)
class BoardStatus:
    board: Board
    waiting: int
    last_call: datetime | None
    whole_only: list[str] | None
    """The metrics that have no per-item values, or None before any entry is scored."""

    @property
    def is_silent(self) -> bool:
        return self.last_call is None or timezone.now() - self.last_call > SILENCE

    @property
    def is_off_site(self) -> bool:
        return versions.is_off_site(self.board.current)

    @property
    def command(self) -> str:
        board = self.board
        words = ["goldboard", "scorer", "--url", settings.PUBLIC_URL, board.challenge.slug, board.track.slug]
        words += ["--phase", board.phase.slug, "--ref", "GOLD"] if self.is_off_site else []
        return shlex.join([*words, "--", "python", "score.py"])

    @property
    def items_warning(self) -> str:
        if self.whole_only == [] or self.board.phase.published:
            return ""
        loss = "no intervals, no tests and no private part"
        if self.board.test_set.private_share:
            loss += ", so such scores stay hidden until the results are published"
        if self.whole_only:
            return f"Your program gives no per-item values for {', '.join(self.whole_only)}. There are {loss}"
        return f"Without per-item values from your program there are {loss}. Enter a baseline to try it"


def list_boards(challenge: Challenge) -> list[BoardStatus]:
    return [
        _get_status(board) for board in boards.for_challenge(challenge) if stored.has_scorer(board.current)
    ]


def _get_status(board: Board) -> BoardStatus:
    last_call = board.track.scorer_calls.filter(token__revoked=None).aggregate(last=Max("last"))["last"]
    return BoardStatus(board, _list_waiting(board).count(), last_call, _list_whole_only(board))


def _list_waiting(board: Board) -> QuerySet[Job]:
    return requests.list_pending().filter(arguments__gold_id=stored.get_holder(board.current, SCORER))


def _list_whole_only(board: Board) -> list[str] | None:
    entry = Entry.objects.filter(board=board).scored().last()
    if entry is None or (values := stored.load(entry, board.current).get(SCORER)) is None:
        return None
    return list(values.totals)


def list_without_gold(challenge: Challenge) -> list[tuple[Track, Phase]]:
    """Where a custom track could take entries with its gold off the site."""
    filled = set(boards.for_challenge(challenge).values_list("track", "phase"))
    tracks = challenge.tracks.filter(task=CUSTOM, retired=False)
    return [
        (t, p) for t in tracks for p in challenge.phases.filter(published=None) if (t.pk, p.pk) not in filled
    ]


def list_runs(challenge: Challenge) -> QuerySet[Job]:
    """The latest first."""
    return challenge.jobs.filter(kind=RunScorer.kind, attempt__gt=0).order_by("-pk")


def list_alerts(challenge: Challenge) -> Iterator[str]:
    for status in list_boards(challenge):
        board = status.board
        if status.is_silent and status.waiting:
            entries = f"{status.waiting:,} entr{pluralize(status.waiting, 'y waits,ies wait')}"
            yield f"{entries} in “{board}”, and no scorer is calling"
        elif status.is_silent and board.phase.state in ("open", "upcoming"):
            yield f"No scorer is calling for “{board}”"
        # Once teams have entered, nothing can be done about it.
        if status.items_warning and not board.entries.filter(baseline=False).exists():
            yield f"“{board}”: {status.items_warning}"


def remind() -> None:
    """Write to the organizers where entries have waited long, and no scorer has taken any of them."""
    since = timezone.now() - MAIL_AFTER
    late = requests.list_pending().filter(created__lt=since).values("challenge")
    for challenge in Challenge.objects.filter(pk__in=late) if settings.SENDS_MAIL else ():
        for board in boards.for_challenge(challenge):
            waiting = _list_waiting(board)
            is_stuck = waiting.filter(created__lt=since).exists() and not _has_work_done(board, since)
            if is_stuck and cache.add(f"scorer-reminder/{board.pk}", True, MAIL_EVERY.total_seconds()):
                text = f"Entries in “{board}” wait for your scorer, and none takes them."
                path, organizers = reverse("panel-scorers", args=[challenge.slug]), challenge.organizers.all()
                mail.to_people(challenge, organizers, "Entries wait for your scorer", text, path)


def _has_work_done(board: Board, since: datetime) -> bool:
    runs = list_runs(board.challenge).filter(arguments__gold_id=stored.get_holder(board.current, SCORER))
    return runs.filter(lease__gt=since).exists()
