"""Corrected gold: re-score every entry, preview the ranks, and switch all at once."""

import math
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery

from leaderboard.models import Board, Entry, Gold, Job, Part, Result, User
from leaderboard.models.entries import EntryQuerySet
from leaderboard.services import audit, boards, mail
from leaderboard.services.errors import Conflict
from leaderboard.services.gold import loading
from leaderboard.services.gold.splits import Layout
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.kinds import RescoreEntry, ScoreEntry
from leaderboard.services.outside import requests, stored
from leaderboard.services.results import final_entries
from leaderboard.services.results.metrics import get_ranking_metric
from scoring.outside import metrics as sources
from scoring.ranking import ranks

# Raised whenever a change to the library alters a score.
SCORING_VERSION = 1


def _once_scored(board: Board) -> EntryQuerySet:
    """These follow the gold, also if one version refused them."""
    return Entry.objects.filter(board=board, number__isnull=False, result__isnull=False)


def _results(gold: Gold) -> QuerySet[Result]:
    return Result.objects.filter(gold=gold, scorer=SCORING_VERSION, entry__board=gold.board_id)


def missing(gold: Gold) -> QuerySet[Entry]:
    return _once_scored(gold.board).exclude(pk__in=_results(gold).values("entry"))


def rescore(gold: Gold, entries: QuerySet[Entry] | None = None) -> None:
    wanted = (missing(gold) if entries is None else entries).values_list("pk", flat=True)
    jobs = {f"{entry}/{gold.pk}": RescoreEntry(entry, gold.pk) for entry in wanted}
    queue.enqueue_all(jobs, gold.board.challenge)


def _jobs(gold: Gold) -> QuerySet[Job]:
    return Job.objects.filter(queue=RescoreEntry.queue, kind=RescoreEntry.kind, key__endswith=f"/{gold.pk}")


def has_waiting_jobs(gold: Gold) -> bool:
    return _jobs(gold).filter(state=Job.State.WAITING).exists()


@dataclass(frozen=True)
class RankChange:
    """An entry that does not count under a version has no rank there."""

    entry_id: int
    before: float | None
    after: float | None
    rank_before: int | None
    rank_after: int | None
    errors: list[str]

    @cached_property
    def entry(self) -> Entry:
        """Only those on one page are ever read."""
        return Entry.objects.select_related("team", "file").get(pk=self.entry_id)


def preview(gold: Gold) -> list[RankChange]:
    """For organizers: how the official result would move, and each entry that this version would refuse."""
    board = gold.board
    switched = _as_switched(gold)
    _rescore_untried(gold)
    rescored = _results(gold).filter(entry__in=_once_scored(board).eligible())
    counting_before = set(final_entries.official(board).values_list("pk", flat=True))
    counting_after = final_entries.select(switched, rescored.filter(counts__isnull=False))
    found = rescored.order_by("entry").values_list(
        "pk", "entry", "entry__result__metrics", "metrics", "errors"
    )
    entries, before, after, errors = [], [], [], []
    for result, entry, old, new, refusals in found:
        if entry in counting_before or result in counting_after or refusals:
            entries.append(entry)
            before.append(old[Part.PRIVATE].get(board.metric) if entry in counting_before else None)
            after.append(new[Part.PRIVATE].get(switched.metric) if result in counting_after else None)
            errors.append(refusals)
    changes = map(RankChange, entries, before, after, _rank(board, before), _rank(switched, after), errors)
    return sorted(changes, key=lambda change: change.rank_after or math.inf)


def _as_switched(gold: Gold) -> Board:
    """Its board under this version, unless the version lacks the metric that would rank."""
    board = copy(gold.board)
    board.gold, board.official_metric = gold, ""
    return board if board.metric in dict(gold.metrics) else gold.board


def _rank(board: Board, scores: list[float | None]) -> list[int | None]:
    return ranks(scores, lower_is_better=get_ranking_metric(board).lower_is_better)


