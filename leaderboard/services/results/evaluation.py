"""Checking and scoring entries, in workers."""

import hashlib
from functools import lru_cache

import numpy as np
from django.db.models import Max, Q

from leaderboard.models import Board, Challenge, Entry, Gold, Result, StoredFile
from leaderboard.services import boards, mail
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.gold import loading
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import RescoreEntry, ScoreEntry
from leaderboard.services.jobs.worker import Claim
from leaderboard.services.results import publishing, rescoring
from leaderboard.services.results.metrics import get_ranking_metric
from scoring.counts_io import dump_counts
from scoring.files import File
from scoring.items import Labels
from scoring.problems import InputError

FAILURE = (
    "The site could not score this entry. It costs no quota, and the organizers can see why and try again."
)
LIVE_FAILURE = "The site could not score this run. Its answers are kept, and the organizers can try again."
UNSCORED = (Entry.Status.QUEUED, Entry.Status.SCORING, Entry.Status.FAILED)

_RELATED = ("team", "file", *(f"board__{name}" for name in boards.RELATED))


def _entry(entry_id: int) -> Entry:
    return Entry.objects.select_related(*_RELATED).get(pk=entry_id)


def enqueue(entry: Entry) -> None:
    queue.enqueue(ScoreEntry(entry.pk), entry.pk, entry.board.challenge, team_id=entry.team_id)


def enqueue_all(challenge: Challenge) -> None:
    queued = Entry.objects.filter(team__challenge=challenge, status=Entry.Status.QUEUED)
    jobs = {str(entry): ScoreEntry(entry) for entry in queued.order_by("pk").values_list("pk", flat=True)}
    queue.enqueue_all(jobs, challenge)


def _mark_failed(spec: ScoreEntry) -> None:
    if Entry.objects.filter(pk=spec.entry_id, status__in=Entry.WAITING).update(status=Entry.Status.FAILED):
        entry = _entry(spec.entry_id)
        _tell_team(entry, "could not be scored", failure(entry))


@handles(ScoreEntry, on_failure=_mark_failed)
def score(claim: Claim, spec: ScoreEntry) -> None:
    entry_id = spec.entry_id
    Entry.objects.filter(pk=entry_id, status__in=UNSCORED).update(status=Entry.Status.SCORING)
    entry = _entry(entry_id)
    result = _evaluate(entry, entry.board.current)
    with claim.finishing():
        entry = _entry(entry_id)
        result = _save(result)
        if result.gold_id != entry.board.gold_id:
            enqueue(entry)  # It was moved to another track meanwhile.
        elif entry.waiting:
            _announce(entry, result)
        finish_pending(entry.board.challenge)


@handles(RescoreEntry)
def rescore(claim: Claim, spec: RescoreEntry) -> None:
    entry = _entry(spec.entry_id)
    result = _evaluate(entry, Gold.objects.get(pk=spec.gold_id))
    with claim.finishing():
        _save(result)
        finish_pending(entry.board.challenge)


def failure(entry: Entry) -> str:
    return LIVE_FAILURE if entry.live else FAILURE


def finish_pending(challenge: Challenge) -> None:
    """Go on with any switch of gold, or publishing, that was waiting for results.

    The caller holds the lock.
    """
    for board in boards.for_challenge(challenge).filter(next_gold__isnull=False):
        rescoring.switch_if_ready(board)
    publishing.publish_if_ready(challenge)


def _evaluate(entry: Entry, gold: Gold) -> Result:
    open_gold = loading.open_gold(gold)
    result = Result(entry=entry, gold=gold, scorer=rescoring.SCORER)
    try:
        read = open_gold.read(entry)
    except InputError as error:
        result.errors = [str(problem) for problem in error.problems]
        return result
    counts = open_gold.whole.count(read.labels)
    summaries = {}
    for name, part in open_gold.parts.items():
        if id(part) not in summaries:
            kept = counts.take(part.rows)
            # As lists, because a JSON column may reorder the keys of an object.
            tables = [
                {"name": title, "columns": list(rows[0]), "rows": [list(row.values()) for row in rows]}
                for title, rows in part.test_set.breakdowns(kept).items()
                if rows
            ]
            summaries[id(part)] = part.test_set.metrics(kept), tables
        result.metrics[name], result.breakdowns[name] = summaries[id(part)]
    result.warnings = [str(warning) for warning in read.warnings]
    result.remarks = list(read.notes)
    result.counts = StoredFile.write(File("counts", dump_counts(counts)))
    result.predictions = _digest(read.labels)
    result.equals_gold = result.predictions == _gold_digest(open_gold)
    return result


@lru_cache(maxsize=4)
def _gold_digest(gold: loading.OpenGold) -> str:
    return _digest(gold.whole.gold)


def _digest(labels: Labels) -> str:
    each = b"".join(
        hashlib.blake2b(repr(sorted(label)).encode(), digest_size=8).digest() for label in labels.values
    )
    return hashlib.sha256(np.frombuffer(each, dtype=np.uint64)[labels.codes].tobytes()).hexdigest()


def _save(result: Result) -> Result:
    if earlier := Result.objects.filter(
        entry=result.entry_id, gold=result.gold_id, scorer=result.scorer
    ).first():
        return earlier
    if result.counts:
        result.counts.save()
    result.save()
    return result


def _announce(entry: Entry, result: Result) -> None:
    board = entry.board
    entry.result = result
    entry.status = Entry.Status.INVALID if result.errors else Entry.Status.SCORED
    if not result.errors and entry.number is None:
        entry.number = _next_number(entry, board)
    entry.save(update_fields=["result", "status", "number"])
    if result.errors:
        cost = [] if entry.live else ["A refused entry costs no quota."]
        _tell_team(entry, "was refused", "\n\n".join([*result.errors, *cost]))
        return
    boards.invalidate_and_refresh([board])
    for gold in board.golds.filter(Q(number__gt=board.current.number) | Q(pk=board.next_gold_id)):
        rescoring.rescore(gold, Entry.objects.filter(pk=entry.pk))
    access = BoardAccess(Viewer(board.challenge, entry.team), board)
    text = "The file is valid. Its scores are hidden for now."
    if access.sees_scores(entry):
        score = get_ranking_metric(board).scale.format(result.metrics[access.part][board.metric])
        text = f"{board.metric}: {score}, on {access.part_title}."
    _tell_team(entry, "was scored", text)


def _next_number(entry: Entry, board: Board) -> int:
    # All baselines are cited as team 0, so their numbers must differ from each other's too.
    namesakes = board.entries.filter(team=entry.team_id)
    if entry.baseline:
        namesakes |= board.entries.filter(baseline=True)
    return (namesakes.aggregate(last=Max("number"))["last"] or 0) + 1


def _tell_team(entry: Entry, event: str, text: str) -> None:
    if entry.uses_quota:
        text = f"The entry “{entry}” of {entry.team} in {entry.board} {event}.\n\n{text}"
        mail.to_teams(
            entry.board.challenge, [entry.team], f"Your entry {event}", text, entry.get_absolute_url()
        )
