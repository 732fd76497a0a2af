"""The free format check. It reads the public inputs alone, so it works in blind phases too."""

from collections.abc import Mapping

import msgspec
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from leaderboard.models import Gold, Job
from leaderboard.models.files import plain_name
from leaderboard.models.names import random_id
from leaderboard.services.access import quotas
from leaderboard.services.access.visibility import BoardAccess, Viewer
from leaderboard.services.entries import columns, submission
from leaderboard.services.entries.team_input import clean_columns
from leaderboard.services.errors import Conflict, Forbidden
from leaderboard.services.gold import loading
from leaderboard.services.jobs import queue
from leaderboard.services.jobs.claims import Claim
from leaderboard.services.jobs.handlers import handles
from leaderboard.services.jobs.kinds import CheckFile
from scoring.files import File
from scoring.problems import InputError


def start(access: BoardAccess, file: File, chosen: submission.Columns = None) -> Job:
    team, board = access.viewer.team, access.board
    if team is None:
        raise Forbidden("Only this challenge's teams can check a file here.")
    # Messages quote the inputs.
    if not access.sees_inputs:
        quotas.check_mode(board, live=False)
        reason = quotas.get_quota(team, board).refusal
        raise Forbidden(f"A file can be checked once your team may download the test inputs. {reason}")
    submission.check_size(len(file.data))
    chosen = clean_columns(chosen or {})
    quotas.limit_free_uploads(team, timezone.now())
    path = default_storage.save(f"checks/{random_id()}-{file.sha256}", ContentFile(file.data))
    spec = CheckFile(board.current.pk, path, plain_name(file.name), chosen)
    return queue.enqueue(spec, f"{team.pk}/{random_id()}", board.challenge, team_id=team.pk)


def list_questions(job: Job) -> list[columns.ColumnQuestion]:
    return columns.read_questions((job.result or {}).get("questions", []))


def repeat(access: BoardAccess, job: Job, answers: Mapping[str, str]) -> Job:
    """Check the same file with the columns that its check asked for."""
    spec = msgspec.convert(job.arguments, CheckFile)
    chosen = spec.columns | columns.check_answers(list_questions(job), answers)
    if not default_storage.exists(spec.path):
        raise Conflict("The site keeps a checked file for only a few minutes. Please choose it again.")
    return start(access, _read(spec), chosen)


def belongs_to(job: Job, viewer: Viewer) -> bool:
    return job.kind == CheckFile.kind and viewer.owns(int(job.key.partition("/")[0]))


def _read(spec: CheckFile) -> File:
    with default_storage.open(spec.path) as stream:
        return File(spec.name, stream.read())


def _discard(spec: CheckFile) -> None:
    default_storage.delete(spec.path)


@handles(CheckFile, on_failure=_discard)
def run(claim: Claim, spec: CheckFile) -> None:
    test_set = loading.open_gold(Gold.objects.get(pk=spec.gold_id)).whole
    try:
        entry = test_set.read(_read(spec), spec.columns)
        claim.finish({"errors": [], "warnings": list(map(str, entry.warnings)), "notes": entry.notes})
    except InputError as error:
        errors, questions = list(map(str, error.problems)), msgspec.to_builtins(error.questions)
        claim.finish({"errors": errors, "warnings": [], "notes": [], "questions": questions})
        if questions:
            return  # The file waits for the answer, until the clean-up takes it.
    _discard(spec)
