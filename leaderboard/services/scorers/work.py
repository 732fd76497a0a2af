"""Handing jobs to scorers, under the same leases and retries as the site's own workers have."""

import threading
import time
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Q
from django.urls import reverse

from leaderboard.models import Board, Entry, Gold, Job, StoredFile
from leaderboard.models.jobs import ScorerToken
from leaderboard.scorer.protocol import Asking, Assignment, Offer
from leaderboard.services import boards
from leaderboard.services.errors import Conflict, Forbidden, UserError
from leaderboard.services.jobs import claims
from leaderboard.services.jobs.kinds import RescoreEntry, RunScorer, ScoreEntry
from leaderboard.services.outside import stored, versions
from leaderboard.services.scorers import programs, tokens
from scoring.files import File
from scoring.outside.metrics import SCORER, Declared, from_source

WAIT_SECONDS = 2
LOOK_SECONDS = 0.04
# A scorer that waits holds one of a web process's threads.
_waiting = threading.BoundedSemaphore(2)


def list_boards(token: ScorerToken, challenge: str, track: str, phase: str | None) -> list[Board]:
    if challenge != token.challenge.slug:
        raise Forbidden(f"This token is for the challenge “{token.challenge.slug}”.")
    found = boards.for_challenge(token.challenge).filter(track__slug=track)
    found = found.filter(phase__slug=phase) if phase else found
    served = [b for b in found if stored.has_scorer(b.current) or any(map(stored.has_scorer, b.golds.all()))]
    if not served:
        where = f"“{track}” in the phase “{phase}”" if phase else f"“{track}”"
        raise UserError(
            f"There is no track {where} that has gold, and metrics for a scorer. See Scorers in the panel."
        )
    return served


def _check_one_gold(served: list[Board]) -> None:
    if len({board.test_set_id for board in served}) > 1:
        phases = ", ".join(board.phase.slug for board in served)
        raise UserError(f"Each phase has its own gold, so this needs --phase. Choose from: {phases}.")


def _check_own_gold(served: list[Board]) -> None:
    _check_one_gold(served)
    if any(board.current.shuffled for board in served):
        raise UserError("This track's teams get new ids in a secret order, which --ref cannot have. Drop it.")


def offer(token: ScorerToken, served: list[Board], asking: Asking, address: str) -> Offer:
    """A job, or else an answer as soon as there is one. That one is left, as the caller may be gone."""
    if asking.has_ref:
        _check_own_gold(served)
    tokens.note_call(token, served[0].track, address)
    if asking.is_new:
        program = asking.program[:12]
        tokens.record_use(token, f"started on “{served[0].track}” from {address}, with the program {program}")
    for board in served:
        if asking.is_new or board.golds.filter(program="").exists():
            programs.register(board, asking.program, is_new=asking.is_new)
    golds = Gold.objects.filter(board__in=served, program=asking.program).values_list("pk", flat=True)
    own = Q(queue=RunScorer.queue, arguments__gold_id__in=list(golds))
    if claim := claims.claim_next(RunScorer.queue, own):
        return Offer(_assign(claim.job), is_pending=True)
    jobs = token.challenge.jobs.pending()
    is_pending = jobs.filter(own | Q(kind__in=[ScoreEntry.kind, RescoreEntry.kind])).exists()
    has_waited = asking.waits and _wait(own)
    notices = [_describe_other_program(boards.reload(board), asking.program) for board in served]
    return Offer(None, is_pending, has_waited, list(filter(None, notices)))


def _wait(own: Q) -> bool:
    if not _waiting.acquire(blocking=False):
        return False
    try:
        end = time.monotonic() + WAIT_SECONDS
        while not claims.list_free(RunScorer.queue).filter(own).exists() and time.monotonic() < end:
            time.sleep(LOOK_SECONDS)
    finally:
        _waiting.release()
    return True


def _describe_other_program(board: Board, program: str) -> str:
    if board.current.program == program or board.phase.published:
        return ""
    own = board.golds.filter(program=program, number__gt=board.current.number).first()
    if own is None:
        return f"“{board}” is scored by another program now. Start this scorer again to bring its own back."
    page = reverse(
        "panel-version", args=[board.challenge.slug, board.track.slug, board.phase.slug, own.number]
    )
    return (
        f"“{board}” was scored by another program, or against other gold. New entries wait until you "
        f"have looked at the changes and switched: {settings.PUBLIC_URL}{page}"
    )


@dataclass(frozen=True)
class ScorerJob:
    job: Job
    entry: Entry
    gold: Gold

    @classmethod
    def of(cls, job: Job) -> "ScorerJob":
        entry = Entry.objects.select_related("file", "board__track").get(pk=job.arguments["entry_id"])
        return cls(job, entry, Gold.objects.select_related("file", "labels").get(pk=job.arguments["gold_id"]))

    @property
    def files(self) -> dict[str, StoredFile]:
        """The gold has the same ids and order as the entry."""
        gold = self.gold.file if self.entry.follows_gold else self.gold.labels
        named = {"entry": self.entry.file, "items": self.job.output}
        named["gold"] = None if versions.is_off_site(self.gold) else gold
        return {key: file for key, file in named.items() if file}


def _assign(job: Job) -> Assignment:
    work = ScorerJob.of(job)
    return Assignment(
        id=job.public_id,
        attempt=job.attempt,
        entry=work.entry.public_id,
        files={key: (file.name, file.sha256) for key, file in work.files.items()},
        renew_seconds=claims.RENEW_SECONDS,
    )


def find_claim(token: ScorerToken, job: str, attempt: int) -> claims.Claim:
    found = token.challenge.jobs.filter(public_id=job, kind=RunScorer.kind, state=Job.State.RUNNING).first()
    if found is None or found.attempt != attempt:
        raise Conflict("This job is over, or has passed to another scorer.")
    return claims.Claim(found)


def renew(token: ScorerToken, claim: claims.Claim, address: str) -> None:
    claim.renew()
    tokens.note_call(token, ScorerJob.of(claim.job).entry.board.track, address)


def read_file(token: ScorerToken, claim: claims.Claim, key: str) -> File | None:
    work = ScorerJob.of(claim.job)
    if key not in work.files:
        return None
    if key == "gold":
        _record_download(token, work.gold)
    return work.files[key].read()


def hand_out_gold(token: ScorerToken, served: list[Board]) -> Gold:
    """On record, for trying a program."""
    _check_one_gold(served)
    _record_download(token, served[0].current)
    return served[0].current


def _record_download(token: ScorerToken, gold: Gold) -> None:
    tokens.record_use(token, f"downloaded gold {gold} of “{gold.board}”")


def list_metrics(board: Board) -> list[Declared]:
    return from_source(board.track.outside_metrics, SCORER)