def _rescore_untried(gold: Gold) -> None:
    """An entry that came after a version was replaced has no result for it until someone asks."""
    keys = _jobs(gold).exclude(state=Job.State.DONE).values_list("key", flat=True)
    tried = [key.partition("/")[0] for key in keys]
    if (untried := missing(gold).exclude(pk__in=tried)).exists():
        with transaction.atomic():
            rescore(gold, untried)


@transaction.atomic
def switch(gold: Gold, by: User | None) -> None:
    """Put a version to use, a newer or an older one, as soon as every entry has a result for it."""
    gold.board.challenge.lock()
    board = boards.reload(gold.board)
    if board.phase.final:
        raise Conflict("These results are published, and so frozen. Retract them before you switch the gold.")
    if (gold.rank_by or board.track.rank_by) not in dict(gold.metrics) or board.track.block not in (
        "",
        gold.sizes[Part.PUBLIC]["block"],
    ):
        raise Conflict(f"Gold {gold} lacks the track's ranking metric or block. Change those first.")
    secrets = Layout.parse(board.test_set.layout.read())
    if not secrets.fingerprints.issuperset(loading.open_gold(gold).original.fingerprints):
        # Only an upload ties a board to its items' split, and checks that no other board shows them.
        raise Conflict(
            f"Gold {gold} has other items than the version in use. Upload its file again to use it."
        )
    board.next_gold = None if gold == board.gold else gold
    board.save(update_fields=["next_gold"])
    audit.record(board.challenge, by, f"Asked to switch “{board}” to gold {gold}")
    rescore(gold)
    switch_if_ready(board)


def switch_if_unchanged(gold: Gold) -> None:
    """A new program that changes no score needs no preview. The caller holds the lock."""
    board = boards.reload(gold.board)
    is_new_program = gold.file_id == board.current.file_id and gold.program not in ("", board.current.program)
    if not is_new_program or board.phase.published or board.next_gold_id or missing(gold).exists():
        return
    results = _results(gold).filter(entry__in=_once_scored(board))
    scores = results.values_list("metrics", "entry__result__metrics")
    if gold == board.golds.first() and all(new == old for new, old in scores):
        board.next_gold = gold
        switch_if_ready(board)


def switch_if_ready(board: Board) -> None:
    """Make the switch that a board is waiting for, if it can be made now. The caller holds the lock."""
    gold = board.next_gold
    unscored = board.entries.filter(status__in=[Entry.Status.QUEUED, Entry.Status.SCORING])
    # The program that an entry waits for may be the one that the new version replaces.
    if gold is None or (unscored.exists() and not stored.has_scorer(board.current)) or missing(gold).exists():
        return
    for entry in unscored:
        if stored.get_holder(gold, sources.SCORER) != stored.get_holder(board.current, sources.SCORER):
            requests.cancel(entry, board.current)
        queue.enqueue(ScoreEntry(entry.pk), entry.pk, board.challenge, team_id=entry.team_id)
    # Only a refusal has no counts.
    refusals = _results(gold).filter(entry__in=_once_scored(board), counts__isnull=True)
    for result in refusals.filter(entry__status=Entry.Status.SCORED, entry__withdrawn=None):
        _tell_team(result.entry, result.errors)
    own = _results(gold).filter(entry=OuterRef("pk")).values("pk")
    _once_scored(board).update(result=Subquery(own), status=Entry.Status.SCORED)
    _once_scored(board).filter(result__counts__isnull=True).update(status=Entry.Status.INVALID)
    Gold.objects.filter(pk=board.current.pk).update(replaced=True)
    board.gold, board.next_gold = gold, None
    board.save(update_fields=["gold", "next_gold"])
    boards.invalidate_and_refresh([board])
    audit.record(board.challenge, None, f"“{board}” now uses gold {gold}")


def _tell_team(entry: Entry, errors: list[str]) -> None:
    lead = f"The gold of {entry.board} has changed, and the entry “{entry}” of {entry.team} does not fit it."
    text, link = "\n\n".join([lead, *errors]), entry.get_absolute_url()
    mail.to_teams(entry.board.challenge, [entry.team], "Your entry no longer counts", text, link)
