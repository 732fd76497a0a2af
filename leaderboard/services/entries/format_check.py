"""The free format check. It reads the public inputs alone, so it works in blind phases too."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from leaderboard.models import Gold, Job
from leaderboard.models.files import plain_name
from leaderboard.models.names import random_id
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.entries import submission
from leaderboard.services.errors import Forbidden
from leaderboard.services.gold import loading
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import CheckFile
from leaderboard.services.jobs.worker import Claim
from scoring.files import File
from scoring.problems import InputError


def start(access: BoardAccess, file: File) -> Job:
    team, board = access.viewer.team, access.board
    if team is None:
        raise Forbidden("Only this challenge's teams can check a file here.")
    # Messages quote the inputs.
    if not access.sees_inputs:
        quotas.check_mode(board, live=False)
        quota = quotas.get_quota(team, board)
        reason = quota.refusal if quota.closed else "Accept the rules on your team's page."
        raise Forbidden(f"A file can be checked once your team may download the test inputs. {reason}")
    submission.check_size(len(file.data))
    quotas.limit_free_uploads(team, timezone.now())
    path = default_storage.save(f"checks/{random_id()}-{file.sha256}", ContentFile(file.data))
    spec = CheckFile(board.current.pk, path, plain_name(file.name))
    return queue.enqueue(spec, f"{team.pk}/{random_id()}", board.challenge, team_id=team.pk)


def belongs_to(job: Job, viewer: Viewer) -> bool:
    return job.kind == CheckFile.kind and viewer.owns(int(job.key.partition("/")[0]))


def _discard(spec: CheckFile) -> None:
    default_storage.delete(spec.path)


@handles(CheckFile, on_failure=_discard)
def run(claim: Claim, spec: CheckFile) -> None:
    test_set = loading.open_gold(Gold.objects.get(pk=spec.gold_id)).whole
    with default_storage.open(spec.path) as stream:
        file = File(spec.name, stream.read())
    try:
        entry = test_set.read(file)
        claim.finish({"errors": [], "warnings": list(map(str, entry.warnings)), "notes": entry.notes})
    except InputError as error:
        claim.finish({"errors": list(map(str, error.problems)), "warnings": [], "notes": []})
    _discard(spec)
