"""Checking a challenge's downloads against its gold: briefly at upload, and the rest in a job."""

import math
import time
from collections.abc import Iterator

from leaderboard.models import Challenge, Download, Gold, Phase, StoredFile
from leaderboard.models.gold import Overlap
from leaderboard.services.gold import overlaps
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import CheckDownloads

UPLOAD_SECONDS, UPLOAD_BYTES = 5, 4 * 2**20
"""How long an organizer's upload waits for the check, and up to which size of a download."""
JOB_SECONDS = 20
"""Then a new job goes on, so that others get their turn."""


def start(challenge: Challenge) -> None:
    """Call this after the transaction that adds gold or downloads. Until it is done, teams lack the files."""
    if not _check(challenge, UPLOAD_SECONDS, UPLOAD_BYTES):
        queue.enqueue(CheckDownloads(challenge.pk), challenge.pk, challenge)


@handles(CheckDownloads)
def run(claim: Claim, spec: CheckDownloads) -> None:
    challenge = Challenge.objects.get(pk=spec.challenge_id)
    is_done = _check(challenge, JOB_SECONDS, math.inf)
    with claim.finishing():
        if not is_done:
            queue.enqueue(spec, challenge.pk, challenge)


def _check(challenge: Challenge, seconds: float, largest: float) -> bool:
    """Returns whether nothing is left to check."""
    end = time.monotonic() + seconds
    for file, golds in _list_unchecked(challenge):
        if file.size > largest:
            return False
        download = overlaps.OpenDownload(file)
        for gold in golds:
            if time.monotonic() > end:
                return False
            found = Overlap(gold=gold, sha256=file.sha256, kind=overlaps.measure(download, gold))
            Overlap.objects.bulk_create([found], ignore_conflicts=True)
    return True


def _list_unchecked(challenge: Challenge) -> Iterator[tuple[StoredFile, list[Gold]]]:
    """The smallest file first."""
    golds = Gold.objects.filter(board__track__challenge=challenge)
    ids = {pk for row in golds.values_list("train", "ontology", "dictionaries") for pk in row}
    ids.update(challenge.tracks.values_list("dev", flat=True))
    ids.update(Download.objects.filter(track__challenge=challenge).values_list("file", flat=True))
    tests = list(golds.exclude(board__phase__kind=Phase.Kind.DEVELOPMENT))
    known = set(Overlap.objects.filter(gold__in=golds).values_list("sha256", "gold"))
    files = {file.sha256: file for file in StoredFile.objects.filter(pk__in=ids - {None}).order_by("size")}
    for file in files.values():
        if missing := [gold for gold in tests if (file.sha256, gold.pk) not in known]:
            yield file, missing
