"""The one engine of a run: reveal a turn, store its answer, and end as an entry."""

from dataclasses import replace
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Q
from django.utils import timezone

from leaderboard.models import Entry, Job, Run, RunAnswer, RunEvent, StoredFile
from leaderboard.services import boards, mail
from leaderboard.services.access import quotas
from leaderboard.services.errors import TooLarge
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.kinds import CallTeam
from leaderboard.services.live import turn_sequence
from leaderboard.services.results import evaluation
from scoring.formats.facts import label_key, write_records
from scoring.tasks import task_class

MAX_ANSWER_BYTES = 2**16
MAX_WARNINGS = 20


def log(run: Run, message: str, detail: str = "") -> None:
    RunEvent.objects.create(run=run, message=message, detail=detail)


def lock(run: Run) -> None:
    """Take the challenge's lock and the run's own, and read the run afresh."""
    run.board.challenge.lock()
    run.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))


def change(run: Run, **fields: Any) -> None:
    Run.objects.filter(pk=run.pk).update(**fields)
    for name, value in fields.items():
        setattr(run, name, value)


@transaction.atomic
def review(run: Run) -> None:
    """Check whether a run may go on, and end or pause it if not."""
    lock(run)
    if not run.open:
        return
    if run.answered == run.turns:
        end(run)
        return
    if run.test:
        return
    board, now = boards.reload(run.board), timezone.now()
    quota = quotas.get_quota(run.team, board, max(now, run.starts))
    if board.phase.final or (quota.closes and now > quota.closes):
        end(run, "The phase closed.")
    elif quota.closed and run.active:
        # A disqualification can be lifted, and so it leaves the run to be resumed.
        pause(run, str(quota.refusal))
    elif quota.closes != run.closes:
        change(run, closes=quota.closes)


def is_overdue(run: Run) -> bool:
    return run.closes is not None and timezone.now() > run.closes


@transaction.atomic
def reveal(run: Run, claim: Claim | None = None) -> bool:
    """Whether turns may be sent. If so, the run is on record as having seen inputs before the first is."""
    review(run)
    if not run.active or (claim and not claim.row.exists()):
        return False
    if run.asked is None:
        _begin(run)
    change(run, status=Run.Status.RUNNING, asked=timezone.now())
    return True


def _begin(run: Run) -> None:
    gold = run.board.current
    if gold.pk != run.gold_id:
        change(run, gold=gold, turns=len(turn_sequence.for_gold(gold, run.test).turns))
    log(run, "The first turn went out.")
    if run.test:
        return
    sharing = run.team.entries.filter(live=True, board__test_set=run.board.test_set_id)
    shown = sharing.filter(Q(run=None) | Q(run__asked__isnull=False))
    if shown.exists():
        # An unfinished run on another track can learn as much from this one as this one from it.
        unfinished = shown.filter(status=Entry.Status.RUNNING).values_list("pk", flat=True)
        Entry.objects.filter(pk__in=[run.entry_id, *unfinished]).update(seen_inputs=True)


def record(run: Run, answer: object, seconds: float, claim: Claim | None = None) -> bool:
    """Store the answer to the turn that is out. Only once this has returned true may the next be sent.

    It stores nothing if the run has stopped or moved on meanwhile, or if the claim is stale.
    """
    sequence, position = turn_sequence.for_run(run), run.answered
    facts, problems = sequence.read(position, answer)
    size = run.size + len(facts.encode())
    if size > settings.MAX_ENTRY_BYTES:
        raise TooLarge(f"The answers are over an entry's limit of {settings.MAX_ENTRY_BYTES // 2**20} MB.")
    fields: dict[str, Any] = {"answered": position + 1, "asked": timezone.now(), "size": size, "faults": 0}
    for problem in problems:
        warnings = fields.setdefault("warnings", dict(run.warnings))
        if problem.cause in warnings or len(warnings) < MAX_WARNINGS:
            count, first = warnings.get(problem.cause, (0, str(replace(problem, file=""))))
            warnings[problem.cause] = [count + 1, first]
    if is_overdue(run):
        review(run)
    current = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING, answered=position)
    with transaction.atomic():
        if not (current.filter(Exists(claim.row)) if claim else current).update(**fields):
            return False
        turn = sequence.turns[position].id
        RunAnswer.objects.create(run_id=run.pk, position=position, turn=turn, facts=facts, seconds=seconds)
    for name, value in fields.items():
        setattr(run, name, value)
    return True


def pause(run: Run, reason: str, detail: str = "") -> None:
    """The caller holds the locks. A test is not worth resuming, and fails instead."""
    _stop(run, Run.Status.FAILED if run.test else Run.Status.PAUSED, reason)
    log(run, f"{run.status.capitalize()}. {reason}", detail)
    if not run.test:
        text = f"The run of {run.team} in {run.board} is paused. Its answers so far are kept.\n\n{reason}"
        mail.to_teams(run.board.challenge, [run.team], "Your run is paused", text, run.get_absolute_url())


def end(run: Run, reason: str = "") -> None:
    """Make an entry of the answers so far, or give it back if no input was seen.

    The caller holds the locks.
    """
    entry, complete = run.entry, run.answered == run.turns
    if not complete and (entry is None or run.asked is None):
        _stop(run, Run.Status.CANCELLED, reason)
        log(run, f"Cancelled, at no cost in quota. {reason}")
        if entry:
            change(run, entry=None)
            entry.delete()
        return
    _stop(run, Run.Status.FINISHED, "" if complete else reason)
    log(run, "Every turn is answered." if complete else f"Ended after {run.answered:,} turns. {reason}")
    if entry:
        _submit(run, entry)


def _stop(run: Run, status: str, reason: str) -> None:
    change(run, status=status, reason=reason)
    Job.objects.filter(kind=CallTeam.kind, key=str(run.pk)).cancel()


def _submit(run: Run, entry: Entry) -> None:
    answers = run.answers.exclude(facts="").order_by("position").values_list("turn", "facts")
    key = label_key(task_class(run.gold.task).label_type)
    records = ({"id": turn, key: msgspec.json.decode(label)} for turn, label in answers)
    file = write_records("live-run.jsonl", records)
    if not file.data:
        Entry.objects.filter(pk=entry.pk).update(status=Entry.Status.INVALID)
        return
    Entry.objects.filter(pk=entry.pk).update(file=StoredFile.keep(file), status=Entry.Status.QUEUED)
    evaluation.enqueue(entry)
