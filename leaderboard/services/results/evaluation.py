"""Checking and scoring entries, in workers."""

from django.conf import settings
from django.db.models import Max, Q

from leaderboard.models import Board, Challenge, Entry, Gold, Job, Result
from leaderboard.services import boards, mail
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles, register_failure
from leaderboard.services.jobs.kinds import RescoreEntry, RunScorer, ScoreEntry
from leaderboard.services.outside import requests, stored
from leaderboard.services.results import entry_result, publishing, rescoring
from leaderboard.services.results.entry_result import ScorerNeeded
from leaderboard.services.results.metrics import get_ranking_metric
from scoring.outside.metrics import SCORER

FAILURE = (
    "The site could not score this entry. It costs no quota, and the organizers can see why and try again."
)
LIVE_FAILURE = "The site could not score this run. Its answers are kept, and the organizers can try again."
UNSCORED = (Entry.Status.QUEUED, Entry.Status.SCORING, Entry.Status.FAILED)


def _entry(entry_id: int) -> Entry:
    return Entry.objects.select_related("board__track__challenge", "board__phase").get(pk=entry_id)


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
    entry = Entry.objects.select_related("file", "board__gold").get(pk=entry_id)
    gold = entry.board.current
    found = entry_result.compute(entry, gold)
    with claim.finishing():
        entry = _entry(entry_id)
        result = _save(found) if isinstance(found, Result) else None
        if gold.pk != entry.board.gold_id:
            enqueue(entry)  # It was moved to another track meanwhile, or the gold was switched.
        elif entry.waiting and result:
            entry.board.gold = gold
            _accept(entry, result)
        elif entry.waiting and isinstance(found, ScorerNeeded):
            Entry.objects.filter(pk=entry_id).update(status=Entry.Status.QUEUED)
            requests.add(entry, gold, found.items, after_failure=True)
        if entry.board.next_gold_id or entry.board.phase.publishing:
            finish_pending(entry.board.challenge)


@handles(RescoreEntry)
def rescore(claim: Claim, spec: RescoreEntry) -> None:
    entry = Entry.objects.select_related("file", "result").get(pk=spec.entry_id)
    gold = Gold.objects.get(pk=spec.gold_id)
    found = entry_result.compute(entry, gold)
    with claim.finishing():
        if isinstance(found, ScorerNeeded):
            requests.add(entry, gold, found.items, after_failure=False)
        else:
            _save(found)
        if not rescoring.has_waiting_jobs(gold):  # Nothing can follow before the last of them.
            rescoring.switch_if_unchanged(gold)
            finish_pending(entry.board.challenge)


def resume(entry_id: int, holder_id: int) -> None:
    """Go on with the results that waited for the scorer's values. The caller holds the lock."""
    entry = _entry(entry_id)
    if entry.status in UNSCORED:
        enqueue(entry)
        return
    for gold in entry.board.golds.all():
        if stored.get_holder(gold, SCORER) == holder_id:
            rescoring.rescore(gold, rescoring.missing(gold).filter(pk=entry_id))


def _mark_scorer_failed(spec: RunScorer) -> None:
    board = boards.with_related().filter(entries=spec.entry_id).first()
    if board and stored.get_holder(board.current, SCORER) == spec.gold_id:
        _mark_failed(ScoreEntry(spec.entry_id))


register_failure(RunScorer, _mark_scorer_failed)


def failure(entry: Entry) -> str:
    job = requests.find_latest(entry, entry.board.current)
    if job and job.state == Job.State.FAILED:
        cost = "Its answers are kept" if entry.live else "This costs no quota"
        return f"{job.error.splitlines()[0]} {cost}, and the organizers can see why and try again."
    return LIVE_FAILURE if entry.live else FAILURE


def finish_pending(challenge: Challenge) -> None:
    """Go on with any switch of gold, or publishing, that was waiting for results.

    The caller holds the lock.
    """
    switching = Board.objects.filter(track__challenge=challenge, next_gold__isnull=False)
    for pk in switching.values_list("pk", flat=True):
        rescoring.switch_if_ready(boards.with_related().get(pk=pk))
    publishing.publish_if_ready(challenge)


def _save(result: Result) -> Result:
    earlier = Result.objects.filter(entry=result.entry_id, gold=result.gold_id, scorer=result.scorer)
    if earlier.exists():
        return earlier.get()
    if result.counts:
        result.counts.save()
    result.save()
    return result


def _accept(entry: Entry, result: Result) -> None:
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
    if settings.SENDS_MAIL:
        _tell_team(entry, "was scored", _describe_score(entry, result))


def _describe_score(entry: Entry, result: Result) -> str:
    board = entry.board
    access = BoardAccess(Viewer(board.challenge, entry.team), board)
    if not access.sees_scores(entry):
        return "The file is valid. Its scores are hidden for now."
    score = get_ranking_metric(board).scale.format(result.metrics[access.part][board.metric])
    return f"{board.metric}: {score}, on {access.part_title}."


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
            entry.board.challenge,
            [entry.team],
            f"Your entry {event}",
            text,
            entry.get_absolute_url(),
            optional=entry.status == Entry.Status.SCORED,
        )
